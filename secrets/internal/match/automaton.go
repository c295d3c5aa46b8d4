package match

import (
	"bytes"
	"slices"
	"strings"
)

// automaton is an Aho-Corasick trie in breadth-first order. The children of a
// node are adjacent, so it takes 17 bytes a node and is built in one pass.
type automaton struct {
	kind    Kind
	nodes   []node // the root first, and a sentinel last
	labels  []byte // the byte that leads to each node
	root    [256]int32
	longest int
}

type node struct {
	children int32 // the first child; the next node's value ends the list
	fail     int32 // the longest proper suffix that is a node too
	depth    int32
	found    int32 // the longest pattern that ends here, or -1
}

// newAutomaton takes the patterns with these indices, which it reorders.
func newAutomaton(kind Kind, patterns []Pattern, order []int32) *automaton {
	slices.SortFunc(order, func(a, b int32) int {
		if c := strings.Compare(patterns[a].Text, patterns[b].Text); c != 0 {
			return c
		}
		return int(a - b)
	})
	a := &automaton{kind: kind}
	texts, size := make([]string, len(order)), 2
	for i, p := range order {
		texts[i] = patterns[p].Text
		size += len(texts[i])
		if i > 0 {
			size -= commonPrefix(texts[i-1], texts[i])
		}
		a.longest = max(a.longest, len(texts[i]))
	}
	a.nodes, a.labels = make([]node, size), make([]byte, size)
	a.nodes[0].found = -1

	// Each node of a level stands for the range of texts that go on from it.
	type textRange struct{ from, to int32 }
	level, next := []textRange{{0, int32(len(texts))}}, []textRange(nil)
	parent, child := int32(0), int32(1)
	for depth := 0; len(level) > 0; depth++ {
		for _, r := range level {
			a.nodes[parent].children = child
			for from := r.from; from < r.to; child++ {
				label, to := texts[from][depth], from+1
				for to < r.to && texts[to][depth] == label {
					to++
				}
				n := node{depth: int32(depth + 1)}
				if parent == 0 {
					a.root[label] = child
				} else {
					n.fail = a.step(a.nodes[parent].fail, label)
				}
				n.found = a.nodes[n.fail].found
				if len(texts[from]) == depth+1 {
					n.found = order[from]
				}
				for from < to && len(texts[from]) == depth+1 {
					from++
				}
				a.nodes[child], a.labels[child] = n, label
				next, from = append(next, textRange{from, to}), to
			}
			parent++
		}
		level, next = next, level[:0]
	}
	a.nodes[parent].children = child
	return a
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (a *automaton) step(state int32, b byte) int32 {
	for ; state != 0; state = a.nodes[state].fail {
		from, to := a.nodes[state].children, a.nodes[state+1].children
		if to-from == 1 {
			if a.labels[from] == b {
				return from
			}
		} else if i := bytes.IndexByte(a.labels[from:to], b); i >= 0 {
			return from + int32(i)
		}
	}
	return a.root[b]
}

// growing returns the longest suffix of state that a pattern goes on from.
func (a *automaton) growing(state int32) int32 {
	for state != 0 && a.nodes[state].children == a.nodes[state+1].children {
		state = a.nodes[state].fail
	}
	return state
}

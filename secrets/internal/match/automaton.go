package match

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
)

// automaton is an Aho-Corasick trie in depth-first order, so building it is
// little more than copying the sorted patterns. Few nodes are ever visited, so
// each gets its links on the first visit.
type automaton struct {
	kind     Kind
	nodes    []node         // the root first
	branches map[edge]int32 // every child but the first, which follows its parent
	root     [256]int32
	longest  int
}

type edge struct{ parent, label int32 }

type node struct {
	// The links are the same whoever computes them. found is stored before fail.
	fail  atomic.Int32 // 1 + the longest proper suffix that is a node too; 0 until linked
	found atomic.Int32 // 1 + the longest pattern that ends here; 0 if none

	depth       int32
	label       byte // the byte that leads here
	leaf, forks bool
}

// newAutomaton takes the patterns with these indices, which it reorders.
func newAutomaton(kind Kind, patterns []Pattern, order []int32) *automaton {
	shared, size := make([]int, len(order)), 1 // how much each has in common with the one before
	sortByText(patterns, order)
	for i, p := range order {
		if i > 0 {
			shared[i] = commonPrefix(patterns[order[i-1]].Text, patterns[p].Text)
		}
		size += len(patterns[p].Text) - shared[i]
	}
	a := &automaton{kind: kind, nodes: make([]node, size), branches: make(map[edge]int32, len(order))}
	path, next := []int32{0}, int32(1) // path holds the nodes of the last pattern
	for i, p := range order {
		text := patterns[p].Text
		if shared[i] == len(text) {
			continue // a repeat
		}
		path = path[:shared[i]+1]
		switch parent, label := path[shared[i]], text[shared[i]]; {
		case parent == 0:
			a.root[label] = next
		case a.nodes[parent].leaf:
			a.nodes[parent].leaf = false
		default:
			a.nodes[parent].forks, a.branches[edge{parent, int32(label)}] = true, next
		}
		for depth := shared[i]; depth < len(text); depth++ {
			a.nodes[next].depth, a.nodes[next].label = int32(depth+1), text[depth]
			path, next = append(path, next), next+1
		}
		a.nodes[next-1].leaf = true
		a.nodes[next-1].found.Store(p + 1)
		a.longest = max(a.longest, len(text))
	}
	return a
}

// sortByText keeps equal texts in order. Comparing their first bytes as a
// number mostly spares a visit to the texts, which lie all over memory.
func sortByText(patterns []Pattern, order []int32) {
	type key struct {
		start uint64
		index int32
	}
	keys := make([]key, len(order))
	for i, p := range order {
		var start [8]byte
		copy(start[:], patterns[p].Text)
		keys[i] = key{binary.BigEndian.Uint64(start[:]), p}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(strings.Compare(patterns[a.index].Text, patterns[b.index].Text), int(a.index-b.index))
	})
	for i, k := range keys {
		order[i] = k.index
	}
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// step returns the state after b. Every state it returns is linked, as are its suffixes.
func (a *automaton) step(state int32, b byte) int32 {
	for {
		if child := a.child(state, b); child != 0 {
			if a.nodes[child].fail.Load() == 0 {
				a.link(state, child)
			}
			return child
		}
		if state == 0 {
			return 0
		}
		state = a.suffix(state)
	}
}

// child returns 0 if there is none.
func (a *automaton) child(state int32, b byte) int32 {
	switch n := &a.nodes[state]; {
	case state == 0:
		return a.root[b]
	case !n.leaf && a.nodes[state+1].label == b:
		return state + 1
	case n.forks:
		return a.branches[edge{state, int32(b)}]
	}
	return 0
}

func (a *automaton) link(parent, child int32) {
	n, suffix := &a.nodes[child], int32(0)
	if parent != 0 {
		suffix = a.step(a.suffix(parent), n.label)
	}
	n.found.CompareAndSwap(0, a.nodes[suffix].found.Load())
	n.fail.Store(suffix + 1)
}

func (a *automaton) suffix(state int32) int32 { return a.nodes[state].fail.Load() - 1 }

// found returns the longest pattern that ends at state, or -1.
func (a *automaton) found(state int32) int32 { return a.nodes[state].found.Load() - 1 }

// growing returns the longest suffix of state that a pattern goes on from.
func (a *automaton) growing(state int32) int32 {
	for a.nodes[state].leaf {
		state = a.suffix(state)
	}
	return state
}

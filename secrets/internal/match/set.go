// Package match finds many byte strings at once in a text that may arrive in
// pieces. It knows nothing of secrets.
//
// Sieves pass quickly over text in which nothing can start. Where they stop,
// Aho-Corasick automata decide. Neither ever goes back, so time is linear.
package match

import "strings"

// Kind says how closely the text must follow a pattern.
type Kind uint8

// The kinds.
const (
	// Exact matches byte for byte.
	Exact Kind = iota
	// Folded is for base64 and hex. It passes over a line break, plain or
	// backslash-escaped, and the indentation after it, if FoldWidth digits precede it.
	Folded
	// Spaced lets each space of the pattern match a run of white space.
	// The pattern must come from Collapse.
	Spaced
	// Unbroken is Exact, and also matches across what Scanner.Skip passes over.
	Unbroken
	kinds
)

const (
	// FoldWidth is the shortest line that counts as wrapped. A Scanner looks back this far.
	FoldWidth = 60
	// MaxGap is the longest run of white space within a match.
	MaxGap = 256
)

// Pattern is a string to find. It must not be empty.
type Pattern struct {
	Text string
	Kind Kind
}

// head returns the start of the pattern that the text must follow byte for byte, folds apart.
func (p Pattern) head() string {
	if p.Kind != Spaced {
		return p.Text
	}
	head, _, _ := strings.Cut(p.Text, " ")
	return head
}

// Set is a compiled list of patterns. It is immutable.
type Set struct {
	lengths  []int32
	automata []*automaton
	sieves   []sieve
}

// Compile takes time linear in the size of the patterns, apart from sorting them.
func Compile(patterns []Pattern) *Set {
	set := &Set{lengths: make([]int32, len(patterns))}
	var byKind [kinds][]int32
	long, short := make([]string, 0, len(patterns)), []Pattern(nil)
	for i, p := range patterns {
		set.lengths[i] = int32(len(p.Text))
		byKind[p.Kind] = append(byKind[p.Kind], int32(i))
		if head := p.head(); len(head) >= 7 { // enough for four bytes in every four
			long = append(long, head)
		} else {
			short = append(short, p)
		}
	}
	for kind, order := range byKind {
		if len(order) > 0 {
			set.automata = append(set.automata, newAutomaton(Kind(kind), patterns, order))
		}
	}
	set.sieves = shortSieves(short)
	if len(long) > 0 {
		set.sieves = append(set.sieves, newGramSieve(long))
	}
	if len(byKind[Folded]) > 0 {
		set.sieves = append(set.sieves, foldSieve{})
	}
	return set
}

func shortSieves(patterns []Pattern) (sieves []sieve) {
	if len(patterns) <= maxAnchors {
		for _, p := range patterns {
			sieves = append(sieves, newAnchorSieve(p))
		}
		return sieves
	}
	var heads []string
	var tiny byteSieve
	for _, p := range patterns {
		if head := p.head(); len(head) >= 4 {
			heads = append(heads, head)
		} else {
			tiny[head[0]] = true
		}
	}
	if len(heads) > 0 {
		sieves = append(sieves, newGramSieve(heads))
	}
	if len(heads) < len(patterns) {
		sieves = append(sieves, &tiny)
	}
	return sieves
}

// Collapse trims text and turns each run of ASCII white space into one space.
func Collapse(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' && isSpace(byte(r)) }), " ")
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

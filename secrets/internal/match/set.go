// Package match finds many byte strings at once in a text that may arrive in
// parts. It knows nothing of secrets.
//
// Sieves pass quickly over text in which nothing can start. Where they stop,
// Aho-Corasick automata decide. Neither ever goes back far, so time is linear.
package match

import (
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/terminal"
)

// Closeness says how closely the text must follow a pattern.
type Closeness uint8

// The kinds.
const (
	// Exact matches byte for byte.
	Exact Closeness = iota
	// Word is Exact, but not inside a longer word.
	Word
	// Unbroken is Exact, and also matches across what Scanner.Skip passes over.
	Unbroken
	// Spaced lets each space of the pattern match a run of white space.
	// The pattern must come from Collapse.
	Spaced
	// Wrapped is for base64 and hex. It matches across gaps; see gap.go.
	Wrapped
	// Piece is Wrapped for one of many short, overlapping parts of a text. It may hold gaps itself.
	Piece
)

const (
	// Lookback is how much text a Scanner needs before [Scanner.Earliest].
	Lookback = max(FullLine, terminal.MaxCode+1)
	// MaxGap is the size of the longest gap, or run of white space, within a match.
	MaxGap = 256
	// minPiece is the least that must remain of a Piece without its gaps. A shorter one is dropped.
	minPiece = 8
)

// Needle is a string to find. It must not be empty.
type Needle struct {
	Text string
	Kind Closeness
}

// head returns the start of the pattern that a sieve can look for.
func (p Needle) head() string {
	if p.Kind != Spaced {
		return p.Text
	}
	head, _, _ := strings.Cut(p.Text, " ")
	return head
}

// FindFunc returns the span of what starts with a prefix at text[at]; end is 0 if nothing does.
// The span does not start before at. The answer is unfinished if more text could change it.
type FindFunc func(text []byte, at int) (start, end int, unfinished bool)

// Finder finds what no list of patterns could. Any number of sets may share one.
type Finder struct {
	find      FindFunc
	firstByte [256]bool
	grams     sharedGrams
}

// NewFinder returns a finder that calls find wherever one of the prefixes may start. Each has three
// bytes or more. The two bytes after a prefix of three must be of afterPrefix.
func NewFinder(prefixes []string, afterPrefix string, find FindFunc) *Finder {
	f := &Finder{find: find}
	grams := gramTable(f.grams[:])
	clear(grams) // a new page that is read before it is written costs two faults
	for _, prefix := range prefixes {
		f.firstByte[prefix[0]] = true
		if len(prefix) >= gramSize {
			grams.addHead(prefix)
		} else {
			grams.addShortPrefix(prefix, afterPrefix)
		}
	}
	return f
}

// Set is a compiled list of patterns. It is immutable.
type Set struct {
	lengths  []int32 // without gaps
	automata []*automaton
	finder   *Finder // may be nil
	sieves   []sieve
	grams    gramSieve
	escapes  escapeSieve

	hasGaps         bool // some pattern matches across gaps
	hasShortWrapped bool // a line break may leave no row of some Wrapped pattern
}

// Compile takes time linear in the size of the patterns, apart from sorting them. finder may be nil.
func Compile(patterns []Needle, finder *Finder) *Set {
	set := &Set{lengths: make([]int32, len(patterns)), finder: finder}
	texts := make([]string, len(patterns))
	var byKind [Wrapped + 1][]int32
	for i, p := range patterns {
		texts[i] = p.Text
		if p.Kind == Piece {
			if texts[i] = withoutGaps(p.Text); len(texts[i]) < minPiece {
				continue
			}
		}
		set.lengths[i] = int32(len(texts[i]))
		kind := min(p.Kind, Wrapped) // pieces share that automaton
		byKind[kind] = append(byKind[kind], int32(i))
	}
	for kind, order := range byKind {
		if len(order) > 0 {
			set.automata = append(set.automata, newAutomaton(Closeness(kind), texts, order))
		}
	}
	set.hasGaps = len(byKind[Wrapped]) > 0
	set.makeSieves(patterns)
	return set
}

func (set *Set) makeSieves(patterns []Needle) {
	grams := newGramTable(patterns)
	var short []Needle
	for _, p := range patterns {
		switch head := p.head(); {
		case p.Kind == Piece:
			grams.addAll(p.Text)
			set.escapes.add(p.Text)
		case p.Kind == Wrapped && len(head) >= headSize: // one line break cannot be in both rows
			grams.addHead(head)
			grams.addHead(head[rowSize:])
		case len(head) >= gramSize:
			set.hasShortWrapped = set.hasShortWrapped || p.Kind == Wrapped
			grams.addHead(head)
		default:
			short = append(short, p)
		}
	}
	set.grams, set.sieves = newGramSieve(grams, set.finder), shortSieves(short)
	if len(patterns) > 0 || set.finder != nil {
		set.sieves = append(set.sieves, &set.grams)
	}
	if set.hasGaps || set.finder != nil {
		set.sieves = append(set.sieves, codeSieve{})
	}
	if set.hasShortWrapped {
		set.sieves = append(set.sieves, fullLineSieve{})
	}
	if slices.Contains(set.escapes[:], true) {
		set.sieves = append(set.sieves, &set.escapes)
	}
}

// maxSieves is the most that makeSieves makes.
const maxSieves = maxAnchors + 4

func shortSieves(patterns []Needle) (sieves []sieve) {
	if len(patterns) <= maxAnchors {
		for _, p := range patterns {
			sieves = append(sieves, newAnchorSieve(p))
		}
		return sieves
	}
	var firstBytes byteSieve
	for _, p := range patterns {
		firstBytes[p.Text[0]] = true
	}
	return []sieve{&firstBytes}
}

// Collapse trims text and turns each run of ASCII white space into one space.
func Collapse(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' && isSpace(byte(r)) }), " ")
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

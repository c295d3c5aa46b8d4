package match

import "math/bits"

// Span is the union of matches that overlap.
type Span struct {
	Start, End int
	// Pattern is the index of the longest pattern in it, the lowest of equals.
	// It is -1 for a span that only Mark made.
	Pattern int
}

// Scanner finds the spans of one text. Each call takes the text so far, which
// only grows at its end, and the result does not depend on where it was divided.
type Scanner struct {
	// Spans are in order and do not overlap. The caller may remove those that
	// end at or before Undecided.
	Spans []Span

	set     *Set
	lanes   []lane
	pos     int // the next byte to read
	dropped int // the sum of all calls to Drop
}

// lane is the progress of one automaton.
type lane struct {
	*automaton
	state int32
	fold  foldState
	gap   int   // bytes of white space or of a fold since the last other byte
	ring  []int // where the last bytes given to the automaton were, if it skips any
	fed   int
}

// NewScanner returns a scanner at the start of a text.
func (set *Set) NewScanner() *Scanner {
	s := &Scanner{set: set, lanes: make([]lane, len(set.automata))}
	for i, a := range set.automata {
		s.lanes[i].automaton = a
		if a.kind == Folded || a.kind == Spaced {
			s.lanes[i].ring = make([]int, 1<<bits.Len(uint(a.longest)))
		}
	}
	return s
}

// Reset prepares for another text.
func (s *Scanner) Reset() {
	s.Spans, s.pos = s.Spans[:0], 0
	s.forget()
}

func (s *Scanner) forget() {
	for i := range s.lanes {
		s.lanes[i].state = 0
	}
}

// Pos returns how much of the text was read.
func (s *Scanner) Pos() int { return s.pos }

// Undecided returns the earliest place where a match may yet start.
func (s *Scanner) Undecided() int {
	start := s.pos
	for i := range s.lanes {
		if l := &s.lanes[i]; l.state != 0 {
			start = min(start, s.back(l, int(l.links(l.state).depth.Load())))
		}
	}
	return start
}

// back returns the position of the nth last byte that the lane was given.
func (s *Scanner) back(l *lane, n int) int {
	if l.ring == nil {
		return s.pos - n
	}
	return l.ring[(l.fed-n)&(len(l.ring)-1)] - s.dropped
}

// Drop says that the text lost its first n bytes. FoldWidth bytes must remain before Pos.
func (s *Scanner) Drop(n int) {
	s.pos -= n
	s.dropped += n
	for i := range s.Spans {
		s.Spans[i].Start -= n
		s.Spans[i].End -= n
	}
}

// Scan reads to the end of text. If final, no more follows.
func (s *Scanner) Scan(text []byte, final bool) {
	type candidate struct{ first, last int }
	var ahead [maxAnchors + 2]candidate // one for each sieve
	for i := range s.set.sieves {
		ahead[i].last = -1
	}
	// Matches that an earlier call left open are followed to their end.
	for through := s.pos - 1; s.pos < len(text); {
		from := s.Undecided()
		if from <= through {
			s.read(text, false)
			continue
		}
		next := candidate{len(text), len(text)}
		if !final {
			next.first -= headSize // no sieve can judge a head that is not all there
		}
		for i, sieve := range s.set.sieves {
			if ahead[i].last < from {
				ahead[i].first, ahead[i].last = sieve.next(text, from)
			}
			if ahead[i].first < next.first {
				next = ahead[i]
			}
		}
		if through = next.last; next.first >= s.pos {
			s.Jump(next.first)
		}
	}
	if final {
		s.forget()
	}
}

// Skip passes to the end of text. Only Unbroken patterns match in or across that part.
func (s *Scanner) Skip(text []byte) {
	for s.pos < len(text) {
		s.read(text, true)
	}
}

// Jump passes to pos. Nothing matches in or across that part.
func (s *Scanner) Jump(pos int) {
	s.pos = pos
	s.forget()
}

// Mark adds a span from start to Pos.
func (s *Scanner) Mark(start int) { s.add(Span{start, s.pos, -1}) }

// read gives one byte to every lane.
func (s *Scanner) read(text []byte, skipping bool) {
	at := s.pos
	s.pos++
	for i := range s.lanes {
		l, b := &s.lanes[i], text[at]
		switch {
		case skipping && l.kind != Unbroken:
			l.state = 0
			continue
		case l.state == 0:
			if l.root[b] == 0 {
				continue
			}
			l.fold, l.gap = noFold, 0
		case l.kind == Folded && l.inFold(text, at), l.kind == Spaced && l.inSpace(b):
			continue
		case l.kind == Spaced && isSpace(b):
			b = ' '
		}
		if l.ring != nil {
			l.ring[l.fed&(len(l.ring)-1)] = at + s.dropped
			l.fed++
		}
		state := l.step(l.state, b)
		if found := l.links(state).found.Load(); found >= 0 {
			s.add(Span{s.back(l, int(s.set.lengths[found])), s.pos, int(found)})
			state = l.growing(state)
		}
		l.state = state
	}
}

// add takes a span that ends no earlier than any other.
func (s *Scanner) add(span Span) {
	n := len(s.Spans)
	for ; n > 0 && s.Spans[n-1].End > span.Start; n-- {
		span.Start = min(span.Start, s.Spans[n-1].Start)
		if other := s.Spans[n-1].Pattern; s.outranks(other, span.Pattern) {
			span.Pattern = other
		}
	}
	s.Spans = append(s.Spans[:n], span)
}

func (s *Scanner) outranks(a, b int) bool {
	if a < 0 || b < 0 {
		return a > b
	}
	return s.set.lengths[a] > s.set.lengths[b] || s.set.lengths[a] == s.set.lengths[b] && a < b
}

// inSpace reports whether b continues a run of white space.
func (l *lane) inSpace(b byte) bool {
	if !isSpace(b) {
		l.gap = 0
		return false
	}
	if l.gap++; l.gap > MaxGap {
		l.state = 0
	}
	return l.gap > 1
}

// foldState is the progress through a line break and the indentation after it.
type foldState uint8

const (
	noFold foldState = iota
	afterBackslash
	afterCR
	afterLF
)

func foldStep(state foldState, b byte) foldState {
	lineMayEnd := state == noFold || state == afterCR
	switch {
	case lineMayEnd && b == '\\':
		return afterBackslash
	case lineMayEnd && b == '\r', state == afterBackslash && b == 'r':
		return afterCR
	case lineMayEnd && b == '\n', state == afterBackslash && b == 'n', state == afterLF && (b == ' ' || b == '\t'):
		return afterLF
	}
	return noFold
}

// inFold reports whether text[at] is part of a fold.
func (l *lane) inFold(text []byte, at int) bool {
	was := l.fold
	l.fold = foldStep(was, text[at])
	switch {
	case l.fold == noFold:
		if l.gap = 0; was == afterBackslash {
			l.state = 0
		}
		return false
	case l.gap >= MaxGap, was == noFold && encodedBefore(text, at) < FoldWidth:
		l.state = 0
	}
	l.gap++
	return true
}

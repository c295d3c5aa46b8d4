package tokens

import (
	"slices"
	"sync"
)

// mergeWindow is how many bytes are merged at a time.
const mergeWindow = 1024

var mergers = sync.Pool{New: func() any { return new(merger) }}

// A merger is the working memory of byte pair encoding, which starts from single
// bytes and keeps joining the two neighbours that form the token of lowest rank,
// the leftmost among equals. A token is known by the offset at which it starts.
type merger struct {
	next, previous []int32
	// pairs is a tournament tree. Leaf i holds the rank of token i joined to the
	// next, above i itself, so the root, pairs[1], names the next join.
	pairs []uint64
}

// count returns the number of tokens in piece, in linear time and fixed memory.
//
// A row of tokens is the encoding of its text exactly when every two neighbours
// are the encoding of theirs. So a long piece can be merged in windows, each of
// which begins at a token well inside the one before: if that token comes out the
// same in both, the two rows join into the true encoding.
func (m *merger) count(v *vocabulary, piece string, window int) int {
	var (
		count, seamLength int
		merged            string
	)
	for rest := piece; ; {
		// A run of one character gives the same window again and again.
		if text := rest[:min(window, len(rest))]; text != merged {
			m.merge(v, text)
			merged = text
		}
		if seamLength != 0 && seamLength != int(m.next[0]) {
			return m.count(v, piece, 2*window)
		}
		if len(merged) == len(rest) {
			tokens, _ := m.tokensBefore(len(rest))
			return count + tokens
		}
		tokens, seam := m.tokensBefore(window * 3 / 4)
		if tokens == 0 {
			return m.count(v, piece, 2*window)
		}
		count, seamLength, rest = count+tokens, int(m.next[seam])-seam, rest[seam:]
	}
}

// tokensBefore returns how many tokens end at or before limit, and where the last ends.
func (m *merger) tokensBefore(limit int) (tokens, end int) {
	for end < limit && int(m.next[end]) <= limit {
		tokens, end = tokens+1, int(m.next[end])
	}
	return tokens, end
}

// merge encodes text and leaves its tokens chained in m.next.
func (m *merger) merge(v *vocabulary, text string) {
	m.next, m.previous = resize(m.next, len(text)), resize(m.previous, len(text))
	m.pairs = resize(m.pairs, 2*len(text))
	next, previous, pairs, n := m.next, m.previous, m.pairs, int32(len(text))

	const noPair = noRank << 32
	pairAt := func(i int32) uint64 {
		if next[i] == n {
			return noPair
		}
		return uint64(v.rank(text[i:next[next[i]]]))<<32 | uint64(i)
	}
	set := func(i int32, pair uint64) {
		for node := n + i; node > 0; node >>= 1 {
			pairs[node] = pair
			pair = min(pair, pairs[node^1])
		}
	}

	for i := n - 1; i >= 0; i-- {
		next[i], previous[i] = i+1, i-1
		pairs[n+i] = pairAt(i)
	}
	for node := n - 1; node > 0; node-- {
		pairs[node] = min(pairs[2*node], pairs[2*node+1])
	}
	for pairs[1] < noPair {
		left := int32(uint32(pairs[1]))
		right := next[left]
		next[left] = next[right]
		if next[left] < n {
			previous[next[left]] = left
		}
		set(right, noPair)
		set(left, pairAt(left))
		if left > 0 {
			set(previous[left], pairAt(previous[left]))
		}
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

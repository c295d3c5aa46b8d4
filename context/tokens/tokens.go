// Package tokens counts text in a model's tokens and cuts it to a budget.
//
//	c := tokens.CL100K()
//	n := c.Count(text)
//	if !tokens.Fits(c, text, 2000) {
//		text = tokens.Cut(c, text, 2000)
//	}
//
// [CL100K] and [O200K] give the counts of OpenAI's tiktoken, with no network
// and in time linear in the text. For another model, implement [Counter]:
// [Fits] and [Cut] work with any.
//
// Prefer Fits to comparing a count with a budget. It stops early on a long
// text and needs no vocabulary for a short one.
package tokens

import (
	"math"
	"sync"
	"unicode/utf8"
)

// A Counter says how many tokens a text takes. It must be safe for concurrent
// use and always give the same count for the same text. The counts of two
// texts need not add up to the count of both together.
type Counter interface {
	Count(text string) int
}

// CL100K returns the counter for cl100k_base, the encoding of GPT-4. Every call
// returns the same comparable value, whose vocabulary loads at its first Count.
//
// The name of a special token, such as <|endoftext|>, is ordinary text. A byte
// that is not UTF-8 counts as U+FFFD, which is how encoding/json sends it.
func CL100K() Counter { return cl100k }

// O200K returns the counter for o200k_base, the encoding of GPT-4o. In all else
// it is like [CL100K].
func O200K() Counter { return o200k }

var (
	cl100k = newEncoding("cl100k_base", 100_256, cl100kPiece)
	o200k  = newEncoding("o200k_base", 199_998, o200kPiece)
)

// An encoding splits text into pieces, then merges each piece's bytes into tokens.
type encoding struct {
	name       string
	firstPiece func(text string) (length int)
	vocabulary func() *vocabulary
}

func newEncoding(name string, size int, firstPiece func(string) int) *encoding {
	return &encoding{name, firstPiece, sync.OnceValue(func() *vocabulary { return loadVocabulary(name, size) })}
}

func (e *encoding) String() string { return e.name }

func (e *encoding) Count(text string) int {
	count, _ := e.countUpTo(text, math.MaxInt)
	return count
}

// An overflow is the piece that took a count past its budget.
type overflow struct{ start, end, tokensBefore int }

// countUpTo counts text, but stops after the piece that passes budget.
func (e *encoding) countUpTo(text string, budget int) (count int, over overflow) {
	if text == "" {
		return 0, overflow{}
	}
	vocab, valid := e.vocabulary(), utf8.ValidString(text)
	m := mergers.Get().(*merger)
	defer mergers.Put(m)

	for start := 0; start < len(text); {
		end := start + e.firstPiece(text[start:])
		piece, n := text[start:end], 1
		if !valid && !utf8.ValidString(piece) {
			piece = string([]rune(piece))
		}
		if len(piece) > 1 && vocab.rank(piece) == noRank {
			n = m.count(vocab, piece, mergeWindow)
		}
		if count+n > budget {
			return count + n, overflow{start, end, count}
		}
		start, count = end, count+n
	}
	return count, overflow{}
}

package prompt

import (
	"context"
	"math"
	"unicode/utf8"

	"github.com/situate-dev/situate/context/tokens"
)

// maxBudget keeps sums of token counts from overflowing.
const maxBudget = math.MaxInt / 8

// A meter counts for one call. Once ctx ends nothing fits, which winds every
// search up quickly; the caller then returns the error of ctx.
type meter struct {
	ctx     context.Context
	counter tokens.Counter
}

// ours reports whether the counter is one of package tokens. For those no byte
// takes more than a token, and the counts of a text that ends a line and one
// that begins with a tag add up.
func (m meter) ours() bool { return m.counter == tokens.CL100K() || m.counter == tokens.O200K() }

// provesFit reports that text fits without loading a vocabulary, if it can.
func (m meter) provesFit(text string, limit int) bool {
	return m.ours() && len(text) <= limit && utf8.ValidString(text)
}

func (m meter) fits(text string, limit int) bool {
	return m.ctx.Err() == nil && tokens.Fits(m.counter, text, limit)
}

// cost returns the tokens of text, or limit+1 if they are more than limit.
func (m meter) cost(text string, limit int) int {
	count, _ := m.count(text, limit)
	return min(count, max(limit, 0)+1)
}

// count gives up, with limit+1, on a text that is far over limit.
func (m meter) count(text string, limit int) (count int, exact bool) {
	const bytesWorthCounting = 6 // for each token of limit
	switch {
	case text == "":
		return 0, true
	case m.ctx.Err() != nil, len(text)/bytesWorthCounting > limit && !m.fits(text, limit):
		return max(limit, 0) + 1, false
	}
	return m.counter.Count(text), true
}

// wholeCost returns the tokens of p, or any number over limit if they are.
func (m meter) wholeCost(p *piece, limit int) int {
	if p.tokens > 0 {
		return p.tokens
	}
	count, exact := m.count(p.text, limit)
	if exact {
		p.tokens = count
	}
	return count
}

// costAfter returns the tokens that text takes when it follows before.
func (m meter) costAfter(before, text string) int {
	return max(m.counter.Count(text), m.counter.Count(before+text)-m.counter.Count(before))
}

package tokens

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var placeholder = regexp.MustCompile(`§§secret\([^)§\n]*\)`)

// places lists where text may be cut, in order.
func places(text string) (lineEnds, all []int) {
	inside := map[int]bool{}
	for _, span := range placeholder.FindAllStringIndex(text, -1) {
		for i := span[0] + 1; i < span[1]; i++ {
			inside[i] = true
		}
	}
	for i := range text {
		if i > 0 && !inside[i] {
			all = append(all, i)
			if text[i-1] == '\n' {
				lineEnds = append(lineEnds, i)
			}
		}
	}
	return lineEnds, all
}

// slowCut is the definition of Cut: it tries every place, from the end.
func slowCut(c Counter, text string, budget int) string {
	lineEnds, all := places(text)
	for _, ends := range [][]int{{len(text)}, lineEnds, all} {
		for i := len(ends) - 1; i >= 0; i-- {
			if c.Count(text[:ends[i]]) <= budget {
				return text[:ends[i]]
			}
		}
	}
	return ""
}

func checkBudget(t *testing.T, c Counter, text string, budget int) {
	t.Helper()
	require.Equal(t, c.Count(text) <= budget, Fits(c, text, budget), "%q in %d", text, budget)
	require.Equal(t, slowCut(c, text, budget), Cut(c, text, budget), "%q in %d", text, budget)
}

func TestCutIsTheLongestPrefix(t *testing.T) {
	eachEncoding(t, func(t *testing.T, o oracle) {
		r := seeded()
		for i := range 5000 {
			text := randomText(r, 16)
			if i%2 == 0 {
				text = strings.ReplaceAll(text, "\n", "")
			}
			checkBudget(t, o.encoding, text, r.IntN(o.Count(text)+3)-1)
		}
	})
}

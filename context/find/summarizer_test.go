package find

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// countPlainly is what a summarizer counts, with no table, bitmap or cache of identifiers.
func countPlainly(text string) (counts map[term]termUsage, identifiers int) {
	var stems stemmer
	uses := map[term]uint32{}
	for start, end := nextIdentifier(text, 0); start < end; start, end = nextIdentifier(text, end) {
		terms, _ := stems.appendTerms(nil, text[start:end])
		if isNoise(text[start:end]) || len(terms) == 0 {
			continue
		}
		identifiers++
		for _, t := range terms {
			uses[t]++
		}
	}
	counts = map[term]termUsage{}
	for t, count := range uses {
		counts[t] = usageOfCount(count)
	}
	return counts, identifiers
}

func countsIn(made summary) map[term]termUsage {
	counts := map[term]termUsage{}
	for list := made.terms(); list != ""; list = list.rest() {
		counts[list.first()] = made.usageOfFirst(list) & countBits
	}
	return counts
}

func requirePlainCounts(t *testing.T, text string, made summary) {
	t.Helper()
	counts := countsIn(made)
	wantCounts, wantIdentifiers := countPlainly(text)
	require.Equal(t, wantCounts, counts)
	require.Len(t, counts, made.termCount(), "each term is there once")
	require.Equal(t, wantIdentifiers, made.identifiers())
}

// requireOwnNames checks that a text, taken as a query, finds each of its names in its summary.
func requireOwnNames(t *testing.T, text string, made summary) {
	t.Helper()
	if isReadWhole := isASCII(text) && len(text) < maxQueryBytes && !strings.Contains(text, "<!--"); !isReadWhole {
		return
	}
	counts, query := countsIn(made), parseQuery(text)
	for place, wanted := range query.terms {
		if wanted.form == wholeName {
			require.NotZero(t, counts[query.places.terms[place]])
		}
	}
}

// A summary has the counts of its text, and its definitions are on the lines that are named.
func FuzzSummary(f *testing.F) {
	for _, seed := range []string{"func (", "def a_b():\n  pass", "# 数据库 設定\n", "pub(", "fn <", "x::\xff y_ _ 404"} {
		f.Add(seed)
	}
	var everyByte []byte
	for b := range 255 {
		everyByte = append(everyByte, byte(b+1), ' ', 'x', byte(b+1))
	}
	f.Add(string(everyByte))
	for length := 56; length < 72; length++ { // across the end of a block
		f.Add(strings.Repeat(" ", length) + "a\nab\n" + strings.Repeat("x", length) + "\nfunc last")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if textOf([]byte(text)) != text {
			t.Skip("not plain text")
		}
		lines := strings.Split(text, "\n")
		for _, name := range []string{"a.go", "a.md"} {
			made := summary(summarize(name, []byte(text)))
			requirePlainCounts(t, text, made)
			requireOwnNames(t, text, made)
			for line, defined := range made.definitions() {
				require.Contains(t, lines[line-1], defined)
			}
		}
	})
}

// There are more identifiers than the counter and the cache have room for.
func TestALongTextHasItsPlainCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 400<<10 {
		for range 1 + random.IntN(3)*random.IntN(5) {
			fmt.Fprintf(&text, "Word%d", random.IntN(25))
		}
		fmt.Fprintf(&text, " plain%d%c", random.IntN(20_000), " \n."[random.IntN(3)])
	}
	first := summarize("a.go", []byte(text.String()))
	requirePlainCounts(t, text.String(), summary(first))
	assert.Equal(t, first, summarize("a.go", []byte(text.String())), "whatever the cache holds")
}

func TestTheSummaryOfRandomDataIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 500<<10 {
		fmt.Fprintf(&text, "a%x_b%x ", random.Uint32()>>8, random.Uint32()>>8)
	}
	assert.Equal(t, maxTermsInFile, summary(summarize("a.json", []byte(text.String()))).termCount())
}

func TestLines(t *testing.T) {
	wholeBlocks := strings.Repeat("1234567\n", 16)
	for _, text := range []string{"", "\n", "a", "a\n\nb\r\n", wholeBlocks, wholeBlocks + "\n\na"} {
		var scanned scannedText
		scanned.scan(strings.Repeat("\nolder", 50))
		scanned.scan(text)
		var lines []string
		for number, line := range scanned.lines {
			lines = append(lines, line)
			assert.Len(t, lines, number)
		}
		assert.Equal(t, strings.Split(text, "\n"), lines)
	}
}

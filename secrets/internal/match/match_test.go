package match

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	foldAtStart  = regexp.MustCompile(`^(\r|\\r)*(\n|\\n)[ \t]*|^(\r|\\r)+`)
	spaceAtStart = regexp.MustCompile(`^[ \t\r\n]+`)
)

// matchAt is the definition of a match, without regard to speed. It returns the end, or -1.
func matchAt(p Pattern, text string, at int) int {
	for i := range len(p.Text) {
		if p.Kind == Folded && i > 0 && encodedBefore([]byte(text[:at]), at) == FoldWidth {
			at += len(foldAtStart.FindString(text[at:]))
		}
		switch {
		case p.Kind == Spaced && p.Text[i] == ' ' && spaceAtStart.MatchString(text[at:]):
			at += len(spaceAtStart.FindString(text[at:]))
		case at < len(text) && text[at] == p.Text[i]:
			at++
		default:
			return -1
		}
	}
	return at
}

func slowSpans(patterns []Pattern, text string) (spans [][2]int) {
	for start := range len(text) {
		for _, p := range patterns {
			end, last := matchAt(p, text, start), len(spans)-1
			switch {
			case end < 0:
			case last >= 0 && start < spans[last][1]:
				spans[last][1] = max(spans[last][1], end)
			default:
				spans = append(spans, [2]int{start, end})
			}
		}
	}
	return spans
}

func randomText(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func randomCase(r *rand.Rand) (patterns []Pattern, text string) {
	alphabet := []string{"ab", "abcd", "abcdefghijklmnopqr"}[r.IntN(3)]
	count, spread := 1+r.IntN(4), 14
	if r.IntN(10) == 0 {
		count, spread = 2*maxAnchors, 1+r.IntN(4)
	}
	for range count {
		p := Pattern{randomText(r, alphabet, 4+r.IntN(spread)), Kind(r.IntN(int(kinds)))}
		if p.Kind == Spaced {
			p.Text = randomText(r, alphabet, 1+r.IntN(13)) + " " + p.Text
		}
		patterns = append(patterns, p)
	}
	breaks := []string{"\n", "\r\n", "\n  ", `\n`, `\r\n`, " ", "\n\n", `\`, ""}
	for range r.IntN(10) {
		p := patterns[r.IntN(len(patterns))].Text
		cut := r.IntN(len(p) + 1)
		text += randomText(r, alphabet, []int{0, 3, 50, 70}[r.IntN(4)]+r.IntN(9))
		switch gap := breaks[r.IntN(len(breaks))]; r.IntN(4) {
		case 0:
			text += p[:cut]
		case 1:
			text += strings.ReplaceAll(p, " ", gap)
		default:
			text += p[:cut] + gap + p[cut:]
		}
	}
	return patterns, text
}

func TestScannerAgreesWithTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	found := 0
	for range 1000 {
		patterns, text := randomCase(r)
		set := Compile(patterns)
		whole := set.NewScanner()
		whole.Scan([]byte(text), true)
		var got [][2]int
		for _, span := range whole.Spans {
			got = append(got, [2]int{span.Start, span.End})
		}
		require.Equal(t, slowSpans(patterns, text), got, "%+v in %q", patterns, text)
		found += len(got)

		pieces := set.NewScanner()
		for end, most := 0, 1+r.IntN(90); end < len(text); end += 1 + r.IntN(most) {
			pieces.Scan([]byte(text[:end]), false)
		}
		pieces.Scan([]byte(text), true)
		require.True(t, slices.Equal(whole.Spans, pieces.Spans), "%+v in %q", patterns, text)
	}
	assert.Greater(t, found, 1000)
}

func TestGapsAreBounded(t *testing.T) {
	line := strings.Repeat("x", FoldWidth)
	set := Compile([]Pattern{{"abcd efgh", Spaced}, {"abcdefgh", Folded}})
	for gap, want := range map[int]int{MaxGap: 1, MaxGap + 1: 0} {
		s := set.NewScanner()
		text := line + "abcd\n" + strings.Repeat(" ", gap-1)
		s.Scan([]byte(text), false)
		assert.Equal(t, want == 0, s.Undecided() == len(text))
		s.Scan([]byte(text+"efgh"), true)
		assert.Len(t, s.Spans, want)
	}
}

func TestScannersShareASetWhileItIsLinked(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		patterns, text := randomCase(r)
		alone, shared := Compile(patterns).NewScanner(), Compile(patterns)
		alone.Scan([]byte(text), true)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				s := shared.NewScanner()
				s.Scan([]byte(text), true)
				assert.Equal(t, alone.Spans, s.Spans)
			})
		}
		group.Wait()
	}
}

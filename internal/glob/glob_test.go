package glob_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/glob"
)

func TestExpand(t *testing.T) {
	for pattern, want := range map[string][]string{
		"a":                {"a"},
		"{src,lib}/*.{a,}": {"src/*.a", "src/*.", "lib/*.a", "lib/*."},
		"{a,{b,c}d}":       {"a", "bd", "cd"},
		`\{a,b\}`:          {`\{a,b\}`},
		"{[,}],[]{]}":      {"[,}]", "[]{]"},
		"a}":               {"a}"},
	} {
		got, err := glob.Expand(pattern)
		require.NoError(t, err, pattern)
		assert.Equal(t, want, got, pattern)
	}
}

func TestLimitsAndSyntax(t *testing.T) {
	for pattern, want := range map[string]error{
		strings.Repeat("{a,b}", 8):                            nil,
		strings.Repeat("{a,b}", 9):                            glob.ErrTooLarge,
		strings.Repeat("{,}", 300):                            glob.ErrTooLarge,
		strings.Repeat("{a,b}", 4) + strings.Repeat("x", 900): glob.ErrTooLarge,
		strings.Repeat("x", glob.MaxLength):                   nil,
		strings.Repeat("x", glob.MaxLength+1):                 glob.ErrTooLarge,
		"{a,b":                                                glob.ErrSyntax,
		"[a":                                                  glob.ErrSyntax,
		`a\`:                                                  glob.ErrSyntax,
	} {
		_, err := glob.Compile(pattern)
		assert.Equal(t, want, err, pattern)
	}
}

func TestZeroPatternMatchesNothing(t *testing.T) {
	assert.False(t, glob.Pattern{}.Match(""))
}

func TestMatchWithinGivesUpBeforeTheWork(t *testing.T) {
	compiled, err := glob.Compile("**/*.go")
	require.NoError(t, err)
	matched, left := compiled.MatchWithin("api/server.go", 1000)
	assert.True(t, matched)
	matched, left = compiled.MatchWithin("api/server.go", 1000-left-1)
	assert.False(t, matched)
	assert.Negative(t, left)
}

func TestMatchAgreesWithDoublestar(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(parts ...string) string {
		picked := make([]string, 1+random.IntN(3))
		for i := range picked {
			picked[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(picked, "/")
	}
	matches := 0
	for range 20_000 {
		pattern := join("a", "b", "**", "*", "*.go", "{a,b}", "a.{go,ts}", "[ab]", "?", `\a`, "{a/b,*.ts}")
		name := join("a", "b", "a.go", "b.ts")
		compiled, err := glob.Compile(pattern)
		require.NoError(t, err)
		want := doublestar.MatchUnvalidated(pattern, name)
		require.Equal(t, want, compiled.Match(name), "%s on %s", pattern, name)
		if want {
			matches++
		}
	}
	assert.Greater(t, matches, 1000)
}

func FuzzCompile(f *testing.F) {
	f.Add("{src,lib}/**/*.[ch]", "src/a/b.c")
	f.Add(`a/**/\{`, "a/{")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		compiled, err := glob.Compile(pattern)
		if err != nil || !utf8.ValidString(pattern) || !utf8.ValidString(name) {
			return
		}
		expanded, err := glob.Expand(pattern)
		require.NoError(t, err)
		require.LessOrEqual(t, len(expanded), glob.MaxAlternatives)
		want := false
		for _, p := range expanded {
			want = want || doublestar.MatchUnvalidated(p, name)
		}
		require.Equal(t, want, compiled.Match(name))
	})
}

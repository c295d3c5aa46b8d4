package tokens

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/foldertest"
)

// corpora are real texts that come with Go.
var corpora = []struct{ name, glob string }{
	{"english", "src/testdata/Isaac.Newton-Opticks.txt"},
	{"code", "src/net/http/[a-r]*.go"},
}

func readCorpus(tb testing.TB, glob string) string {
	paths, err := filepath.Glob(filepath.Join(foldertest.GoRoot(tb), glob))
	require.NoError(tb, err)
	if len(paths) == 0 {
		tb.Skipf("this Go installation has no %s", glob)
	}
	var b strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(tb, err)
		b.Write(data)
	}
	return b.String()
}

func benchmarkCount(b *testing.B, name, text string, count func(string) int) {
	b.Run(name, func(b *testing.B) {
		count("load the vocabulary")
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			count(text)
		}
	})
}

// No count is remembered between calls, so every round is of unseen text.
func BenchmarkCount(b *testing.B) {
	for _, corpus := range corpora {
		text := readCorpus(b, corpus.glob)
		for i, suffix := range []string{"", "-o200k"} {
			benchmarkCount(b, corpus.name+suffix+"/situate", text, oracles[i].Count)
			benchmarkCount(b, corpus.name+suffix+"/peer", text, oracles[i].want)
		}
	}
}

// Run with -cpu 1,2 to see it scale.
func BenchmarkParallelCount(b *testing.B) {
	text := readCorpus(b, corpora[1].glob)[:32<<10]
	cl100k.vocabulary()
	b.SetBytes(int64(len(text)))
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			cl100k.Count(text)
		}
	})
}

func BenchmarkUnbrokenRun(b *testing.B) {
	letters := randomRun(seeded(), "abcdefghijklmnopqrstuvwxyz", 1_000_000)
	benchmarkCount(b, "letters/100k", letters[:100_000], cl100k.Count)
	benchmarkCount(b, "letters/1M", letters, cl100k.Count)
	benchmarkCount(b, "spaces/100k", strings.Repeat(" ", 100_000), cl100k.Count)
	benchmarkCount(b, "spaces/1M", strings.Repeat(" ", 1_000_000), cl100k.Count)
}

func BenchmarkLoad(b *testing.B) {
	for _, o := range oracles {
		size := len(o.vocabulary().starts) - 1
		b.Run(o.name+"/situate", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				loadVocabulary(o.name, size)
			}
		})
		b.Run(o.name+"/peer", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe(o.name + ".tiktoken")
				require.NoError(b, err)
				_, err = tiktoken.NewCoreBPE(ranks, nil, ".")
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkBudget(b *testing.B) {
	const size, budget = 16 << 20, 2000
	cl100k.vocabulary()
	for _, sample := range []struct{ name, text string }{
		{"english", readCorpus(b, corpora[0].glob)},
		{"letters", randomRun(seeded(), "abcdefghijklmnopqrstuvwxyz", 1<<20)},
		{"rules", randomRun(seeded(), "----------------=", 1<<20)},
		{"spaces", " "},
		{"newlines", "\n"},
	} {
		text := strings.Repeat(sample.text, size/len(sample.text))
		b.Run(sample.name+"/fits", func(b *testing.B) {
			for b.Loop() {
				Fits(cl100k, text, budget)
			}
		})
		b.Run(sample.name+"/cut", func(b *testing.B) {
			for b.Loop() {
				Cut(cl100k, text, budget)
			}
		})
	}
}

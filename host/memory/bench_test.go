package memory_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/store/storetest"
	"github.com/situate-dev/situate/host/memory"
)

// speaker makes sentences in which every other word is a filler.
type speaker struct {
	*rand.Rand
	pick func() uint64
}

func (s speaker) sentence(telling int) string {
	fillers := [...]string{"the", "is", "of", "we", "to", "in", "what", "how", "do", "a"}
	var b strings.Builder
	for range telling {
		fmt.Fprintf(&b, "%s word%d ", fillers[s.IntN(len(fillers))], s.pick())
	}
	return b.String()
}

func (s speaker) fill(b *testing.B, h *memory.Handle, facts int) {
	var lines strings.Builder
	for i := range facts {
		fmt.Fprintf(&lines, "{\"text\": \"%s%d\"}\n", s.sentence(5+s.IntN(12)), i)
	}
	_, err := h.Import(b.Context(), strings.NewReader(lines.String()), "")
	require.NoError(b, err)
}

// BenchmarkSearch asks questions of 2 to 7 telling words of 100,000 facts, before
// and after 1,000 other projects get as many again.
func BenchmarkSearch(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, vocabulary := range []struct {
		name string
		speaker
	}{
		{"zipf", speaker{r, rand.NewZipf(r, 1.05, 5, 30_000).Uint64}},   // the commonest is in a fifth of the facts
		{"50words", speaker{r, func() uint64 { return r.Uint64N(50) }}}, // each is
	} {
		b.Run(vocabulary.name, func(b *testing.B) {
			f := newFixture(b, nil)
			h := f.open("a", "developer")
			vocabulary.fill(b, h, 100_000)
			questions := make([]string, 200)
			for i := range questions {
				questions[i] = vocabulary.sentence(2+r.IntN(6)) + "?"
			}
			ask := func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					start := time.Now()
					found, err := h.Search(b.Context(), questions[len(times)%len(questions)], 10)
					times = append(times, time.Since(start))
					require.NoError(b, err)
					require.NotEmpty(b, found.Facts)
				}
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			}
			open := func(b *testing.B) {
				for b.Loop() {
					db, err := store.Open(b.Context(), f.db.Home(), store.Options{})
					require.NoError(b, err)
					require.NoError(b, db.Close())
				}
			}
			b.Run("alone", ask)
			b.Run("open-alone", open)
			for i := range 1000 {
				id := fmt.Sprint("other", i)
				storetest.AddProject(b, f.db, id, "")
				vocabulary.fill(b, f.open(id, ""), 100)
			}
			b.Run("crowded", ask)
			b.Run("open-crowded", open)
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	s, f := speaker{r, rand.NewZipf(r, 1.05, 5, 30_000).Uint64}, newFixture(b, nil)
	h := f.open("a", "")
	for _, facts := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("import-", facts), func(b *testing.B) {
			for b.Loop() {
				s.fill(b, newFixture(b, nil).open("a", ""), facts)
			}
		})
	}
	s.fill(b, h, 100_000)
	b.Run("remember-and-forget", func(b *testing.B) {
		for b.Loop() {
			fact, err := h.Remember(b.Context(), memory.Note{Text: s.sentence(10)})
			require.NoError(b, err)
			require.NoError(b, h.Forget(b.Context(), fact.ID))
		}
	})
	b.Run("forget-100000", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			f := newFixture(b, nil)
			s.fill(b, f.open("a", ""), 100_000)
			storetest.Exec(b, f.db, `DELETE FROM projects WHERE id = 'a'`)
			orphans, err := f.Orphans(b.Context())
			require.NoError(b, err)
			b.StartTimer()
			require.NoError(b, f.ForgetOrphan(b.Context(), orphans[0]))
		}
	})
}

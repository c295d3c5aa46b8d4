package projectctx_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	projectctx "github.com/situate-dev/situate/context"
)

// belief is what a model that read every text holds to be in force, by path.
type belief map[string]believedFile

type believedFile struct {
	globs, text string
	imported    bool
}

var (
	believedTag = regexp.MustCompile(`(?s)<ctx-file path="([^"]*)"(?: for="([^"]*)")?( imported-by="[^"]*")?>\n(.*?)\n</ctx-file>`)
	mention     = regexp.MustCompile(`@(\S+)`)
)

func (b belief) read(text string) belief {
	if removed := toldRemoved.FindStringSubmatch(text); removed != nil {
		for line := range strings.Lines(removed[1]) {
			delete(b, strings.TrimSpace(line[2:]))
		}
	}
	for _, tag := range believedTag.FindAllStringSubmatch(text, -1) {
		b[tag[1]] = believedFile{globs: tag[2], imported: tag[3] != "", text: tag[4]}
	}
	return b
}

// rulesFor returns the texts that the model would follow in these files.
func (b belief) rulesFor(paths []string) []string {
	texts := map[string]bool{}
	var follow func(name string)
	follow = func(name string) {
		file, known := b[name]
		if original, isCopy := strings.CutPrefix(file.text, "Same as "); isCopy {
			file, known = b[strings.TrimSuffix(original, ".")]
		}
		if known && !texts[file.text] {
			texts[file.text] = true
			for _, imported := range mention.FindAllStringSubmatch(file.text, -1) {
				follow(path.Join(path.Dir(name), imported[1]))
			}
		}
	}
	for name, file := range b {
		applies := slices.ContainsFunc(paths, func(p string) bool {
			if strings.HasPrefix(name, ".claude/") {
				return strings.HasSuffix(p, path.Ext(file.globs))
			}
			return strings.HasPrefix(p, strings.TrimSuffix(name, path.Base(name)))
		})
		if applies && !file.imported {
			follow(name)
		}
	}
	return slices.Sorted(maps.Keys(texts))
}

func TestAfterAnyEditsTheModelHoldsTheRulesOfAFreshTurn(t *testing.T) {
	var (
		names = []string{"AGENTS.md", "a/AGENTS.md", "a/AGENTS.override.md", "b/AGENTS.md", "c/AGENTS.md", "a/more.md", ".claude/rules/x.md", ".claude/rules/y.md"}
		heads = []string{"", "---\npaths: \"**/*.go\"\n---\n", "---\npaths: \"**/*.ts\"\n---\n"}
		work  = []string{"a/f.go", "b/f.go", "b/f.ts", "c/f.go", "c/f.ts"}
	)
	b := builderCounting(t, nil)
	for seed := range uint64(150) {
		r, files := rand.New(rand.NewPCG(seed, 7)), fstest.MapFS{}
		var story strings.Builder
		edit := func() {
			name, text := names[r.IntN(len(names))], fmt.Sprintf("Rule %d.", r.IntN(3))
			if strings.HasPrefix(name, ".claude/") {
				text = heads[r.IntN(len(heads))] + text
			} else if strings.HasPrefix(name, "a/AGENTS") && r.IntN(2) == 0 {
				text += " @more.md"
			}
			if files[name] = textFile(text); r.IntN(5) == 0 {
				delete(files, name)
				text = "(deleted)"
			}
			fmt.Fprintf(&story, "== %s: %q\n", name, text)
		}
		for range 10 {
			edit()
		}
		held, told := belief{}, projectctx.Checkpoint{}
		for step := range 20 {
			paths := slices.DeleteFunc(slices.Clone(work), func(string) bool { return r.IntN(2) == 0 })
			turn := turnOf(t, b, projectctx.Request{FS: files, Paths: paths, Omit: []string{projectctx.SectionTree, projectctx.SectionIncludes}})
			news, err := turn.Since(told)
			if step == 0 {
				news, err = turn.Text(), nil
			}
			require.NoError(t, err)
			fmt.Fprintf(&story, "== %s\n%s", paths, news)
			require.Equal(t, belief{}.read(turn.Text()).rulesFor(paths), held.read(news).rulesFor(paths), "seed %d\n%s", seed, &story)
			told = turn.CheckpointAfter(told)
			for range r.IntN(3) {
				edit()
			}
		}
	}
}

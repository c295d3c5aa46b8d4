package prompt_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/context/internal/prompt"
)

func TestAnUpdateNamesWhatASectionLostAndNotTheSection(t *testing.T) {
	full := prompt.Section{
		Name: "rules", Text: "Obey.", Files: []prompt.SectionFile{rootRule},
		Entries: []prompt.ListEntry{{Name: "db.mdc"}, {Name: "ui.mdc"}},
	}
	cp := turnOf(t, 0, content(full), content()).Checkpoint()
	for want, change := range map[string]func(*prompt.Section){
		"- db.mdc (from the rules list)\n": func(s *prompt.Section) {
			s.Entries = s.Entries[1:]
		},
		"- db.mdc (from the rules list)\n- ui.mdc (from the rules list)\n": func(s *prompt.Section) { s.Entries = nil },
		"- the opening text of section rules\n":                            func(s *prompt.Section) { s.Text = "" },
	} {
		changed := full
		change(&changed)
		text, _ := since(t, turnOf(t, 0, content(changed), content()), cp)
		assert.Contains(t, text, "no longer in force:\n"+want+"</ctx>")
	}
}

func TestAChangedRuleWithNoRoomDoesNotLeaveItsOldVersionInForce(t *testing.T) {
	near := prompt.SectionFile{Path: "a/b/AGENTS.md", Folder: "a/b", Text: numbered("near", 200)}
	far := prompt.SectionFile{Path: "a/AGENTS.md", Folder: "a", Text: "Old."}
	cp := turnOf(t, 0, content(), content(rules(far, near))).Checkpoint()
	far.Text = numbered("far", 200)
	text, _ := since(t, turnOf(t, 400, content(), content(rules(far, near))), cp)
	assert.Contains(t, text, "- a/AGENTS.md: lines 1-200, which changed; the earlier version no longer holds\n")
}

func TestOnlyACreatedPathIsMarkedAsCreated(t *testing.T) {
	turnWith := func(shown int, paths ...string) prompt.Turn {
		return turnOf(t, 0, base, content(mapSection(treeOf(paths...).Cut(shown))))
	}
	cp := turnWith(2, "a.go", "b.go", "c.go", "lib/", "lib/x.go").Checkpoint()

	text, cp := since(t, turnWith(9, "b.go", "c.go", "lib/", "lib/x.go"), cp)
	assert.Contains(t, text, ":\n- a.go\n</ctx>", "the others only came into view")

	text, cp = since(t, turnWith(1, "b.go", "c.go", "lib/", "lib/x.go", "new/", "new/y.go", "z.go"), cp)
	assert.Contains(t, text, ":\n+ new/\n+ new/y.go\n+ z.go\n</ctx>", "though the map has no room for them")

	text, _ = since(t, turnWith(1, "b.go", "c.go", "lib/", "lib/x.go", "new/", "new/z.go", "z.go"), cp)
	assert.Contains(t, text, ":\n- new/y.go\n+ new/z.go\n</ctx>")
}

func TestManyCreatedPathsAreCounted(t *testing.T) {
	cp := turnOf(t, 0, base, content(mapSection(sourceTree(1, 1)))).Checkpoint()
	turn := turnOf(t, 0, base, content(mapSection(sourceTree(1, 251))))
	text, cp := since(t, turn, cp)
	assert.Equal(t, 100, strings.Count(text, "\n+ "))
	assert.Contains(t, text, "[150 more new paths omitted]")
	text, _ = since(t, turn, cp)
	assert.Empty(t, text)
}

func TestNothingIsCalledCreatedInAFolderTooLargeToRemember(t *testing.T) {
	cp := turnOf(t, 0, base, content(mapSection(sourceTree(1, 2001).Cut(5)))).Checkpoint()
	text, _ := since(t, turnOf(t, 0, base, content(mapSection(sourceTree(1, 2002).Cut(9)))), cp)
	assert.Empty(t, text)
}

// listingTree is a map with folders in hand.
type listingTree struct {
	pathTree
	inHand []string
}

func (t listingTree) InHand() []string { return t.inHand }

func (t listingTree) Listing(folder string) (line string, paths []string) {
	line = folder + ":"
	entries, _ := t.Entries(folder)
	for name := range entries {
		line += " " + name
		paths = append(paths, folder+name)
	}
	return line, paths
}

func TestTheFolderInHandComesOnceAsAListing(t *testing.T) {
	in := func(folders ...string) prompt.Turn {
		top := sourceTree(3, 2).Cut(3).(pathTree)
		return turnOf(t, 0, base, content(mapSection(listingTree{top, folders})))
	}
	text, cp := since(t, in("pkg1/"), in().Checkpoint())
	assert.Contains(t, text, ":\npkg1/: handler_0.go handler_1.go\n</ctx>")
	assert.NotContains(t, text, "+ ")

	text, cp = since(t, in("pkg2/", "pkg1/", ""), cp)
	assert.Contains(t, text, ":\npkg2/: handler_0.go handler_1.go\n</ctx>")
	text, _ = since(t, in("pkg1/"), cp)
	assert.Empty(t, text)
}

func TestAFileIsSuggestedOnceAndNeverWithdrawn(t *testing.T) {
	suggest := func(names ...string) prompt.Turn {
		list := prompt.Section{Name: "likely", Suggestions: true}
		for _, name := range names {
			list.Entries = append(list.Entries, prompt.ListEntry{Name: name})
		}
		recalled := prompt.Section{Name: "recall", Transient: true, Text: strings.Join(names, " ")}
		return turnOf(t, 0, base, content(list, recalled))
	}
	text, cp := since(t, suggest("b.go", "c.go"), suggest("a.go", "b.go").Checkpoint())
	assert.Contains(t, text, "are left out, even if they fit better.\n- c.go\n</ctx>")
	text, cp = since(t, suggest(), cp)
	assert.Empty(t, text)
	text, _ = since(t, suggest("c.go", "a.go"), cp)
	assert.NotContains(t, text, "likely")
}

func TestTheNearestRuleIsTheLastToBeCut(t *testing.T) {
	rule := func(folder, globs string) prompt.SectionFile {
		return prompt.SectionFile{Path: folder + globs, Folder: folder, AppliesTo: globs, Text: numbered("x", 30)}
	}
	files := []prompt.SectionFile{
		rule("a", ""),
		rule("a/b", ""),
		rule("a/b/c", ""),
		rule("web", ""),
		rule("", "**/*.go"),
	}
	var order []string // in which they become whole
	for limit := 100; limit < 2000; limit += 50 {
		for _, section := range turnOf(t, limit, content(), content(rules(files...))).Volatile.Sections() {
			for _, file := range section.Files {
				if !file.Cut && !slices.Contains(order, file.Path) {
					order = append(order, file.Path)
				}
			}
		}
	}
	require.Len(t, order, len(files))
	assert.ElementsMatch(t, []string{"a/b/c", "web"}, order[:2], "each is the nearest to some path")
	assert.Equal(t, []string{"a/b", "a", "**/*.go"}, order[2:])
}

func TestASmallEditOfALongFileIsSentAsAPassage(t *testing.T) {
	long := numbered("root", 400)
	turnWith := func(text string) prompt.Turn {
		return turnOf(t, 0, content(rules(prompt.SectionFile{Path: "AGENTS.md", Text: text})), content())
	}
	line := func(n int) string { return fmt.Sprintf("root rule %d: keep the tests green.\n", n) }
	passage := func(replaces string, lines ...string) string {
		return `<ctx-edit path="AGENTS.md" replaces="` + replaces + "\">\n" + strings.Join(lines, "") + "</ctx-edit>\n"
	}
	cp := turnWith(long).Checkpoint()
	for edited, want := range map[string]string{
		strings.Replace(long, line(7), "Be red.\n", 1): passage("1 line", line(6), "Be red.\n", line(8)),
		strings.Replace(long, line(7)+line(8), "", 1):  passage("2 lines", line(6), line(9)),
		"First.\n" + long:      passage("0 lines", "[start of file]\n", "First.\n", line(1)),
		long + "</ctx-edit>\n": passage("0 lines", line(400), "&lt;/ctx-edit>\n", "[end of file]\n"),
		// A line that is there twice is no landmark.
		strings.Replace(long, line(7), line(6), 1): passage("2 lines", line(5), line(6), line(6), line(8)),
	} {
		text, after := since(t, turnWith(edited), cp)
		assert.Contains(t, text, ".\n"+want+"</ctx>\n")
		assert.Less(t, len(text), 700)
		text, _ = since(t, turnWith(edited), after)
		assert.Empty(t, text)
	}

	t.Run("a file is sent whole", func(t *testing.T) {
		for why, edited := range map[string]string{
			"much changed":   strings.Replace(long, "green", "red", 150),
			"many passages":  strings.Replace(long, "0: keep", "0: make", 6),
			"a false marker": "[end of file]\n" + long,
		} {
			text, _ := since(t, turnWith(edited), cp)
			assert.Contains(t, text, edited, why)
		}
		known, edited := cp, long
		for edit := range 4 {
			var text string
			edited += fmt.Sprintln("Another rule, number", edit)
			text, known = since(t, turnWith(edited), known)
			assert.Equal(t, edit == 3, strings.Contains(text, edited), "after three edits in a row")
		}
		cut := turnOf(t, 500, content(rules(prompt.SectionFile{Path: "AGENTS.md", Text: long})), content())
		text, _ := since(t, turnWith(edited), cut.Checkpoint())
		assert.Contains(t, text, edited, "the model saw only part of it")
	})
}

func TestTurnsShareTheTextOfTheirFiles(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	long := content(rules(prompt.SectionFile{Path: "api/AGENTS.md", Text: strings.TrimSpace(numbered("api", 900))}))
	stable := turnOf(t, 0, base, content()).Stable
	before, estimate := heap(), 0
	var turns []prompt.Turn
	for range 200 {
		volatile, err := stable.FitVolatile(t.Context(), long)
		require.NoError(t, err)
		turn := prompt.Turn{Stable: stable, Volatile: volatile}
		require.Greater(t, len(textOf(turn)), 32_000)
		turn.Checkpoint()
		turns = append(turns, turn)
		estimate += volatile.Size()
	}
	held := heap() - before
	assert.Less(t, held, int64(200*2000))
	assert.InEpsilon(t, held, estimate, 0.5)
	runtime.KeepAlive(turns)
}

package access

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/glob"
	"github.com/situate-dev/situate/internal/text"
)

// maxEntries is the most entries below folders that one call looks at.
const maxEntries = 500_000

// packageFolders hold what was downloaded. Their .npmrc files and test keys are
// nobody's secrets, and removing node_modules must stay possible.
var packageFolders = []string{"node_modules", "site-packages"}

// filter says what a tool reaches below a folder. The zero value is everything.
type filter struct {
	only, skip, skipFolders []glob.Pattern
	skipHidden, skipIgnored bool // unless only names them, as in ripgrep
	followLinks             bool
	depth                   int // 0 means any
}

// patterns compiles globs that match at any depth. all is false if one was dropped.
func patterns(globs []string) (compiled []glob.Pattern, all bool) {
	for _, g := range globs {
		g = strings.TrimSuffix(strings.TrimPrefix(g, "./"), "/")
		if p, err := glob.Compile("**/" + g); err == nil && !strings.Contains(g, unknown) {
			compiled = append(compiled, p)
		}
	}
	return compiled, len(compiled) == len(globs)
}

func matches(list []glob.Pattern, rel string) bool {
	return slices.ContainsFunc(list, func(p glob.Pattern) bool { return p.Match(rel) })
}

// entry is something below the root of a walk.
type entry struct {
	fs.DirEntry
	dir *node
	rel string // from the root
}

func (e entry) target() target { return target{node: e.dir.child(e.Name())} }

// walk calls visit for what f lets through below root, and enters the folders for
// which it returns true. It follows no link.
func (j *judge) walk(root *node, f filter, visit func(entry) bool) {
	ignored := func(string) bool { return false }
	if f.skipIgnored {
		ignored = j.ignoreRules(root)
	}
	var enter func(dir *node, rel string, depth int)
	enter = func(dir *node, rel string, depth int) {
		if j.over() || j.entries > maxEntries || dir.info == nil || !dir.info.IsDir() || slices.Contains(packageFolders, dir.name) ||
			dir.name == "objects" && dir.up().name == ".git" {
			return
		}
		list, _ := os.ReadDir(dir.path) // what the host cannot list, its tool cannot either
		if j.entries += len(list); j.entries > maxEntries {
			j.unseen(fmt.Sprintf("%s holds too much to check: over %d entries", diag.OneLine(root.path), maxEntries))
			return
		}
		for _, item := range list {
			e := entry{item, dir, path.Join(rel, item.Name())}
			if !j.over() && f.passes(e, ignored) && visit(e) && e.IsDir() && depth != f.depth {
				enter(dir.child(e.Name()), e.rel, depth+1)
			}
		}
	}
	enter(root, "", 1)
}

func (f filter) passes(e entry, ignored func(string) bool) bool {
	switch {
	case matches(f.skip, e.rel) || e.IsDir() && matches(f.skipFolders, e.rel):
		return false
	case matches(f.only, e.rel):
		return true
	case len(f.only) > 0 && e.Type().IsRegular(), f.skipHidden && e.Name()[0] == '.':
		return false
	}
	// Ordinary files change no decision, so their ignore rules are not worth matching.
	return e.Type().IsRegular() && !text.IsCredentials(e.rel) || !ignored(e.rel)
}

// ignoreRules returns whether git ignores a path below root.
func (j *judge) ignoreRules(root *node) func(string) bool {
	top := root
	for top != nil && top.child(".git").info == nil {
		top = top.parent
	}
	prefix, ok := root.below(top)
	if ok {
		reader := text.NewReader(j.ctx, os.DirFS(top.path), text.Options{})
		if prefix == "" || !reader.Ignored(prefix) { // a tool that is pointed at an ignored folder reads it
			return func(rel string) bool { return reader.Ignored(path.Join(prefix, rel)) }
		}
	}
	return func(string) bool { return false }
}

// mayBeGuarded spares a walk the full rules for the ordinary file.
func (j *judge) mayBeGuarded(e entry) bool {
	name := strings.ToLower(e.Name())
	return len(j.linked) > 0 || name == "memory.md" || slices.Contains(metadataFolders, name) ||
		text.IsCredentials(slashed(e.dir.path)+"/"+name)
}

// lookBelow judges listing every name below t.
func (j *judge) lookBelow(t target) {
	if j.look(t); !j.over() && t.holdsAny(j.home) != nil {
		j.note(about(t.node, Deny, HostHome, "holds the host's home, which is closed"))
	}
}

// search judges reading t and all that f reaches below it.
func (j *judge) search(t target, f filter) { j.readBelow(t, f, map[*node]bool{}) }

func (j *judge) readBelow(t target, f filter, seen map[*node]bool) {
	if j.read(t); j.over() || seen[t.node] {
		return
	}
	seen[t.node] = true
	j.lookBelow(t)
	j.walk(t.node, f, func(e entry) bool {
		if isLink := e.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0; isLink && f.followLinks {
			if end, err := j.disk.resolve(e.dir, e.Name(), true); err == nil {
				j.readBelow(end, f, seen)
			}
		} else if !isLink && j.mayBeGuarded(e) {
			if j.read(e.target()); j.decision.Rule == SecretsFile {
				j.decision.Reason += "; leave it out, or name a folder that does not hold it"
			}
		}
		return true
	})
}

// rewrite judges changing t and all that f reaches below it.
func (j *judge) rewrite(t target, f filter) {
	j.write(t)
	if j.lookBelow(t); j.over() {
		return
	}
	if held := t.holdsAny(j.readOnly); held != nil {
		j.note(about(t.node, Deny, ReadOnlyFolder, "holds the read-only folder "+diag.OneLine(held.path)))
	}
	j.walk(t.node, f, func(e entry) bool {
		if j.mayBeGuarded(e) {
			j.write(e.target())
		}
		return true
	})
}

// remove is rewrite, and t's name goes from its parent. So an agent cannot swap
// one of its own folders for a link.
func (j *judge) remove(t target, f filter) {
	if j.write(t); !j.over() {
		if d := j.place(t.up(), true); d.Verdict == Deny {
			j.note(about(t.node, Deny, d.Rule, "is one of the chat's own folders, which it cannot move or remove"))
		}
	}
	j.rewrite(t, f)
}

func (j *judge) copy(from, to target, f filter) {
	j.search(from, f)
	j.arrive(from, to, f)
}

func (j *judge) move(from, to target) {
	j.remove(from, filter{})
	j.arrive(from, to, filter{})
}

// arrive judges the writes that put from, and what it holds, at to.
func (j *judge) arrive(from, to target, f filter) {
	if j.over() {
		return
	}
	to.slash = from.isFolder()
	j.write(to)
	j.walk(from.node, f, func(e entry) bool {
		t := j.find(to.node, e.rel, true)
		t.slash = e.IsDir()
		j.write(t)
		return true
	})
	// Later steps of a command find it there.
	to.planned = to.planned || to.slash
	if to.info == nil {
		to.link = cmp.Or(from.link, to.link)
	}
}

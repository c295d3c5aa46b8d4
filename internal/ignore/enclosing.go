package ignore

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/snapshot"
)

// Enclosing is the ignore files that apply to a folder and lie outside it.
type Enclosing struct {
	Files []File // weakest first
}

// File is one of them.
type File struct {
	Name string // for messages, such as "../.gitignore"
	Lead string // the path from the file's folder to the project, with a final slash; empty if they are the same
	Text string
}

// FindEnclosing returns the rules of the repository that the folder dir, an
// absolute path, belongs to. It returns nil if there is none, if they all lie
// inside dir, or if they ignore dir itself.
func FindEnclosing(ctx context.Context, v *snapshot.View, dir string) *Enclosing {
	if kind, _ := v.Outside(ctx, filepath.Join(dir, ".git")); kind == snapshot.Folder {
		return nil
	}
	top := v.Resolve(ctx, dir)
	var steps []string // from top down to dir
	exclude, found := excludeOf(ctx, v, top)
	for ; !found; exclude, found = excludeOf(ctx, v, top) {
		parent := filepath.Dir(top)
		if parent == top {
			return nil
		}
		v.Outside(ctx, top) // it may move to other rules, and leave a link
		steps, top = slices.Insert(steps, 0, filepath.Base(top)), parent
	}

	lead := func(steps []string) string { return strings.Join(append(slices.Clone(steps), ""), "/") }
	name := strings.Repeat("../", len(steps)) + ".git/info/exclude"
	outer := &Enclosing{Files: []File{{name, lead(steps), exclude}}}
	rules, _ := Rules{}.With(name, exclude, ".")
	at := "."
	for i, step := range steps {
		name := strings.Repeat("../", len(steps)-i) + ".gitignore"
		_, text := v.Outside(ctx, filepath.Join(top, filepath.FromSlash(at), ".gitignore"))
		outer.Files = append(outer.Files, File{name, lead(steps[i:]), text})
		rules, _ = rules.With(name, text, at)
		if _, hidden := rules.Hides(at, step, true, new(Steps)); hidden {
			return nil
		}
		at = snapshot.Join(at, step)
	}
	return outer
}

// excludeOf returns the info/exclude of the repository whose top is dir.
func excludeOf(ctx context.Context, v *snapshot.View, dir string) (text string, isTop bool) {
	follow := func(from, pointer string) string {
		if pointer = filepath.FromSlash(strings.TrimSpace(pointer)); filepath.IsAbs(pointer) {
			return pointer
		}
		return filepath.Join(from, pointer)
	}
	gitDir := filepath.Join(dir, ".git")
	if kind, content := v.Outside(ctx, gitDir); kind != snapshot.Folder {
		// A worktree or submodule has a file that points at its git folder.
		pointer, ok := strings.CutPrefix(content, "gitdir:")
		if !ok {
			return "", false
		}
		gitDir = follow(dir, pointer)
		_, common := v.Outside(ctx, filepath.Join(gitDir, "commondir"))
		gitDir = follow(gitDir, common)
	}
	_, text = v.Outside(ctx, filepath.Join(gitDir, "info", "exclude"))
	return text, true
}

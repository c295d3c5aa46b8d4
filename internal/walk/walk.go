// Package walk enters the folders of a snapshot with the ignore rules in force
// in each. It follows no link.
package walk

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/ignore"
	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
)

// Options are the rules that do not come from the folder's own files.
type Options struct {
	Patterns string
	// Matcher must be the same in every call on one snapshot that has one.
	Matcher   ignore.Matcher
	Enclosing *ignore.Enclosing
}

// Place is a folder that has not been entered. It is comparable, and equal
// places have equal rules, so it can be part of a cell's key.
type Place struct {
	Path  string
	above *ignore.Rules
}

// Folder is a folder that has been entered.
type Folder struct {
	Path        string
	Listing     *snapshot.Listing // empty if Err is set
	Err         error
	Diagnostics []diag.Diagnostic
	rules       *ignore.Rules
}

type ruling struct {
	rules    *ignore.Rules
	problems []diag.Diagnostic
}

// Root returns the top of the folder, and fails if that cannot be listed.
func Root(ctx context.Context, v *snapshot.View, opts Options) (Place, []diag.Diagnostic, error) {
	if err := CheckRoot(ctx, v); err != nil {
		return Place{}, nil, err
	}
	type key struct {
		patterns   string
		hasMatcher bool
		enclosing  *ignore.Enclosing
	}
	top, err := snapshot.Memo(ctx, v, key{opts.Patterns, opts.Matcher != nil, opts.Enclosing}, func(context.Context, *snapshot.View) (ruling, error) {
		rules, problems := ignore.New(opts.Patterns, opts.Matcher, opts.Enclosing)
		return ruling{rules, problems}, nil
	})
	return Place{".", top.rules}, top.problems, err
}

// CheckRoot fails if ctx has ended or the top of the folder cannot be listed.
func CheckRoot(ctx context.Context, v *snapshot.View) error {
	if _, err := v.Kind(ctx, ".git"); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("cannot list the folder: %w", err)
	}
	return nil
}

// Enter lists the folder and reads its ignore files.
func (p Place) Enter(ctx context.Context, v *snapshot.View) Folder {
	f := Folder{Path: p.Path, rules: p.above}
	if f.Listing, f.Err = v.List(ctx, p.Path); f.Err != nil {
		f.Diagnostics = []diag.Diagnostic{Problem(p.Path, f.Err)}
		return f
	}
	found := p.ruling(ctx, v, f.Listing.Kind(".git"), f.Listing.Kind(".gitignore"))
	f.rules, f.Diagnostics = found.rules, found.problems
	return f
}

// ruling returns the rules inside p, given the kinds of two of its entries.
func (p Place) ruling(ctx context.Context, v *snapshot.View, git, gitignore snapshot.Kind) ruling {
	if git == snapshot.Absent && gitignore == snapshot.Absent {
		return ruling{rules: p.above}
	}
	type key struct {
		place          Place
		git, gitignore snapshot.Kind
	}
	found, err := snapshot.Memo(ctx, v, key{p, git, gitignore}, func(ctx context.Context, v *snapshot.View) (ruling, error) {
		r := ruling{rules: p.above}
		if git != snapshot.Absent && p.Path != "." {
			r.rules = r.rules.InNestedRepository()
		}
		if info := snapshot.Join(p.Path, ".git/info"); git == snapshot.Folder && kindOf(ctx, v, info) == snapshot.Folder {
			r.add(ctx, v, p.Path, info+"/exclude", kindOf(ctx, v, info+"/exclude"))
		}
		r.add(ctx, v, p.Path, snapshot.Join(p.Path, ".gitignore"), gitignore)
		return r, nil
	})
	if err != nil { // ctx has ended, so nothing will be kept
		return ruling{rules: p.above}
	}
	return found
}

func kindOf(ctx context.Context, v *snapshot.View, name string) snapshot.Kind {
	kind, _ := v.Kind(ctx, name) // what cannot be listed counts as absent, as in git
	return kind
}

func (r *ruling) add(ctx context.Context, v *snapshot.View, dir, name string, kind snapshot.Kind) {
	if kind == snapshot.Absent {
		return
	}
	text, err := "", snapshot.ErrNotRegular // git follows no link here either
	if kind == snapshot.Regular {
		text, err = v.ReadFile(ctx, name)
	}
	if err != nil {
		r.problems = append(r.problems, Problem(name, err))
		return
	}
	rules, problems := r.rules.With(name, text, dir)
	r.rules, r.problems = rules, append(r.problems, problems...)
}

// Problem describes a failed read.
func Problem(name string, err error) diag.Diagnostic {
	code := diag.Unreadable
	switch {
	case errors.Is(err, snapshot.ErrTooLarge):
		code = diag.TooLarge
	case errors.Is(err, snapshot.ErrTooMany):
		code = diag.Limit
	case errors.Is(err, snapshot.ErrNotRegular):
		code = diag.NotRegular
	}
	return diag.Skip(code, name, 0, err.Error())
}

// Hides reports whether an entry of the folder is ignored.
func (f *Folder) Hides(name string, kind snapshot.Kind) bool {
	_, hidden := f.rules.Hides(f.Path, name, kind == snapshot.Folder)
	return hidden
}

// Sift returns what sift makes of each part of the folder's listing. The parts
// of a large folder are remembered one by one, under a key that must hold all
// else that sift depends on.
func Sift[K comparable, T any](ctx context.Context, v *snapshot.View, f *Folder, key K, sift func(context.Context, *snapshot.Part) (T, error)) ([]T, error) {
	parts := f.Listing.Parts()
	if len(parts) == 1 {
		only, err := sift(ctx, &parts[0])
		return []T{only}, err
	}
	type partKey struct {
		key   K
		path  string
		rules *ignore.Rules
		index int
	}
	results := make([]T, len(parts))
	err := parallel.Each(ctx, len(parts), func(i int) error {
		var err error
		results[i], err = snapshot.TryDerive(v, partKey{key, f.Path, f.rules, i}, parts[i], func(part snapshot.Part) (T, error) { return sift(ctx, &part) })
		return err
	})
	return results, err
}

// Below returns the place of a subfolder.
func (f *Folder) Below(name string) Place { return Place{snapshot.Join(f.Path, name), f.rules} }

// Why returns the rule that hides name, a clean path that need not exist. Only
// the ignore files on the way are looked at. isDir counts if name is absent.
func Why(ctx context.Context, v *snapshot.View, opts Options, name string, isDir bool) (ignore.Rule, bool, error) {
	at, _, err := Root(ctx, v, opts)
	exists := true
	for rest := name; err == nil && rest != "" && rest != "."; err = ctx.Err() {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		rules, kind := at.above, snapshot.Absent
		if exists {
			entry := func(name string) snapshot.Kind { return kindOf(ctx, v, snapshot.Join(at.Path, name)) }
			rules, kind = at.ruling(ctx, v, entry(".git"), entry(".gitignore")).rules, entry(step)
		}
		exists = kind == snapshot.Folder
		if rule, hidden := rules.Hides(at.Path, step, exists || rest != "" || isDir && kind == snapshot.Absent); hidden {
			return rule, true, nil
		}
		at = Place{snapshot.Join(at.Path, step), rules}
	}
	return ignore.Rule{}, false, err
}

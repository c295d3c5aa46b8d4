package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/situate-dev/situate/internal/atomicfile"
	"github.com/situate-dev/situate/secrets"
)

// Causes of a refused edit, for [errors.Is]. A name that is taken gives
// [io/fs.ErrExist]. No error quotes a file or a value.
var (
	ErrInvalid        = errors.New("invalid input")
	ErrLimit          = atomicfile.ErrTooLarge // input past a limit of docs/editing.md
	ErrLink           = atomicfile.ErrLink     // the file, or a folder above it, is a link
	ErrMalformed      = errors.New("does not parse, so it is left as it is")
	ErrTracked        = errors.New("git tracks this file, so no secret is written to it")
	ErrCredential     = errors.New("a literal credential does not belong here")
	ErrUnsupported    = errors.New("this kind of folder has no place for it")
	ErrInitialized    = errors.New("already a project")
	ErrNotInitialized = errors.New("the folder has neither .a0proj nor .apc")
)

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// A Change is one edit, to be passed to [Update], [Init] or [Create]. It reads
// its arguments when it is applied, and may be applied more than once. The zero
// Change does nothing. Removing what is absent changes nothing.
type Change struct{ apply func(*editor) error }

// Update applies changes, in order, to the project in dir. It returns the slash
// paths that changed, sorted; a file that already says so is left alone.
//
// If one change is refused, or the disk is full, nothing is written. The folder
// is locked against other calls in any process, and each file is replaced in one
// step, keeping its comments, key order and unknown keys. Nothing is written
// through a link. With both layouts, .a0proj is written and removals cover both.
func Update(ctx context.Context, dir string, changes ...Change) (changed []string, err error) {
	return edit(ctx, dir, false, changes)
}

// UpdateGlobal is [Update] for an existing folder that has at its top what a
// project keeps in .a0proj, such as a user's global folder.
func UpdateGlobal(ctx context.Context, dir string, changes ...Change) (changed []string, err error) {
	return edit(ctx, dir, true, changes)
}

// UpdateWithSecrets is [Update] for a host that keeps the project's secrets itself.
// Changes to secrets apply to kept, and edited is the result for the host to store;
// [RemoveSecret] covers the folder too. If dir is "", nothing else can change.
func UpdateWithSecrets(ctx context.Context, dir string, kept *secrets.File, changes ...Change) (edited *secrets.File, changed []string, err error) {
	all := Change{func(e *editor) error {
		edited, e.kept = kept, &edited
		return e.applyAll(changes)
	}}
	if dir != "" {
		changed, err = Update(ctx, dir, all)
	} else if err = all.apply(&editor{ctx: ctx, unfit: ErrNotInitialized}); err != nil {
		err = fmt.Errorf("project: %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	return edited, changed, nil
}

// ForProfile makes changes to skills, plugins and the preset apply to one
// profile only. Other changes are not affected.
func ForProfile(id string, changes ...Change) Change {
	return Change{func(e *editor) error {
		if err := checkName("profile id", id); err != nil {
			return err
		}
		inner := *e
		inner.profile = id
		return inner.applyAll(changes)
	}}
}

// editor plans the changes of one call.
type editor struct {
	*atomicfile.Tx                // nil if there is no folder
	kept           **secrets.File // see UpdateWithSecrets
	ctx            context.Context
	dir            string // absolute
	global         bool
	folders        []metadataFolder // the winner first; never empty for a metadata change
	unfit          error            // why metadata cannot be changed
	profile        string           // see ForProfile
}

func edit(ctx context.Context, dir string, global bool, changes []Change) (changed []string, err error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		changed, err = atomicfile.Edit(ctx, dir, func(tx *atomicfile.Tx) error {
			return newEditor(ctx, tx, absolute, global).applyAll(changes)
		})
	}
	if err != nil {
		return nil, fmt.Errorf("project: %w", err)
	}
	return changed, nil
}

func newEditor(ctx context.Context, tx *atomicfile.Tx, dir string, global bool) *editor {
	e := &editor{Tx: tx, ctx: ctx, dir: dir, global: global, unfit: ErrNotInitialized}
	if global {
		e.use(metadataFolder{".", AgentZero})
		return e
	}
	for _, layout := range []Layout{APC, AgentZero} {
		name := tx.Spelled(string(layout))
		if found, err := tx.IsFolder(name); err != nil {
			e.unfit = err
		} else if found {
			e.use(metadataFolder{name, layout})
		}
	}
	return e
}

// use adds a metadata folder.
func (e *editor) use(folder metadataFolder) {
	e.folders = append(e.folders, folder)
	slices.SortFunc(e.folders, func(a, b metadataFolder) int { return cmp.Compare(a.layout, b.layout) }) // .a0proj first
	e.folders = slices.Compact(e.folders)
	e.unfit, e.ScratchIn = nil, e.winner().path
}

func (e *editor) applyAll(changes []Change) error {
	for _, change := range changes {
		err := e.ctx.Err()
		if err == nil && change.apply != nil {
			err = change.apply(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// metadataChange is a change that needs a metadata folder.
func metadataChange(apply func(*editor) error) Change {
	return Change{func(e *editor) error {
		if e.unfit != nil {
			return e.unfit
		}
		return apply(e)
	}}
}

// namedChange is a metadata change whose name becomes that of a file or folder.
func namedChange(what, name string, apply func(*editor) error) Change {
	return metadataChange(func(e *editor) error {
		if err := checkName(what, name); err != nil {
			return err
		}
		return apply(e)
	})
}

func (e *editor) winner() metadataFolder { return e.folders[0] }

// apcOrWinner returns the folder for what only APX knows of.
func (e *editor) apcOrWinner() metadataFolder { return e.folders[len(e.folders)-1] }

// inForce returns a resource's file in the folder that wins it, or else where the
// layout would make it. A new file in .a0proj would hide the whole of .apc's.
func (e *editor) inForce(steps ...string) (metadataFolder, string) {
	for _, folder := range e.folders {
		name := e.resource(folder, steps...)
		if exists, err := e.Exists(name); exists || err != nil {
			return folder, name
		}
	}
	return e.winner(), e.resource(e.winner(), steps...)
}

// inEach calls do for every metadata folder, until one fails.
func (e *editor) inEach(do func(metadataFolder) error) error {
	for _, folder := range e.folders {
		if err := do(folder); err != nil {
			return err
		}
	}
	return nil
}

// at returns the path of a file in a folder, in the letter case that it has.
func (e *editor) at(folder metadataFolder, steps ...string) string {
	return e.Spelled(path.Join(folder.path, path.Join(steps...)))
}

// resource is at for what a profile can have its own of.
func (e *editor) resource(folder metadataFolder, steps ...string) string {
	if e.profile != "" {
		steps = append([]string{profilesDir, e.profile}, steps...)
	}
	return e.at(folder, steps...)
}

package projectctx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/context/tokens"
	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
	"github.com/situate-dev/situate/tree"
)

// ErrClosed is the error of a builder after Close.
var ErrClosed = errors.New("the context builder is closed")

// Options hold for every turn of a builder. The zero value is useful.
type Options struct {
	// Counter counts tokens; nil means cl100k_base.
	Counter tokens.Counter
	// Builtin has the host's own profiles and skills, laid out as a global
	// folder. It is the widest rung, and NewBuilder reads it once.
	Builtin fs.FS `json:"-"`
	// Instructions says which file names are read, as alternatives or in
	// addition. Only Names, Additions, Files and SkillFolders count.
	Instructions agentsmd.Options
	// MaskOnly is the host's own keys: masked, never listed or revealed.
	MaskOnly []string `json:"-"`
	// Matcher hides more of every folder from the tree and the include scan. It
	// must always give the same answer for a path.
	Matcher tree.Matcher
	// WarmFolders is how many folders are kept in memory; 0 means 64. The least
	// recently used goes first.
	WarmFolders int
	// NoWatches makes Linux check timestamps at every turn, as other systems do,
	// instead of using inotify. Turns are the same, and slower in a large folder.
	NoWatches bool
}

// Format prints the options without the values of MaskOnly, whatever the verb.
func (o Options) Format(state fmt.State, verb rune) {
	type fields Options
	o.MaskOnly = slices.Repeat([]string{"***"}, len(o.MaskOnly))
	if o.Builtin != nil {
		o.Builtin = unprinted{}
	}
	fmt.Fprintf(state, fmt.FormatString(state, verb), fields(o))
}

// ContextBuilder builds turns, and remembers what it read for the next one. Use
// one for the whole process. It is safe for concurrent use, and runs no
// goroutine between calls, except to wind up one that was cancelled.
type ContextBuilder struct {
	// fmt follows at most one pointer below the top, and every secret lies
	// behind two, so printing a builder shows none.
	*builder
}

type builder struct {
	counter      tokens.Counter
	builtin      *project.Project // may be nil
	instructions agentsmd.Options
	maskOnly     *secretSet
	matcher      tree.Matcher

	folders  *folders
	homeless *results // of requests with no folder on disk
	history  *history
	// rebuilding is held for reading by every rebuild, so that Close can wait.
	rebuilding sync.RWMutex
}

// NewBuilder returns a builder. It fails if an option is invalid or Builtin
// cannot be read.
func NewBuilder(opts Options) (*ContextBuilder, error) {
	if opts.WarmFolders < 0 {
		return nil, errors.New("WarmFolders is negative")
	}
	b := &builder{
		counter: opts.Counter, matcher: opts.Matcher,
		maskOnly: &secretSet{path: "Options.MaskOnly", credentials: slices.Clone(opts.MaskOnly)},
		folders:  &folders{byDir: map[string]*folder{}}, homeless: new(results), history: new(history),
	}
	if b.counter == nil {
		b.counter = tokens.CL100K()
	}
	given := opts.Instructions
	b.instructions = agentsmd.Options{
		Names: slices.Clone(given.Names), Additions: slices.Clone(given.Additions),
		Files: slices.Clone(given.Files), SkillFolders: slices.Clone(given.SkillFolders),
	}
	if err := b.instructions.Check(); err != nil {
		return nil, fmt.Errorf("Options.Instructions: %w", err)
	}
	if opts.Builtin != nil {
		var err error
		if b.builtin, err = project.Load(context.Background(), opts.Builtin, project.Options{Global: true}); err != nil {
			return nil, fmt.Errorf("Options.Builtin: %w", err)
		}
	}
	const perRequest = 3 // its project, working and global folders
	b.folders.limit = max(cmp.Or(opts.WarmFolders, 64), perRequest)
	if !opts.NoWatches {
		b.folders.watcher = snapshot.NewWatcher(0)
	}
	b.history.folders.Size, b.history.owners.Size = maxHistories, maxHistories
	return &ContextBuilder{b}, nil
}

// Close waits for running builds, and frees the builder's memory and
// descriptors. Turns stay usable.
func (b *ContextBuilder) Close() error {
	b.rebuilding.Lock()
	defer b.rebuilding.Unlock()
	b.homeless.clear()
	b.history.folders.Clear()
	b.history.owners.Clear()
	return b.folders.close()
}

// Build returns the turn for a request. It has every change that was finished
// before the call. While no folder of the request changes, equal requests get
// the same *Turn, unless they have an FS.
//
// A bad file costs only that file: see [Turn.Diagnostics]. Build fails only if a
// folder or an existing secrets file cannot be read, the request is invalid
// (a [*BudgetError] among others), or ctx ends. Then it returns at once, and a
// call of the host's FS, Matcher or Counter may still be running.
func (b *ContextBuilder) Build(ctx context.Context, req Request) (*Turn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	at, err := b.place(&req)
	if err != nil {
		return nil, b.maskError(err, &req, nil)
	}
	var space [512]byte
	key := req.appendKey(space[:0], &at)
	if last := b.resultsOf(&at).turns.Hot(key.whole); last != nil && last.owner == b.history.ownerNow(req.SecretsOwner) && last.current(ctx) {
		return last.turn, nil
	}
	return b.rebuildAside(ctx, req.clone(), at, key.strings())
}

// rebuildAside does not wait for rebuild once ctx has ended. Masking a huge
// file, loading a vocabulary or reading a slow disk cannot be interrupted.
func (b *builder) rebuildAside(ctx context.Context, req Request, at place, keys cacheKeys) (*Turn, error) {
	return parallel.Aside(ctx, func() (*Turn, error) {
		if !b.rebuilding.TryRLock() {
			return nil, ErrClosed
		}
		defer b.rebuilding.RUnlock()
		if b.folders.closed.Load() {
			return nil, ErrClosed
		}
		return b.rebuild(ctx, req, at, keys)
	})
}

// maskError masks err with vault, or with what is known without one.
func (b *builder) maskError(err error, req *Request, vault *secrets.Vault) error {
	if vault == nil {
		vault = secretSet{file: req.SecretsFile, values: req.Secrets, credentials: b.maskOnly.credentials}.vault()
	}
	return vault.MaskError(err)
}

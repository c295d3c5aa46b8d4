package projectctx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/context/tokens"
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
	Builtin fs.FS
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
	fmt.Fprintf(state, fmt.FormatString(state, verb), fields(o))
}

// ContextBuilder builds turns, and remembers what it read for the next one. Use
// one for the whole process. It is safe for concurrent use, and runs no
// goroutine between calls.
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
	b.history.sets.size = maxHistories
	return &ContextBuilder{b}, nil
}

// Close frees the builder's memory and descriptors. Turns stay usable.
func (b *ContextBuilder) Close() error {
	b.homeless.clear()
	return b.folders.close()
}

// Build returns the turn for a request. It has every change that was finished
// before the call. While no folder of the request changes, equal requests get
// the same *Turn, unless they have an FS.
//
// A bad file costs only that file: see [Turn.Diagnostics]. Build fails only if a
// folder or an existing secrets file cannot be read, the request is invalid
// (a [*BudgetError] among others), or ctx ends.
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
	if last := b.resultsOf(&at).turns.hot(key.whole); last != nil && last.current(ctx) {
		return last.turn, nil
	}
	return b.rebuild(ctx, req, at, key.strings())
}

// maskError masks err with vault, or with what is known without one.
func (b *builder) maskError(err error, req *Request, vault *secrets.Vault) error {
	if vault == nil {
		vault = secrets.New(req.Secrets).MaskOnly(b.maskOnly.credentials...)
	}
	if message := err.Error(); vault.Mask(message) == message {
		return err // whole, for errors.As
	}
	return vault.MaskError(err)
}

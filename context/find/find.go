// Package find names the files that a task is about, from the task's own words. It
// calls no model, writes no file and runs no program.
//
//	found, err := find.Files(ctx, os.DirFS(dir), "retry uploads that time out", find.Options{})
//	for _, match := range found.Matches {
//		fmt.Println(match.Path, match.Line, match.Name)
//	}
//
// Each call reads the folder afresh. ContextBuilder.Find remembers what it read, so
// use that for more than one query.
//
// It sees the files that package tree would. It follows no link, and opens no
// credentials file and no file that is named as a binary is.
package find

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/ignore"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/text/plain"
	"github.com/situate-dev/situate/internal/walk"
	"github.com/situate-dev/situate/tree"
)

// DefaultLimit is what a limit of 0 stands for.
const DefaultLimit = 10

// Options say what [Files] looks at and returns. The zero value is useful.
type Options struct {
	// Limit is the most matches; 0 means [DefaultLimit].
	Limit int
	// Ignore, Matcher and Enclosing hide files, as in [tree.Options].
	Ignore    string
	Matcher   tree.Matcher
	Enclosing *tree.Enclosing
	// Mask is applied to every string of the result. It may be nil.
	Mask func(string) string
}

// Match is a file that may matter to the task.
type Match struct {
	Path string `json:"path"` // slash path, relative to the folder
	// Line and Name are those of the definition, or the heading, that has most of the
	// query, or the last one up to a line that the query gives. Line is 0 if there is none.
	Line int    `json:"line,omitempty"`
	Name string `json:"name,omitempty"`
}

// Result is the answer to one query.
type Result struct {
	Matches []Match // the likeliest first
	// OnTopic reports whether the query seems to be about these files at all. It is
	// false of a message such as "thanks, go on", whatever that happens to match.
	OnTopic     bool
	Diagnostics []diag.Diagnostic
}

// Files ranks the files of fsys for a query, which may be a few words or a whole bug
// report. The same files and query always give the same result.
//
// It fails only if the limit is negative, the top folder cannot be listed or ctx ends.
// Then it returns at once, and a call of fsys may still be running.
func Files(ctx context.Context, fsys fs.FS, query string, opts Options) (*Result, error) {
	if opts.Limit < 0 {
		return nil, errors.New("the limit on matches is negative")
	}
	return snapshot.Use(ctx, fsys, func(view *snapshot.View) (*Result, error) {
		parsed := parseQuery(query)
		if len(parsed.terms) == 0 && len(parsed.mentions) == 0 {
			return &Result{}, ctx.Err()
		}
		return search(ctx, view, parsed, opts)
	})
}

func search(ctx context.Context, view *snapshot.View, query *parsedQuery, opts Options) (*Result, error) {
	hiding := walk.Options{Patterns: opts.Ignore, Matcher: opts.Matcher, Enclosing: (*ignore.Enclosing)(opts.Enclosing)}
	index, err := indexOf(ctx, view, hiding)
	if err != nil {
		return nil, err
	}
	files, problems, err := index.forQuery(ctx, view, query)
	if err != nil {
		return nil, err
	}
	ranked, err := rank(ctx, query, files)
	if err != nil {
		return nil, err
	}
	best, err := ranked.best(ctx, max(opts.Limit, DefaultLimit))
	if err != nil {
		return nil, err
	}

	mask := opts.Mask
	if mask == nil {
		mask = func(text string) string { return text }
	}
	result := &Result{OnTopic: ranked.isOnTopic(best), Diagnostics: diags.Masked(problems, mask)}
	for _, c := range best[:min(len(best), cmp.Or(opts.Limit, DefaultLimit))] {
		// Decoding also copies, so that a match does not keep a whole summary in memory.
		name := plain.Decode(c.definition)
		result.Matches = append(result.Matches, Match{mask(c.path), c.line, mask(name)})
	}
	return result, ctx.Err()
}

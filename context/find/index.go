package find

import (
	"context"
	"math"
	"slices"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/limit"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// The limits on what is read, whatever the query. They are looked at between batches.
var (
	textLimit = limit.OfBytes(48<<20, "text")
	fileLimit = limit.Of(20_000, "files")
)

// filesForQuery is how many of the files that the limits left out are read for each query.
const filesForQuery = 256

// fileIndex is every file that the search may name.
type fileIndex struct {
	files []indexedFile // in the order of a readingPlan
	// The limits left out files[firstUnread:endOfUnread]. Those after them are never read.
	firstUnread, endOfUnread int
	problems                 []diag.Diagnostic
}

// indexOf returns the folder's index. A snapshot reads only the files that have changed.
func indexOf(ctx context.Context, view *snapshot.View, hiding walk.Options) (*fileIndex, error) {
	walked, err := walk.Levels[*listedFolder](ctx, view, hiding, folderLister{}, math.MaxInt)
	if err != nil {
		return nil, err
	}
	plan, err := planOf(ctx, view, walked)
	if err != nil {
		return nil, err
	}
	type indexKey struct{}
	build := func(ctx context.Context, view *snapshot.View) (*fileIndex, error) {
		return buildIndex(ctx, view, plan)
	}
	return snapshot.LatestCell(view, indexKey{}, plan, nil, build).Get(ctx, view)
}

func buildIndex(ctx context.Context, view *snapshot.View, plan *readingPlan) (*fileIndex, error) {
	if err := readAhead(ctx, view, plan.batches); err != nil {
		return nil, err
	}
	index := &fileIndex{
		files:       make([]indexedFile, len(plan.files)),
		endOfUnread: plan.readable,
		problems:    slices.Clone(plan.problems),
	}
	for place, file := range plan.files {
		index.files[place].listedFile = file
	}
	const bytesPerFile = 24
	view.Weigh(bytesPerFile * len(index.files))

	text, reached := textLimit, fileLimit
	for _, cell := range plan.batches {
		batch, err := cell.Get(ctx, view)
		if err != nil {
			return nil, err
		}
		for _, made := range batch.summaries {
			index.files[index.firstUnread].summary = made
			index.firstUnread++
		}
		index.problems = append(index.problems, batch.problems...)
		if !text.Add(batch.textBytes) {
			reached = text
			break
		}
	}
	if index.firstUnread < index.endOfUnread {
		cause := reached.Over("the least likely files are found by their paths alone")
		index.problems = append(index.problems, diags.Note(diag.Limit, ".", 0, cause))
	}
	return index, nil
}

// readAhead reads batches on all cores, until about where the limit on text is reached.
func readAhead(ctx context.Context, view *snapshot.View, batches []*snapshot.Cell[*readBatch]) error {
	text := textLimit
	return walk.PrepareUntil(ctx, view, batches, func(batch *readBatch) bool { return !text.Add(batch.textBytes) })
}

// forQuery returns the files to rank, and the diagnostics. In a folder past the limits,
// it also reads the files whose paths fit the query best.
func (index *fileIndex) forQuery(
	ctx context.Context, view *snapshot.View, query *parsedQuery,
) ([]indexedFile, []diag.Diagnostic, error) {
	unread := index.files[index.firstUnread:index.endOfUnread]
	if len(unread) == 0 {
		return index.files, diags.Sorted(index.problems), nil
	}
	byPath, err := rank(ctx, query, unread)
	if err != nil {
		return nil, nil, err
	}
	fitting := byPath.leading(filesForQuery, anyCandidate)
	toRead := make([]*listedFile, len(fitting))
	for i, c := range fitting {
		toRead[i] = c.listedFile
	}
	batch, err := readFiles(ctx, view, toRead)
	if err != nil {
		return nil, nil, err
	}
	files := slices.Clone(index.files)
	for i, c := range fitting {
		files[index.firstUnread+c.place].summary = batch.summaries[i]
	}
	return files, diags.Sorted(index.problems, batch.problems), nil
}

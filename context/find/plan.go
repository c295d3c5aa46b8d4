package find

import (
	"context"
	"slices"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/formats"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// readingPlan says which files to read, and in what order. It follows from the
// listings alone, so an edit leaves it as it is and redoes one batch.
type readingPlan struct {
	files    []*listedFile // by kind, and then those nearest to the top first
	readable int           // how many of the first are of kindsToRead
	batches  []*snapshot.Cell[*readBatch]
	problems []diag.Diagnostic
}

// kindsToRead are the kinds of file whose text counts, the likeliest first.
var kindsToRead = []formats.FileKind{
	formats.KindSource, formats.KindManifest, formats.KindDocs, formats.KindOther,
	formats.KindExample, formats.KindTest, formats.KindData,
}

func planOf(ctx context.Context, view *snapshot.View, walked *walk.Walked[*listedFolder]) (*readingPlan, error) {
	type planKey struct{}
	compute := func(_ context.Context, view *snapshot.View) (*readingPlan, error) {
		return newReadingPlan(view, walked), nil
	}
	return snapshot.LatestCell(view, planKey{}, walked, nil, compute).Get(ctx, view)
}

func newReadingPlan(view *snapshot.View, walked *walk.Walked[*listedFolder]) *readingPlan {
	byKind := make([][]*listedFile, len(kindsToRead))
	var neverRead []*listedFile
	for _, folder := range walked.Folders {
		for i := range folder.Value.files {
			file := &folder.Value.files[i]
			if rank := slices.Index(kindsToRead, file.kind); rank >= 0 {
				byKind[rank] = append(byKind[rank], file)
			} else {
				neverRead = append(neverRead, file)
			}
		}
	}
	plan := &readingPlan{files: slices.Concat(append(byKind, neverRead)...), problems: walked.Diagnostics}
	plan.readable = len(plan.files) - len(neverRead)
	const bytesPerFile = 16 // in files, and in its batch
	view.Weigh(bytesPerFile * len(plan.files))

	planned := fileLimit
	for files := range slices.Chunk(plan.files[:plan.readable], snapshot.DigestsInARow) {
		if !planned.Add(len(files)) {
			break
		}
		plan.batches = append(plan.batches, batchCell(view, len(plan.batches), files))
	}
	return plan
}

// batchCell takes the place of an earlier plan's batch of that number. If a later plan has
// fewer batches, this one stays, so it copies its files and holds nothing else of its plan.
func batchCell(view *snapshot.View, number int, files []*listedFile) *snapshot.Cell[*readBatch] {
	type batchKey int
	own := slices.Clone(files)
	read := func(ctx context.Context, view *snapshot.View) (*readBatch, error) {
		return readFiles(ctx, view, own)
	}
	return snapshot.LatestCell(view, batchKey(number), &own, nil, read)
}

// readBatch is what came of reading some files.
type readBatch struct {
	summaries []summary
	textBytes int
	problems  []diag.Diagnostic
}

func readFiles(ctx context.Context, view *snapshot.View, files []*listedFile) (*readBatch, error) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.path
	}
	digests, err := view.Digests(ctx, paths, summarize)
	if err != nil {
		return nil, err
	}
	batch := &readBatch{summaries: make([]summary, len(files))}
	for i, digest := range digests {
		batch.summaries[i] = summary(digest.Data)
		// The summary of random data is larger than the data, and the limit is on memory too.
		batch.textBytes += max(batch.summaries[i].textBytes(), len(digest.Data))
		if digest.Err != nil {
			cause := "it is found by its path alone: " + digest.Err.Error()
			batch.problems = append(batch.problems, diags.Warn(diag.Unreadable, paths[i], 0, cause))
		}
	}
	const bytesPerFile = 16 // the snapshot counts the summaries themselves
	view.Weigh(bytesPerFile * len(files))
	return batch, nil
}

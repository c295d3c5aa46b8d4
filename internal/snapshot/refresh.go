package snapshot

import (
	"context"
	"slices"
	"sync"

	"github.com/situate-dev/situate/internal/parallel"
)

// This file finds the sources that may have changed, which it calls moved.

// poll is the check of one source by its stamp.
type poll struct {
	source   *pathSource
	stamp    Stamp
	doubtful bool
	// identityOnly is for a watched root. Its watch reports what happens in it,
	// but not that its path now leads elsewhere.
	identityOnly bool
}

func (src *pathSource) poll() poll {
	return poll{source: src, stamp: src.stamp, doubtful: src.doubtful}
}

func (p *poll) holds(now Stamp) bool {
	if p.identityOnly {
		return p.stamp.sameFile(now)
	}
	return !p.doubtful && p.stamp == now
}

// runPolls returns the sources that may have changed.
func (s *Snapshot) runPolls(ctx context.Context, polls []poll) (moved []*pathSource, err error) {
	// The root and what lies outside it come first, and need no open folder.
	for ; len(polls) > 0 && polls[0].source.parent == nil; polls = polls[1:] {
		p := &polls[0]
		if p.source.kind.isOutside() && !p.holds(statOutside(p.source.sourceKey)) ||
			p.source.kind == Folder && !p.holds(statPath(s.dir)) {
			moved = append(moved, p.source)
		}
	}
	if len(polls) == 0 {
		return moved, nil
	}
	inside, err := pollInside(ctx, s.dir, polls)
	return append(moved, inside...), err
}

func pollInside(ctx context.Context, dir string, polls []poll) (moved []*pathSource, err error) {
	var mu sync.Mutex
	const batchSize = 256
	err = parallel.EachChunk(ctx, polls, batchSize, func(_ int, batch []poll) error {
		// A descriptor per batch, as threads that share one contend for it.
		folder, err := openForPolls(dir)
		if err != nil {
			return err
		}
		defer folder.close()
		for _, p := range batch {
			if !p.holds(folder.stat(p.source.path)) {
				mu.Lock()
				moved = append(moved, p.source)
				mu.Unlock()
			}
		}
		return nil
	})
	return moved, err
}

// refresh marks the sources that may have changed. If it fails, the next call
// finds them again.
func (s *Snapshot) refresh(ctx context.Context, call *Call) error {
	events, lost := s.watcher.collect(s)
	s.unchecked = append(s.unchecked, events...)
	s.recheckAll = s.recheckAll || lost
	if !s.watching && s.wantsWatches && s.canWatch() {
		if err := s.startWatching(ctx); err != nil {
			return err
		}
	}
	moved, err := s.findMoved(ctx, call)
	if err != nil {
		return err
	}
	if root := s.sources[sourceKey{Folder, "."}]; root != nil && !root.stamp.sameFile(s.origin.stat(".")) {
		moved = append(moved, root)
	}
	if s.recheckAll {
		for _, src := range s.ordered {
			src.edits = nil // some may be missing
		}
	}
	moved = s.takeEvents(s.unchecked, moved)
	s.unchecked, s.recheckAll = nil, false
	s.invalidate(ctx, moved)
	return nil
}

// findMoved returns the sources whose stamps do not prove them unchanged, among
// those that no watch answers for.
func (s *Snapshot) findMoved(ctx context.Context, call *Call) (moved []*pathSource, err error) {
	if s.recheckAll || s.concernsOutside(s.unchecked) {
		s.uncoverOutside()
	}
	if s.recheckAll {
		return s.runPolls(ctx, s.gatherPolls(true))
	}
	moved, isKnown := call.recall(s.quiet.Load())
	if !isKnown {
		moved, err = s.runPolls(ctx, s.usualPolls())
	}
	// The watches below a base that has been replaced follow the old folder.
	isBase := func(src *pathSource) bool { return src.isBase.Load() }
	if slices.ContainsFunc(moved, isBase) && s.uncoverOutside() {
		return s.runPolls(ctx, s.usualPolls())
	}
	return moved, err
}

// invalidate starts a new revision in which the moved sources are stale.
func (s *Snapshot) invalidate(ctx context.Context, moved []*pathSource) {
	var newlyStale []*pathSource
	for _, src := range moved {
		if !src.stale {
			src.stale = true
			newlyStale = append(newlyStale, src)
		}
	}
	moved = newlyStale
	if len(moved) == 0 {
		return
	}
	s.quiet.Store(nil)
	s.revision++
	if slices.ContainsFunc(moved, func(src *pathSource) bool { return src.watch == noWatch }) {
		s.pollsOutdated.Store(true)
	}
	if changed := s.changedMarks(ctx, moved); changed != 0 {
		s.version = Version(s.revision)
		s.markChanges.note(changed, s.revision)
	}
}

// changedMarks reads a few moved sources at once, and returns the marks of those that
// differ. An editor's save by rename leaves its folder's listing as it was, so
// often none does, and every caller keeps its result.
func (s *Snapshot) changedMarks(ctx context.Context, moved []*pathSource) (changed markSet) {
	const few = 16
	if len(moved) > few {
		return allMarks
	}
	slices.SortFunc(moved, func(a, b *pathSource) int { return a.depth() - b.depth() })
	for _, src := range moved {
		generation := src.generation
		revision, err := src.update(ctx, s)
		isOtherFile := src.generation != generation
		if err != nil || isOtherFile && src.kind == Folder { // all that was read below it is in doubt
			return allMarks
		}
		if revision == s.revision || isOtherFile {
			changed |= src.mark
		}
	}
	return changed
}

func (src *pathSource) depth() int {
	if src.parent == nil {
		return 0
	}
	return len(src.path)
}

// gatherPolls lists the checks of the current sources that have no watch, or of
// all of them.
func (s *Snapshot) gatherPolls(all bool) []poll {
	var top, inside []poll
	if all || !s.watching {
		inside = make([]poll, 0, len(s.ordered))
	}
	for _, src := range s.ordered {
		switch watched := src.watch != noWatch && !all; {
		case src.stale || src.covered:
		case src.parent == nil:
			p := src.poll()
			p.identityOnly = watched
			top = append(top, p)
		case !watched:
			inside = append(inside, src.poll())
		}
	}
	return slices.Concat(top, inside)
}

// publishQuietState lets Current answer for the version that a Read has just seen.
func (s *Snapshot) publishQuietState() {
	if !s.watching && s.canWatch() {
		return // the next call is to start the watches
	}
	s.coverOutside()
	quiet := &quietState{s.version, s.usualPolls()}
	s.watcher.ifQuiet(s, func() { s.quiet.Store(quiet) })
}

// usualPolls is the only reader of s.polls, which a Read may leave outdated.
func (s *Snapshot) usualPolls() []poll {
	if s.pollsOutdated.Swap(false) {
		s.polls = s.gatherPolls(false)
	}
	return s.polls
}

func (s *Snapshot) canWatch() bool { return s.watcher != nil && !s.closed.Load() }

// startWatching watches what has been read. Changes since then are left for the
// stamps to show.
func (s *Snapshot) startWatching(ctx context.Context) error {
	s.recheckAll = true
	s.pollsOutdated.Store(true)
	for _, src := range s.ordered {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !src.stale && src.watch == noWatch && src.content.err == nil {
			s.rewatch(src, src.stamp)
		}
	}
	s.watching = true
	return nil
}

// rewatch watches the file now at src's path, and reports whether that is not
// the one it watched before. Only a watched folder can report that an entry was
// replaced, so nothing below an unwatched one is watched.
func (s *Snapshot) rewatch(src *pathSource, now Stamp) (other bool) {
	before := src.watch
	if src.kind.isOutside() || src.parent != nil && src.parent.watch == noWatch || !s.disk.isLocal(src.path, now) {
		s.unwatch(src)
	} else {
		s.watcher.add(s, src)
	}
	if src.watch == before {
		return false
	}
	s.pollsOutdated.Store(true)
	return true
}

func (s *Snapshot) unwatch(src *pathSource) {
	if src.watch != noWatch {
		s.watcher.remove(src)
		src.generation++
	}
}

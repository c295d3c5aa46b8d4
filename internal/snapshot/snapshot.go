// Package snapshot caches what was read from one folder and the results
// computed from it, and redoes only the results that a change reaches.
//
// A source is one folder listing, file or link. A [Cell] is a result, with the
// sources and cells that it looked at through its [View]. A source is known to
// be current by an inotify watch where a [Watcher] gives one, and by its stat
// stamp otherwise.
package snapshot

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// Snapshot is the cache of one folder on disk. It is safe for concurrent use,
// and holds no descriptor between calls.
type Snapshot struct {
	dir     string
	watcher *Watcher
	// readLock admits one Read at a time. Unlike a mutex, a wait for it can end.
	readLock chan struct{}
	// quiet is nil while a change is known but not yet taken in.
	quiet  atomic.Pointer[quietState]
	closed atomic.Bool
	inbox  inbox // guarded by the watcher

	// Owned by the running Read.
	origin origin
	disk   *diskOrigin
	// resolved is dir after links.
	resolved string
	// revision rises whenever a source must be read again. version is the last
	// revision in which one may have changed.
	revision    uint64
	version     Version
	markChanges markChanges
	polls       []poll
	watching    bool
	// wantsWatches is false at first, since watches cost more than one Read gains from them.
	wantsWatches bool
	largestRead  int64 // the most bytes that one Read has added
	unchecked    []watchEvent
	recheckAll   bool
	outside      outsideWatches

	// Shared by the goroutines of the running Read.
	pollsOutdated atomic.Bool
	bytes         atomic.Int64 // see Size
	mu            sync.Mutex
	sources       map[sourceKey]*pathSource
	ordered       []*pathSource // parents first
	memos         map[any]any
	digest        Digest // set by the first call of View.Digests
}

// Version identifies the content of a snapshot.
type Version uint64

// quietState is a snapshot with no known change waiting. It is all that Current
// needs, so that Current takes no lock.
type quietState struct {
	version Version
	polls   []poll
}

// New returns an empty snapshot of dir, an absolute path. With a nil watcher,
// every source is checked by its stamp.
func New(dir string, watcher *Watcher) *Snapshot {
	s := &Snapshot{dir: dir, watcher: watcher, readLock: make(chan struct{}, 1)}
	s.forget()
	return s
}

// NewWatched is [New] for a folder that is sure to be read again. It sets the watches
// in the first Read, so that the second is as quick as the rest.
func NewWatched(dir string, watcher *Watcher) *Snapshot {
	s := New(dir, watcher)
	s.wantsWatches = true
	return s
}

// forget drops everything that was read.
func (s *Snapshot) forget() {
	for _, src := range s.ordered {
		s.unwatch(src)
	}
	s.forgetOutside()
	s.quiet.Store(nil)
	s.sources, s.memos = map[sourceKey]*pathSource{}, map[any]any{}
	s.ordered, s.polls, s.unchecked = nil, nil, nil
	s.bytes.Store(0)
	s.revision++
	s.version = Version(s.revision)
	s.markChanges.note(allMarks, s.revision)
}

// Read is [Call.Read] for a call that does nothing else.
func (s *Snapshot) Read(ctx context.Context, use func(*View) error) (Version, error) {
	return new(Call).Read(ctx, s, use)
}

// Read takes in every change made to s before the call began, and calls use with a
// view, which is valid until use returns. It returns the version that use saw.
func (c *Call) Read(ctx context.Context, s *Snapshot, use func(*View) error) (Version, error) {
	select {
	case s.readLock <- struct{}{}:
		defer s.endRead()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	opened, err := openDisk(s.dir)
	if err != nil {
		s.forget()
		return 0, err
	}
	defer opened.close()
	s.origin, s.disk = opened, opened

	// A folder that has moved has other surroundings, and other absolute links.
	resolved := resolve(s.dir)
	if s.mostlyUnused() || s.resolved != "" && s.resolved != resolved {
		s.forget()
	}
	s.resolved = resolved
	if err := s.refresh(ctx, c); err != nil {
		s.quiet.Store(nil)
		return 0, err
	}
	before := s.Size()
	err = use(&View{snapshot: s})
	s.largestRead = max(s.largestRead, s.Size()-before)
	s.wantsWatches = true
	s.publishQuietState()
	c.remember(s.quiet.Load(), nil)
	return s.version, err
}

// endRead ends a Read, and finishes a Close that came during it.
func (s *Snapshot) endRead() {
	<-s.readLock
	if s.closed.Load() {
		s.Close()
	}
}

// Close gives up the watches and what was read, or leaves that to a running
// Read. A later Read still works, and keeps nothing.
func (s *Snapshot) Close() {
	s.closed.Store(true)
	select {
	case s.readLock <- struct{}{}:
		s.forget()
		s.watching = false
		<-s.readLock
	default:
	}
}

// resolve returns an operating-system path after links, or as it is if that fails.
func resolve(osPath string) string {
	if resolved, err := filepath.EvalSymlinks(osPath); err == nil {
		return resolved
	}
	return osPath
}

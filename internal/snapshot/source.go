package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// More kinds, which only a sourceKey has.
const (
	outside         = Other + 1 + iota // marks a source whose path is the operating system's
	outsideDotNames                    // like outside, and asks for a folder's names that begin with a dot
	outsideFollowed                    // like outside, and asks for the listing or bytes behind a link too
	unread                             // marks a file of which only the stamp is wanted
	digested                           // marks a file of which only a Digest is kept
)

type sourceKey struct {
	kind Kind
	path string
}

// pathContent is what one read gave. It never changes once a view has seen it.
type pathContent struct {
	listing Listing
	data    string
	stamp   *Stamp // unread sources only; a pointer, since the others are many
	err     error

	// Outside sources only.
	kind     Kind
	owner    uint32
	resolved string // the path after links of a file that was followed
}

func (c *pathContent) stampOrNone() Stamp {
	if c.stamp == nil {
		return Stamp{}
	}
	return *c.stamp
}

func (c *pathContent) equal(other *pathContent) bool {
	return c.data == other.data && c.kind == other.kind && c.stampOrNone() == other.stampOrNone() &&
		c.owner == other.owner && c.resolved == other.resolved &&
		slices.Equal(c.listing.parts, other.listing.parts) && fmt.Sprint(c.err) == fmt.Sprint(other.err)
}

// pathSource is a source: one folder, file or link that was read.
type pathSource struct {
	sourceKey
	parent *pathSource
	mark   markSet

	mu      sync.Mutex
	content *pathContent
	stamp   Stamp
	// stale sources are read when next asked for, and not checked until then.
	stale bool
	// doubtful means that an equal stamp would not prove equal content.
	doubtful bool
	watch    watchID
	// See outsideWatches.
	covered bool
	isBase  atomic.Bool
	// edits are all that happened to a stale folder, if that is known.
	edits []watchEvent
	// generation counts the times that the path became another folder. A watch
	// below it then follows the old one, so the children are read again.
	generation, parentGeneration uint32
	checked, changed             uint64
}

func (s *Snapshot) source(key sourceKey) *pathSource {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sourceLocked(key)
}

func (s *Snapshot) sourceLocked(key sourceKey) *pathSource {
	if known, ok := s.sources[key]; ok {
		return known
	}
	src := &pathSource{sourceKey: key, stale: true}
	if !key.kind.isOutside() && key.path != "." {
		dir, _ := Split(key.path)
		src.parent = s.sourceLocked(sourceKey{Folder, dir})
	}
	src.mark = 1 << (len(s.ordered) % len(s.markChanges))
	s.sources[key] = src
	s.bytes.Add(int64(sourceBytes + len(key.path)))
	s.ordered = append(s.ordered, src)
	return src
}

func (src *pathSource) marks() markSet { return src.mark }

func (src *pathSource) update(ctx context.Context, s *Snapshot) (uint64, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.checked == s.revision {
		return src.changed, nil
	}
	if parent := src.parent; parent != nil {
		if _, err := parent.update(ctx, s); err != nil {
			return 0, err
		}
		if parent.generation != src.parentGeneration {
			src.stale, src.edits, src.parentGeneration = true, nil, parent.generation
		}
	}
	if src.stale {
		if err := src.load(ctx, s); err != nil {
			return 0, err
		}
	}
	src.checked = s.revision
	return src.changed, nil
}

// load fails only when ctx ends. Any other error is content.
func (src *pathSource) load(ctx context.Context, s *Snapshot) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The watch comes first, so that no change falls between it and the read.
	if src.kind.isOutside() {
		s.outside.pending.Store(true)
	} else if s.watching {
		if otherFile := s.rewatch(src, s.origin.stat(src.path)); otherFile {
			src.generation++
			src.edits = nil
		}
	}
	now, mayBeEdited := time.Now(), src.edits != nil
	fresh, stamp := s.read(ctx, src)
	if err := ctx.Err(); err != nil {
		return err
	}
	if !stamp.sameFile(src.stamp) {
		src.generation++
	}
	src.stale, src.edits, src.stamp = false, nil, stamp
	src.doubtful = stamp.tooRecent(now) || transient(fresh.err) || mayBeEdited
	if src.watch != noWatch && fresh.err != nil {
		s.unwatch(src)
	}
	if src.watch == noWatch || src.parent == nil {
		s.pollsOutdated.Store(true)
	}
	s.bytes.Add(fresh.size() - src.content.size())
	if src.content == nil || !src.content.equal(fresh) {
		src.content, src.changed = fresh, s.revision
	}
	return nil
}

func (s *Snapshot) read(ctx context.Context, src *pathSource) (*pathContent, Stamp) {
	if src.edits != nil {
		if listing, ok := s.edited(src); ok {
			return &pathContent{listing: listing}, src.stamp
		}
	}
	var (
		key   = src.sourceKey
		fresh = new(pathContent)
		stamp Stamp
		err   error
	)
	switch key.kind {
	case Folder:
		fresh.listing, stamp, err = s.origin.list(ctx, key.path)
	case Regular:
		fresh.data, stamp, err = s.origin.readFile(key.path)
	case digested:
		fresh.data, stamp, err = s.readDigest(key.path)
	case unread:
		stamp = s.origin.stat(key.path)
		fresh.stamp = new(stamp)
	case Link:
		stamp = s.origin.stat(key.path)
		fresh.data, err = s.origin.readLink(key.path)
	default:
		return readOutside(ctx, key)
	}
	if err != nil {
		return &pathContent{err: withoutPath(err)}, s.origin.stat(key.path)
	}
	return fresh, stamp
}

// transient reports whether err may pass with no change to the file, as when
// the process has run out of descriptors.
func transient(err error) bool {
	if err == nil {
		return false
	}
	for _, lasting := range []error{fs.ErrNotExist, fs.ErrPermission, ErrTooLarge, ErrTooMany, ErrNotRegular} {
		if errors.Is(err, lasting) {
			return false
		}
	}
	return true
}

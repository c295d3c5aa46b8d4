package snapshot

import (
	"context"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/situate-dev/situate/internal/parallel"
)

// View reads a snapshot and records what was looked at. Paths are clean slash
// paths that pass through no link. A View is not safe for concurrent use.
//
// It is an fs.FS, which is how the builder hands its cache to a public reader.
type View struct {
	snapshot    *Snapshot
	deps        []dependency
	fileBytes   int          // see Work
	resultBytes atomic.Int64 // see Weigh
}

// Use is how a public reader gets at its fs.FS. It calls read with a view.
//
// If fsys is a View, read gets that view and shares its cache, and Use waits for
// read, since the view is valid only while its owner waits. Otherwise read gets
// a view of a new snapshot, and Use returns as soon as ctx ends, leaving read to
// finish alone. So read must not use memory that the caller may change afterwards.
func Use[T any](ctx context.Context, fsys fs.FS, read func(*View) (T, error)) (T, error) {
	if view, ok := fsys.(*View); ok {
		return read(view)
	}
	return parallel.Aside(ctx, func() (T, error) { return read(NewView(fsys)) })
}

// NewView returns a view of a new snapshot of fsys, which reads each file once
// and notices no change. It is for the owner of fsys; a reader calls [Use].
func NewView(fsys fs.FS) *View {
	s := &Snapshot{origin: fsOrigin{fsys}}
	s.forget()
	return &View{snapshot: s}
}

func (v *View) look(ctx context.Context, kind Kind, name string) (*pathContent, error) {
	src := v.snapshot.source(sourceKey{kind, name})
	v.deps = append(v.deps, src)
	if _, err := src.update(ctx, v.snapshot); err != nil {
		return &pathContent{}, err
	}
	return src.content, src.content.err
}

// List returns the names in a folder.
func (v *View) List(ctx context.Context, dir string) (*Listing, error) {
	found, err := v.look(ctx, Folder, dir)
	return &found.listing, err
}

// ReadFile returns the bytes of a regular file of at most [MaxFileSize].
func (v *View) ReadFile(ctx context.Context, name string) (string, error) {
	found, err := v.look(ctx, Regular, name)
	v.fileBytes += len(found.data)
	return found.data, err
}

// Work measures what has been asked of v, in bytes of files, with a few more for each
// question. It does not depend on what was cached, so a limit on it is repeatable.
func (v *View) Work() int {
	const questionBytes = 16
	return v.fileBytes + questionBytes*len(v.deps)
}

// Stamp returns the stamp of a file on disk, which it neither reads nor keeps.
func (v *View) Stamp(ctx context.Context, name string) Stamp {
	found, _ := v.look(ctx, unread, name)
	return found.stampOrNone()
}

// ReadLink returns a link's target, with slashes. An absolute target inside a
// folder on disk is made relative.
func (v *View) ReadLink(ctx context.Context, name string) (string, error) {
	found, err := v.look(ctx, Link, name)
	return found.data, err
}

// Resolve returns dir, the folder's own path, after links.
func (v *View) Resolve(ctx context.Context, dir string) string {
	resolved := v.snapshot.resolved
	if resolved == "" { // not a snapshot of the disk
		return resolve(dir)
	}
	if resolved != dir {
		v.Outside(ctx, resolved) // so that moving it causes a Read
	}
	return resolved
}

// Kind returns the kind of name. Unlike a caller of List, its caller does not
// depend on the other entries of the folder.
func (v *View) Kind(ctx context.Context, name string) (Kind, error) {
	dir, base := Split(name)
	entries, err := v.Spellings(ctx, dir, base)
	for _, entry := range entries {
		if entry.Name == base {
			return entry.Kind, nil
		}
	}
	return Absent, err
}

// Entry is one name in a folder.
type Entry struct {
	Name string
	Kind Kind
}

// Spellings returns the entries of dir that equal name in any letter case,
// sorted. Its caller does not depend on the other entries.
func (v *View) Spellings(ctx context.Context, dir, name string) ([]Entry, error) {
	type spellingsKey struct{ dir, name string }
	type spellings struct {
		entries []Entry
		err     error
	}
	find := func(ctx context.Context, v *View) (spellings, error) {
		listing, err := v.List(ctx, dir)
		var entries []Entry
		for other, kind := range v.candidates(dir, listing, name) {
			if len(other) == len(name) && strings.EqualFold(other, name) {
				entries = append(entries, Entry{strings.Clone(other), kind})
			}
		}
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		return spellings{entries, err}, nil
	}
	found, err := NewCell(v, spellingsKey{dir, name}, DeepEqual, find).Get(ctx, v)
	if err != nil {
		return nil, err
	}
	return found.entries, found.err
}

// candidates yields the entries that could be a spelling of name. Without an
// index, reading every file of a folder would be slow. A part has a few thousand
// names at most, so a list of their hashes will do, and is quick to make again.
func (v *View) candidates(dir string, listing *Listing, name string) iter.Seq2[string, Kind] {
	const scanned = 128 // entries that are quicker to scan than to index
	part := listing.partFor(name)
	if listing.count <= scanned*len(listing.parts) {
		return part.All()
	}
	type nameIndexKey struct {
		dir  string
		part uint32
	}
	which := partIndex(name) % uint32(len(listing.parts))
	type hashedEntry struct {
		name string
		hash uint32
		kind Kind
	}
	index, _ := Derive(v, nameIndexKey{dir, which}, *part, func(part Part) ([]hashedEntry, error) {
		entries := make([]hashedEntry, 0, listing.count/len(listing.parts))
		for name, kind := range part.All() {
			entries = append(entries, hashedEntry{name, caselessHash(name), kind})
		}
		return entries, nil
	})
	wanted := caselessHash(name)
	return func(yield func(string, Kind) bool) {
		for i := range index {
			if index[i].hash == wanted && !yield(index[i].name, index[i].kind) {
				return
			}
		}
	}
}

// Split returns the folder ("." at the top) and last element of a clean path.
func Split(name string) (dir, base string) {
	dir, base = path.Split(name)
	if dir == "" {
		return ".", base
	}
	return dir[:len(dir)-1], base
}

// Join undoes [Split].
func Join(dir, base string) string {
	if dir == "." {
		return base
	}
	return dir + "/" + base
}

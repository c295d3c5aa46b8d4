package snapshot

import (
	"io/fs"
	"iter"
	"strings"
)

// Kind is what a name in a folder is, without following links.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	Regular
	Folder
	Link
	Other // a FIFO, socket or device
)

var presentKinds = [...]Kind{Regular, Folder, Link, Other}

func kindOfMode(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode.IsDir():
		return Folder
	}
	return Other
}

// Listing is the names in one folder, in no particular order.
type Listing struct {
	// One string per kind, such as "/a/b/". That costs a byte a name, holds no
	// pointers, and is searched at the speed of strings.Index.
	packed [Other + 1]string
	count  int
}

// Len returns the number of entries.
func (l *Listing) Len() int { return l.count }

// Kind returns the kind of the entry with exactly this name.
func (l *Listing) Kind(name string) Kind {
	for _, kind := range presentKinds {
		// The search is for the bare name, since it is slow on a frequent first byte.
		for rest := l.packed[kind]; name != ""; {
			at := strings.Index(rest, name)
			if at < 0 {
				break
			}
			if at > 0 && rest[at-1] == '/' && rest[at+len(name)] == '/' {
				return kind
			}
			rest = rest[at+1:]
		}
	}
	return Absent
}

// All yields every entry.
func (l *Listing) All() iter.Seq2[string, Kind] {
	return func(yield func(string, Kind) bool) {
		for _, kind := range presentKinds {
			for rest := l.packed[kind]; len(rest) > 1; {
				end := 1 + strings.IndexByte(rest[1:], '/')
				if !yield(rest[1:end], kind) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}

// listingBuilder packs names. It can be used again after finish.
type listingBuilder struct {
	packed [Other + 1][]byte
	count  int
}

func (b *listingBuilder) add(kind Kind, name []byte) {
	b.packed[kind] = append(append(b.packed[kind], '/'), name...)
	b.count++
}

func (b *listingBuilder) addEntries(entries []fs.DirEntry) {
	for _, entry := range entries {
		b.add(kindOfMode(entry.Type()), []byte(entry.Name()))
	}
}

func (b *listingBuilder) finish() (Listing, error) {
	defer b.reset()
	if b.count > MaxEntries {
		return Listing{}, ErrTooMany
	}
	listing := Listing{count: b.count}
	for kind, names := range b.packed {
		if len(names) > 0 {
			listing.packed[kind] = string(append(names, '/'))
		}
	}
	return listing, nil
}

func (b *listingBuilder) reset() {
	b.count = 0
	for kind := range b.packed {
		b.packed[kind] = b.packed[kind][:0]
	}
}

package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/situate-dev/situate/internal/parallel"
)

// MaxDigested is how much of a file a [Digest] is given.
const MaxDigested = 512 << 10

// DigestsInARow is how many files one goroutine of [View.Digests] takes at once.
// Neighbours share most of their words, which a [Digest] may gain by.
const DigestsInARow = 32

// Digest makes something smaller of the first bytes of a file. It must not keep head.
type Digest func(name string, head []byte) string

// Digested is what a Digest made of one file, or why that could not be read.
type Digested struct {
	Data string
	Err  error
}

// Digests reads regular files, several at a time, and keeps only their digests. Every
// call on one snapshot must pass the same function. It fails only when ctx ends.
func (v *View) Digests(ctx context.Context, names []string, digest Digest) ([]Digested, error) {
	s := v.snapshot
	sources := make([]*pathSource, len(names))
	s.mu.Lock()
	if s.digest == nil {
		s.digest = digest
	}
	for i, name := range names {
		sources[i] = s.sourceLocked(sourceKey{digested, name})
		v.deps = append(v.deps, sources[i])
	}
	s.mu.Unlock()

	results := make([]Digested, len(names))
	err := parallel.EachChunk(ctx, sources, DigestsInARow, func(start int, row []*pathSource) error {
		for i, src := range row {
			if _, err := src.update(ctx, s); err != nil {
				return err
			}
			results[start+i] = Digested{src.content.data, src.content.err}
		}
		return nil
	})
	return results, err
}

var headBuffers = sync.Pool{New: func() any { return new([MaxDigested]byte) }}

func (s *Snapshot) readDigest(name string) (string, Stamp, error) {
	buffer := headBuffers.Get().(*[MaxDigested]byte)
	defer headBuffers.Put(buffer)
	n, stamp, err := s.origin.readHead(name, buffer[:])
	if err != nil {
		return "", stamp, err
	}
	return s.digest(name, buffer[:n]), stamp, nil
}

func (o fsOrigin) readHead(name string, head []byte) (int, Stamp, error) {
	file, err := o.fsys.Open(name)
	if err != nil {
		return 0, Stamp{}, err
	}
	return readOpenedHead(file, head)
}

func (d rootDisk) readHead(name string, head []byte) (int, Stamp, error) {
	file, err := d.root.OpenFile(name, readFlags, 0)
	if err != nil {
		return 0, Stamp{}, err
	}
	return readOpenedHead(file, head)
}

// readOpenedHead fills head as far as the file goes, and closes the file.
func readOpenedHead(file fs.File, head []byte) (int, Stamp, error) {
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return 0, Stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return 0, Stamp{}, ErrNotRegular
	}
	n, err := io.ReadFull(file, head)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, stampOf(info), err
}

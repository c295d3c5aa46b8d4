package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/foldertest"
)

type files = foldertest.Files

// probe reads one file through a cell, and counts how often that was computed.
type probe struct {
	*Snapshot
	t        *testing.T
	name     string
	computed int
	version  Version
}

func newProbe(t *testing.T, dir, name string, watcher *Watcher) *probe {
	t.Cleanup(func() { require.NoError(t, watcher.Close()) })
	return &probe{Snapshot: New(dir, watcher), t: t, name: name}
}

func (p *probe) text() (text string) {
	p.t.Helper()
	var err error
	p.version, err = p.Read(p.t.Context(), func(v *View) (err error) {
		text, err = NewCell(v, "probe", DeepEqual, func(ctx context.Context, v *View) (string, error) {
			p.computed++
			if kind, _ := v.Kind(ctx, p.name); kind != Regular {
				return "none", nil
			}
			return v.ReadFile(ctx, p.name)
		}).Get(p.t.Context(), v)
		return err
	})
	require.NoError(p.t, err)
	return text
}

func (p *probe) current() bool { return new(Call).Current(p.t.Context(), p.Snapshot, p.version) }

// waitUntilCurrent reads until the stamps are old enough to prove something.
func (p *probe) waitUntilCurrent() {
	p.t.Helper()
	require.Eventually(p.t, func() bool { p.text(); return p.current() }, 10*time.Second, 10*time.Millisecond)
}

func inBothModes(t *testing.T, test func(t *testing.T, watcher *Watcher)) {
	t.Run("stamps", func(t *testing.T) { test(t, nil) })
	t.Run("watches", func(t *testing.T) { test(t, NewWatcher(0)) })
}

func TestOnlyWhatAChangeReachesIsRedone(t *testing.T) {
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		dir := files{"a/rule": "one", "a/source": ""}.Dir(t)
		p := newProbe(t, dir, "a/rule", watcher)
		p.waitUntilCurrent()

		files{"a/source": "edited"}.Write(t, dir)
		assert.True(t, p.current(), "nothing looked at the source file")
		files{"a/new": ""}.Write(t, dir)
		assert.Equal(t, "one", p.text())
		files{"a/rule": "one"}.Write(t, dir)
		assert.Equal(t, "one", p.text())
		assert.Equal(t, 1, p.computed)

		files{"a/rule": "two"}.Write(t, dir)
		assert.False(t, p.current())
		assert.Equal(t, "two", p.text())
		assert.Equal(t, 2, p.computed)
	})
}

func TestAWatchedSnapshotIsWatchedFromItsFirstRead(t *testing.T) {
	watcher := NewWatcher(0)
	if watcher == nil {
		t.Skip("this system has no watches")
	}
	dir := files{"a/rule": "one"}.Dir(t)
	p := newProbe(t, dir, "a/rule", watcher)
	p.Snapshot = NewWatched(dir, watcher)
	assert.Equal(t, "one", p.text())
	assert.True(t, p.current())
	files{"a/rule": "two"}.Write(t, dir)
	assert.Equal(t, "two", p.text())
}

func TestACancelledResultIsNotKept(t *testing.T) {
	s := New(t.TempDir(), nil)
	ctx, cancel := context.WithCancel(t.Context())
	get := func(ctx context.Context) (text string, err error) {
		_, err = s.Read(ctx, func(v *View) error {
			text, err = NewCell(v, "key", DeepEqual, func(ctx context.Context, _ *View) (string, error) {
				if cancel(); ctx.Err() != nil {
					return "partial", nil
				}
				return "whole", nil
			}).Get(ctx, v)
			return err
		})
		return text, err
	}
	_, err := get(ctx)
	require.ErrorIs(t, err, context.Canceled)
	text, err := get(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "whole", text)
}

func TestAReadThatCloseInterruptsIsFresh(t *testing.T) {
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		for earlierReads := range 4 {
			dir := files{"rule": "one"}.Dir(t)
			p := newProbe(t, dir, "rule", watcher)
			for range earlierReads {
				p.text()
			}
			files{"rule": "two"}.Write(t, dir)
			p.closed.Store(true) // all that Close does once a Read has begun
			assert.Equal(t, "two", p.text(), "after %d reads", earlierReads)
		}
	})
}

func TestWhatWasReadBeforeAPanicIsChecked(t *testing.T) {
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		dir := files{"other": "", "rule": "one"}.Dir(t)
		p := newProbe(t, dir, "other", watcher)
		p.waitUntilCurrent()
		require.Panics(t, func() {
			_, _ = p.Read(t.Context(), func(v *View) error {
				text, _ := v.ReadFile(t.Context(), "rule")
				panic(text)
			})
		})
		files{"rule": "two"}.Write(t, dir)
		_, err := p.Read(t.Context(), func(v *View) error {
			text, err := v.ReadFile(t.Context(), "rule")
			assert.Equal(t, "two", text)
			return err
		})
		require.NoError(t, err)
	})
}

func TestUnusedResultsDoNotPileUp(t *testing.T) {
	s := New(t.TempDir(), nil)
	for turn := range 1000 {
		_, err := s.Read(t.Context(), func(v *View) error {
			for i := range 100 {
				if _, err := v.Kind(t.Context(), fmt.Sprint(turn, "-", i)); err != nil {
					return err
				}
			}
			return nil
		})
		require.NoError(t, err)
		require.Less(t, len(s.memos), 21_000)
	}
}

func TestPathLongerThanTheSystemAllows(t *testing.T) {
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		dir := t.TempDir()
		root, err := os.OpenRoot(dir)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, root.Close()) })
		deep := strings.Repeat(strings.Repeat("d", 100)+"/", 50)
		require.NoError(t, root.MkdirAll(deep, 0o755))
		p := newProbe(t, dir, deep+"rule", watcher)
		for i := range 3 {
			require.NoError(t, root.WriteFile(p.name, []byte(strconv.Itoa(i)), 0o644))
			assert.False(t, p.current())
			assert.Equal(t, strconv.Itoa(i), p.text())
			p.waitUntilCurrent()
		}
	})
}

func TestPermissionsThatComeAndGo(t *testing.T) {
	foldertest.SkipIfRoot(t)
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		dir := files{"a/b/rule": "one"}.Dir(t)
		p := newProbe(t, dir, "a/b/rule", watcher)
		for _, step := range []struct {
			mode os.FileMode
			want string
		}{{0o755, "one"}, {0o644, "none"}, {0, "none"}, {0o755, "one"}} {
			require.NoError(t, os.Chmod(filepath.Join(dir, "a"), step.mode))
			assert.Equal(t, step.want, p.text(), step.mode)
			p.waitUntilCurrent()
		}
	})
}

func TestARecentStampProvesNothing(t *testing.T) {
	now := time.Unix(1000, 500_000_000)
	at := func(age time.Duration) Stamp { return Stamp{kind: Regular, changed: now.Add(-age).UnixNano()} }
	assert.True(t, at(10*time.Millisecond).tooRecent(now))
	assert.True(t, at(-time.Hour).tooRecent(now), "from a clock that is ahead")
	assert.True(t, at(1500*time.Millisecond).tooRecent(now), "whole seconds may be FAT's")
	assert.False(t, at(time.Second).tooRecent(now))
	assert.True(t, Stamp{kind: Regular, modified: 1}.tooRecent(now), "an mtime alone can be put back")
}

func TestAFileJustWrittenIsReadAgain(t *testing.T) {
	dir := files{"rule": ""}.Dir(t)
	p := newProbe(t, dir, "rule", nil)
	p.waitUntilCurrent()
	for quick := false; !quick; {
		start := time.Now()
		files{"rule": "text"}.Write(t, dir)
		p.text()
		quick = time.Since(start) < FineTick/2
	}
	assert.False(t, p.current())
}

func TestListingFindsExactNames(t *testing.T) {
	listing, err := NewView(files{"ab": "", "b.c": "", "abc/": "", "c": "-> ab"}.FS()).List(t.Context(), ".")
	require.NoError(t, err)
	for name, want := range map[string]Kind{
		"ab": Regular, "abc": Folder, "c": Link, "a": Absent, "b": Absent, "": Absent,
	} {
		assert.Equal(t, want, listing.Kind(name), name)
	}
}

// There are more sources than marks, and the cells' sources change as they go.
func TestNestedCellsSeeEachChange(t *testing.T) {
	inBothModes(t, func(t *testing.T, watcher *Watcher) {
		const count = 70
		all := files{}
		for i := range count {
			all[fmt.Sprint(i, "/pointer")], all[fmt.Sprint(i, "/a")], all[fmt.Sprint(i, "/b")] = "a", "old", "old"
		}
		dir := all.Dir(t)
		p := newProbe(t, dir, "", watcher)
		read := func(i int) (text string) {
			inner := func(ctx context.Context, v *View) (string, error) {
				target, _ := v.ReadFile(ctx, fmt.Sprint(i, "/pointer"))
				return v.ReadFile(ctx, fmt.Sprint(i, "/", target))
			}
			outer := func(ctx context.Context, v *View) (string, error) {
				return NewCell(v, i, DeepEqual, inner).Get(ctx, v)
			}
			_, err := p.Read(t.Context(), func(v *View) (err error) {
				text, err = NewCell(v, strconv.Itoa(i), DeepEqual, outer).Get(t.Context(), v)
				return err
			})
			require.NoError(t, err)
			return text
		}
		for i := range count {
			read(i)
		}
		time.Sleep(FineTick)
		for i := range count - 1 {
			files{fmt.Sprint(i, "/pointer"): "b"}.Write(t, dir)
			require.Equal(t, "old", read(i), "an equal value from another source")
			files{fmt.Sprint(i, "/b"): "new"}.Write(t, dir)
			require.Equal(t, "old", read(count-1), "another cell takes the change in")
			require.Equal(t, "new", read(i))
		}
	})
}

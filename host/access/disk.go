package access

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	maxLinks      = 40 // as Linux
	maxPathLength = 4096
	// maxAbsent is the most bytes in the paths, step by step, of what does not exist.
	maxAbsent = 64 << 20

	onWindows = runtime.GOOS == "windows"
	// foldsCase matters only for names that do not exist: the rest are compared as files.
	foldsCase = onWindows || runtime.GOOS == "darwin"
)

var (
	errRelative = errors.New("it is not an absolute path")
	errLinkLoop = errors.New("it leads through too many links")
	errBadName  = errors.New("it is too long, or holds a NUL byte")
	errDiskFull = errors.New("the command is too complex to check")
)

// disk is the file system as one call sees it. Each entry is looked at once, and
// a command's earlier steps can add the folders and links that they would make.
type disk struct {
	roots  map[string]*node
	absent int
}

func (d *disk) isFull() bool { return d.absent > maxAbsent }

// node is a place whose path leads through no link, though it may be one itself.
type node struct {
	parent     *node
	name, path string
	info       fs.FileInfo // nil if nothing is there
	link       string      // where it points, if it is a link
	planned    bool        // an earlier step of the command makes it a folder
	children   map[string]*node
}

// target is where a path leads.
type target struct {
	*node
	hops  []hop // the links followed on the way
	slash bool  // the path ended in a slash, so it can only be a folder
}

// hop is a link, and the steps that were left when it was met.
type hop struct {
	link *node
	rest string
}

func newDisk() *disk { return &disk{roots: map[string]*node{}} }

func (d *disk) root(volume string) *node {
	if d.roots[volume] == nil {
		n := &node{path: volume + string(filepath.Separator)}
		n.info, _ = os.Stat(n.path)
		d.roots[volume] = n
	}
	return d.roots[volume]
}

// resolve walks name from the folder from, step by step. The last step is not
// followed unless follow is set or a slash comes after it. The walk goes on below
// what does not exist, as mkdir -p would.
func (d *disk) resolve(from *node, name string, follow bool) (target, error) {
	if len(name) > maxPathLength || strings.Contains(name, "\x00") {
		return target{}, errBadName
	}
	t := target{node: from, slash: name != "" && os.IsPathSeparator(name[len(name)-1])}
	follow = follow || t.slash
	rest := d.enter(&t, name)
	if t.node == nil {
		return target{}, errRelative
	}
	for rest != "" {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		switch step {
		case "", ".":
		case "..":
			t.node = t.up()
		default:
			if t.info == nil && t.children[step] == nil {
				if d.absent += len(t.path); d.isFull() {
					return target{}, errDiskFull
				}
			}
			next := t.child(step)
			if next.link == "" || rest == "" && !follow {
				t.node = next
				break
			}
			if len(t.hops) == maxLinks {
				return target{}, errLinkLoop
			}
			t.hops = append(t.hops, hop{next, rest})
			rest = d.enter(&t, next.link) + "/" + rest
		}
	}
	return t, nil
}

// enter moves t to the root that name starts at, if any, and returns name's steps.
func (d *disk) enter(t *target, name string) string {
	if onWindows {
		name = filepath.Clean(name) // Windows takes ".." by the letter, before any link
	}
	volume := filepath.VolumeName(name)
	steps := filepath.ToSlash(name[len(volume):])
	switch {
	case volume != "":
		t.node = d.root(volume)
	case strings.HasPrefix(steps, "/") && t.node != nil:
		t.node = d.root(filepath.VolumeName(t.path))
	case filepath.IsAbs(name):
		t.node = d.root("")
	}
	return steps
}

// folder returns where an absolute path leads, or nil.
func (d *disk) folder(path string) *node {
	t, _ := d.resolve(nil, path, true)
	return t.node
}

// unlinked is folder for a path that was stored with its links resolved. If it
// has a link now, it is no longer the folder that the user chose.
func (d *disk) unlinked(path string) *node {
	if t, _ := d.resolve(nil, path, true); len(t.hops) == 0 {
		return t.node
	}
	return nil
}

func (n *node) child(name string) *node {
	if onWindows {
		name = windowsName(name)
	}
	if c := n.children[name]; c != nil {
		return c
	}
	c := &node{parent: n, name: name, path: strings.TrimSuffix(n.path, string(filepath.Separator)) + string(filepath.Separator) + name}
	if n.info != nil {
		c.info, _ = os.Lstat(c.path)
	}
	switch {
	case c.info == nil:
	case c.info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
		c.link, _ = os.Readlink(c.path)
	case onWindows && strings.Contains(name, "~"): // perhaps a short name, such as GIT~1
		if long, err := filepath.EvalSymlinks(c.path); err == nil {
			c.name, c.path = filepath.Base(long), long
		}
	}
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = c
	return c
}

// windowsName drops what Windows ignores in a name: a stream, and dots and spaces at the end.
func windowsName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(name, ". ")
}

// up returns the parent. A root is its own.
func (n *node) up() *node {
	if n.parent == nil {
		return n
	}
	return n.parent
}

func (n *node) isFolder() bool { return n.planned || n.info != nil && n.info.IsDir() }

// is compares files where they exist, so that no other spelling hides a folder:
// letter case, Unicode form or a bind mount.
func (n *node) is(other *node) bool {
	switch {
	case n == nil || other == nil || n == other:
		return n == other
	case n.info != nil || other.info != nil:
		return n.info != nil && other.info != nil && os.SameFile(n.info, other.info)
	}
	return (n.name == other.name || foldsCase && strings.EqualFold(n.name, other.name)) && n.parent != nil && n.parent.is(other.parent)
}

// below returns the slash path from folder, which may be nil, down to n.
func (n *node) below(folder *node) (rel string, ok bool) {
	for at := n; at != nil && folder != nil; at = at.parent {
		if at.is(folder) {
			return strings.TrimPrefix(filepath.ToSlash(n.path[len(at.path):]), "/"), true
		}
	}
	return "", false
}

func (n *node) within(folder *node) bool {
	_, ok := n.below(folder)
	return ok
}

func (n *node) withinAny(folders []*node) bool { return slices.ContainsFunc(folders, n.within) }

// holdsAny returns the first of folders that is n or lies below it, or nil.
func (n *node) holdsAny(folders []*node) *node {
	for _, folder := range folders {
		if folder.within(n) {
			return folder
		}
	}
	return nil
}

// isFolder reports whether t is a folder or can only become one.
func (t target) isFolder() bool { return t.node.isFolder() || t.slash && t.info == nil }

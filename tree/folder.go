package tree

import (
	"context"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// folder is the part of a listing that could be shown.
type folder struct {
	walk.Folder
	subfolders, files []snapshot.Entry // the first of each, in name order
	visible           int              // entries that are not ignored
}

func (f *folder) Entries() int { return f.Listing.Len() }

// kept is how many subfolders and files of one folder can be shown; 0 means all.
type kept struct{ subfolders, files int }

func (o Options) kept() kept {
	return kept{tighter(o.MaxFolders, o.MaxLines), tighter(o.MaxFiles, o.MaxLines)}
}

func folderCell(v *snapshot.View, place walk.Place, keep kept) *snapshot.Cell[*folder] {
	type key struct {
		walk.Place
		kept
	}
	return snapshot.NewCell(v, key{place, keep}, func(ctx context.Context, v *snapshot.View) (*folder, error) {
		f := &folder{Folder: place.Enter(ctx, v)}
		subfolders, files := firstNames{limit: keep.subfolders}, firstNames{limit: keep.files}
		for name, kind := range f.Listing.All() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if f.Hides(name, kind) {
				continue
			}
			f.visible++
			if kind == snapshot.Folder {
				subfolders.add(name, kind)
			} else {
				files.add(name, kind)
			}
		}
		f.subfolders, f.files = subfolders.sorted(), files.sorted()
		return f, nil
	})
}

// find returns the entry that is shown as name.
func (f *folder) find(name string, mask func(string) string) (string, snapshot.Kind) {
	kind := f.Listing.Kind(name)
	if kind == snapshot.Absent && mask != nil && strings.Contains(name, "§§") {
		for unmasked, kind := range f.Listing.All() {
			if mask(unmasked) == name {
				return unmasked, kind
			}
		}
	}
	return name, kind
}

// firstNames keeps the first entries in name order without sorting them all.
type firstNames struct {
	limit   int
	entries []snapshot.Entry
	last    string // of a full set; no later name can be among the first
}

func (n *firstNames) add(name string, kind snapshot.Kind) {
	if n.last != "" && name > n.last {
		return
	}
	n.entries = append(n.entries, snapshot.Entry{Name: name, Kind: kind})
	if n.limit > 0 && len(n.entries)/2 >= n.limit {
		n.last = n.sorted()[n.limit-1].Name
	}
}

func (n *firstNames) sorted() []snapshot.Entry {
	slices.SortFunc(n.entries, byName)
	if n.limit > 0 {
		n.entries = n.entries[:min(len(n.entries), n.limit)]
	}
	return n.entries
}

func byName(a, b snapshot.Entry) int { return strings.Compare(a.Name, b.Name) }

package tree

import (
	"math"
	"slices"

	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// node is a folder that has a line, or the top one.
type node struct {
	place    walk.Place
	folder   *folder // nil unless it was read
	share    int     // lines for its entries; 0 leaves it closed
	children []*node // its subfolders that have lines
}

// opener reads folders. It returns nil for one that it cannot, and stops short
// if it will read no more.
type opener func([]walk.Place) ([]*folder, error)

// layOut shares the lines out one level at a time, so that no folder's depth
// costs another its breadth.
func layOut(top walk.Place, opts Options, open opener) ([]line, error) {
	budget := opts.MaxLines
	if budget == 0 {
		budget = math.MaxInt
	}
	allowed := budget
	root := &node{place: top}
	level := []*node{root}
	for depth := 0; len(level) > 0 && budget > 0 && (opts.MaxDepth == 0 || depth < opts.MaxDepth); depth++ {
		var err error
		if budget, err = openLevel(level, budget, open); err != nil {
			return nil, err
		}
		if depth == 0 && root.share == 0 && root.folder != nil && root.wanted() > 0 {
			root.share, budget = 1, 0 // the top has no line of its own to mark
		}
		budget = shareOut(level, budget)
		for _, n := range level {
			subfolders, _ := n.shown()
			for _, entry := range subfolders {
				n.children = append(n.children, &node{place: n.folder.Below(entry.Name)})
			}
		}
		level = takeTurns(level)
	}
	return root.appendLines(make([]line, 0, allowed-budget), 0), nil
}

// openLevel gives each folder in turn the least that is worth opening it for,
// an entry and "# N more", and returns the lines left.
func openLevel(level []*node, budget int, open opener) (int, error) {
	const least = 2
	for len(level) > 0 && budget > 0 {
		batch := level[:min(len(level), max(1, budget/least))]
		level = level[len(batch):]
		places := make([]walk.Place, len(batch))
		for i, n := range batch {
			places[i] = n.place
		}
		folders, err := open(places)
		if err != nil {
			return 0, err
		}
		for i, f := range folders {
			n := batch[i]
			if n.folder = f; f != nil && min(n.wanted(), least) <= budget {
				n.share = min(n.wanted(), least)
				budget -= n.share
			}
		}
	}
	return budget, nil
}

// shareOut deals the budget to the open folders a line at a time, and returns
// what none of them wants.
func shareOut(level []*node, budget int) int {
	satisfied := func(n *node) bool { return n.share == 0 || n.share == n.wanted() }
	for hungry := slices.DeleteFunc(slices.Clone(level), satisfied); len(hungry) > 0 && budget > 0; {
		each := max(1, budget/len(hungry))
		for _, n := range hungry {
			given := min(each, n.wanted()-n.share, budget)
			n.share += given
			budget -= given
		}
		hungry = slices.DeleteFunc(hungry, satisfied)
	}
	return budget
}

// takeTurns returns the next level: the first subfolder of each folder, then the
// second of each, so that the last lines do not all go below one parent.
func takeTurns(level []*node) (next []*node) {
	parents := slices.Clone(level)
	for rank := 0; len(parents) > 0; rank++ {
		parents = slices.DeleteFunc(parents, func(n *node) bool { return rank >= len(n.children) })
		for _, n := range parents {
			next = append(next, n.children[rank])
		}
	}
	return next
}

// wanted is the number of lines that the per-folder caps allow.
func (n *node) wanted() int {
	return min(n.folder.visible, len(n.folder.subfolders)+len(n.folder.files)+1)
}

// shown splits the share evenly between subfolders and files.
func (n *node) shown() (subfolders, files []snapshot.Entry) {
	f, room := n.folder, n.share
	if room == 0 {
		return nil, nil
	}
	if room < f.visible || len(f.subfolders)+len(f.files) < f.visible {
		room-- // for "# N more"
	}
	fileCount := min(len(f.files), max(room/2, room-len(f.subfolders)))
	return f.subfolders[:min(len(f.subfolders), room-fileCount)], f.files[:fileCount]
}

func (n *node) appendLines(lines []line, depth int) []line {
	if n.share == 0 {
		return lines
	}
	subfolders, files := n.shown()
	more := n.folder.visible - len(subfolders) - len(files)
	for children := n.children; len(subfolders)+len(files) > 0; {
		if len(subfolders) == 0 || len(files) > 0 && files[0].Name < subfolders[0].Name {
			lines = append(lines, line{dir: n.place.Path, Entry: files[0], depth: depth})
			files = files[1:]
			continue
		}
		child := children[0]
		closed := child.folder == nil || child.folder.Err != nil || child.share == 0 && child.folder.visible > 0
		lines = append(lines, line{dir: n.place.Path, Entry: subfolders[0], depth: depth, closed: closed})
		lines = child.appendLines(lines, depth+1)
		subfolders, children = subfolders[1:], children[1:]
	}
	if more > 0 {
		lines = append(lines, line{depth: depth, more: more})
	}
	return lines
}

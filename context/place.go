package projectctx

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/situate-dev/situate/internal/text"
)

// place is the folders of a request. Any may be nil.
type place struct {
	project, global *folder
	work            *folder // nil unless it differs from project
	shownAs         string
}

func (b *builder) place(req *Request) (at place, err error) {
	if b.folders.closed.Load() {
		return at, ErrClosed
	}
	if req.Dir != "" && req.FS != nil {
		return at, errors.New("the request has both Dir and FS")
	}
	for i, dir := range [...]string{req.Dir, req.GlobalDir, req.WorkDir} {
		if dir == "" {
			continue
		}
		if dir, err = filepath.Abs(dir); err != nil {
			return at, err
		}
		f := b.folders.get(dir)
		if f == nil {
			return at, ErrClosed
		}
		*[...]**folder{&at.project, &at.global, &at.work}[i] = f
	}
	if req.FS != nil {
		at.project = &folder{fsys: req.FS}
	}
	if at.work == at.project {
		at.work = nil
	}
	at.shownAs = cmp.Or(req.ShownAs, cmp.Or(at.project, at.work).name())
	return at, nil
}

func (f *folder) name() string {
	if f == nil {
		return ""
	}
	return f.dir
}

// files returns the folder that the tree shows.
func (at *place) files() *folder { return cmp.Or(at.work, at.project) }

func (b *builder) resultsOf(at *place) *results {
	if f := cmp.Or(at.files(), at.global); f != nil && f.fsys == nil {
		return &f.results
	}
	return b.homeless
}

// workInside returns the working folder's slash path in the project, if it is there.
func (at *place) workInside() (string, bool) {
	if at.work == nil || at.project.name() == "" {
		return "", false
	}
	inside, ok := within(at.project.dir, at.work.dir)
	return filepath.ToSlash(inside), ok
}

// workShownAs returns the working folder as the agent sees it.
func (at *place) workShownAs() string {
	if inside, ok := at.workInside(); ok && at.shownAs != at.project.dir {
		return path.Join(at.shownAs, inside)
	}
	if at.project == nil {
		return at.shownAs
	}
	return at.work.name()
}

// roots returns the absolute names by which a path can refer to f.
func (at *place) roots(f *folder, around surroundings) []string {
	shown := at.shownAs
	if f == at.work {
		shown = at.workShownAs()
	}
	return slices.DeleteFunc([]string{f.dir, shown, around.resolved}, func(root string) bool {
		return !text.IsAbsolute(root)
	})
}

// within returns name relative to root, if it is inside.
func within(root, name string) (string, bool) {
	inside, err := filepath.Rel(root, name)
	return inside, err == nil && filepath.IsLocal(inside)
}

// fromWork respells paths, which start from the working folder, to start from
// the project. The working folder itself is always in hand.
func fromWork(inside string, paths []string) []string {
	respelled := []string{inside + "/"}
	for _, name := range paths {
		if !text.IsAbsolute(name) {
			name = inside + "/" + name
		}
		respelled = append(respelled, name)
	}
	return respelled
}

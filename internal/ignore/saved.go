package ignore

import (
	"path"
	"strings"
)

// saved is a project's own patterns. They are matched as git would, except that
// "folder/**" also hides the folder, as those who write it expect.
type saved struct {
	*set
	// emptied matches the folders whose whole content a pattern hides.
	emptied *set
	// reopeners has, for each negation, the folders that it could show an entry of.
	reopeners *set
}

func newSaved(patterns *set) *saved {
	s := &saved{set: patterns, emptied: &set{source: patterns.source}, reopeners: &set{}}
	add := func(to *set, glob string, from pattern) {
		if p, ok := parsePattern(glob, from.line); ok {
			p.text = from.text
			to.patterns = append(to.patterns, p)
		}
	}
	for i := len(patterns.patterns) - 1; i >= 0; i-- {
		p := patterns.patterns[i]
		glob := "/" + strings.TrimPrefix(strings.TrimPrefix(p.text, "!"), "/")
		parent, last := path.Split(strings.TrimSuffix(glob, "/"))
		switch {
		case !p.negated:
			if last == "**" && !p.foldersOnly {
				add(s.emptied, parent, p)
			}
		case !p.anchored || strings.Contains(glob, "**"):
			add(s.reopeners, "*/", p)
		default:
			add(s.reopeners, parent, p)
		}
	}
	s.emptied.index()
	s.reopeners.index()
	return s
}

func (s *saved) hides(dir, name string, isDir bool, w *work) (Rule, bool) {
	if p := s.find(dir, name, isDir, w); p != nil && !p.negated {
		return s.rule(p), true
	}
	if !isDir {
		return Rule{}, false
	}
	if p := s.emptied.find(dir, name, true, w); p != nil {
		if later := s.reopeners.find(dir, name, true, w); later == nil || later.line < p.line {
			return s.rule(p), true
		}
	}
	return Rule{}, false
}

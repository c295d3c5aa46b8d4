package access

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/pattern"
)

// maxFindTerms is the most arguments of one find.
const maxFindTerms = 1000

// finding is one run of find(1). The tests that go by name and type are evaluated
// on the disk, so that what it deletes or hands on is known; any other may go either way.
type finding struct {
	invocation
	rest       []string // of the expression, while it is parsed
	depth, min int
	acts       bool // the expression has an action, so nothing is printed by default
	changes    bool // it has one other than printing
	printed    []string
}

// found is one path that find meets.
type found struct {
	path   string
	mode   fs.FileMode
	pruned bool
}

// term evaluates part of an expression and says which results it can have. sure
// means that find is certain to reach it.
type term func(f *found, sure bool) (canPass, canFail bool)

func (c invocation) findFiles() stream {
	if len(c.args) > maxFindTerms {
		c.tooComplex()
		return nil
	}
	f := &finding{invocation: c, rest: c.args}
	f.next("-H", "-L", "-P")
	var roots []string
	for len(f.rest) > 0 && !strings.HasPrefix(f.rest[0], "-") && f.rest[0] != "(" && f.rest[0] != "!" {
		roots = append(roots, f.take())
	}
	expression := f.anyOf()
	run := sync.OnceValue(func() string {
		for _, root := range orHere(roots) {
			f.below(root, expression)
		}
		return strings.Join(f.printed, "\n")
	})
	if f.depth == 1 {
		c.looks(orHere(roots)...)
	} else {
		c.forEach(orHere(roots), looking, true, c.lookBelow)
	}
	if f.changes {
		run()
	}
	return run
}

func (f *finding) below(root string, expression term) {
	visit := func(name string, mode fs.FileMode, depth int) bool {
		at := found{path: name, mode: mode}
		if depth >= f.min {
			if passes, _ := expression(&at, true); passes && !f.acts {
				f.printed = append(f.printed, name)
			}
		}
		return !at.pruned
	}
	t, ok := f.locate(root, looking, true)
	if !ok || t.info == nil {
		visit(root+"/"+unknown, 0, f.min)
		return
	}
	if visit(root, t.info.Mode().Type(), 0) && f.depth >= 0 {
		f.walk(t.node, filter{depth: f.depth}, func(e entry) bool {
			return visit(strings.TrimSuffix(root, "/")+"/"+e.rel, e.Type(), 1+strings.Count(e.rel, "/"))
		})
	}
}

func (f *finding) take() (arg string) {
	if len(f.rest) > 0 {
		arg, f.rest = f.rest[0], f.rest[1:]
	}
	return arg
}

// next takes the next argument if it is one of words.
func (f *finding) next(words ...string) string {
	if len(f.rest) > 0 && slices.Contains(words, f.rest[0]) {
		return f.take()
	}
	return ""
}

func (f *finding) anyOf() term {
	left := f.allOf()
	if f.next("-o", "-or", ",") == "" {
		return left
	}
	return not(both(not(left), not(f.anyOf())))
}

func (f *finding) allOf() term {
	f.next("-a", "-and")
	if len(f.rest) == 0 || slices.Contains([]string{"-o", "-or", ",", ")"}, f.rest[0]) {
		return exactly(func(*found) bool { return true })
	}
	left := f.primary()
	return both(left, f.allOf())
}

func not(t term) term {
	return func(f *found, sure bool) (bool, bool) {
		canPass, canFail := t(f, sure)
		return canFail, canPass
	}
}

func both(left, right term) term {
	return func(f *found, sure bool) (bool, bool) {
		canPass, canFail := left(f, sure)
		if !canPass {
			return false, true
		}
		rightPasses, rightFails := right(f, sure && !canFail)
		return rightPasses, canFail || rightFails
	}
}

func exactly(test func(*found) bool) term {
	return func(f *found, _ bool) (bool, bool) {
		passes := test(f)
		return passes, !passes
	}
}

func undecided(*found, bool) (bool, bool) { return true, true }

func (f *finding) primary() term {
	switch word := f.take(); word {
	case "!", "-not":
		return not(f.primary())
	case "(":
		defer f.next(")")
		return f.anyOf()
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return nameTest(word, f.take())
	case "-type":
		if mode, ok := map[string]fs.FileMode{"f": 0, "d": fs.ModeDir, "l": fs.ModeSymlink}[f.take()]; ok && f.args[0] != "-L" {
			return exactly(func(at *found) bool { return at.mode == mode })
		}
	case "-maxdepth":
		if depth, err := strconv.Atoi(f.take()); err == nil {
			if f.depth = depth; depth == 0 {
				f.depth = -1
			}
		}
		return exactly(func(*found) bool { return true })
	case "-mindepth":
		f.min, _ = strconv.Atoi(f.take())
		return exactly(func(*found) bool { return true })
	case "-prune":
		works := !containsAny(f.args, []string{"-depth", "-delete"})
		return func(at *found, sure bool) (bool, bool) {
			at.pruned = at.pruned || sure && works
			return true, false
		}
	case "-print", "-print0":
		f.acts = true
		return exactly(func(at *found) bool { f.printed = append(f.printed, at.path); return true })
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.writes(f.take())
	case "-delete":
		return f.action(func(name string) {
			// It removes a folder only once that is empty, and what it held is met by itself.
			f.forEach([]string{name}, removing, false, f.write)
		})
	case "-exec", "-execdir", "-ok", "-okdir":
		var command []string
		for len(f.rest) > 0 && f.next(";", "+") == "" {
			command = append(command, f.take())
		}
		return f.action(func(name string) {
			if c := f.invocation; strings.HasSuffix(word, "dir") {
				c.inside(path.Dir(name)).run(c.replaced(command, "{}", "./"+path.Base(name)))
			} else {
				c.run(c.replaced(command, "{}", name))
			}
		})
	}
	return undecided
}

func (f *finding) action(do func(name string)) term {
	f.acts, f.changes = true, true
	return func(at *found, _ bool) (bool, bool) {
		do(at.path)
		return true, true
	}
}

func nameTest(word, glob string) term {
	mode := pattern.EntireString
	if word[1] == 'i' {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(glob, mode)
	if err != nil || strings.Contains(glob, unknown) {
		return undecided
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return undecided
	}
	return func(at *found, _ bool) (bool, bool) {
		name := at.path
		if word == "-name" || word == "-iname" {
			name = path.Base(name)
		}
		passes, hidden := re.MatchString(name), strings.Contains(name, unknown)
		return passes || hidden, !passes || hidden
	}
}

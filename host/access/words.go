package access

import (
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// In an expanded word, these stand for text that shows only when the command
// runs. They are a Unicode noncharacter, which no text is meant to hold.
const (
	unknown     = "\ufdd0"
	unknownHome = unknown + "~"
)

// maxVariables is the most variables that a state remembers.
const maxVariables = 1000

// variable is a link of an immutable list, newest first, with each name once.
type variable struct {
	name  string
	value expand.Variable
	next  *variable
}

func stringValue(s string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: s}
}

func listValue(list []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: list}
}

func (v *variable) without(name string, room int) *variable {
	switch {
	case v == nil || room == 0:
		return nil
	case v.name == name:
		return v.next
	}
	if next := v.next.without(name, room-1); next != v.next {
		return &variable{v.name, v.value, next}
	}
	return v
}

// cost is the steps that going through the list takes: none for a usual environment.
func (v *variable) cost() int {
	n := 0
	for ; v != nil; v = v.next {
		n++
	}
	return n / 128 * 4
}

// agreed returns the variables that have one value in a and b.
func agreed(a, b *variable) (both *variable) {
	for other := (state{vars: b}); a != nil; a = a.next {
		if v := other.lookup(a.name); v.Str == a.value.Str && strings.Join(v.List, "\x00") == strings.Join(a.value.List, "\x00") {
			both = &variable{a.name, a.value, both}
		}
	}
	return both
}

func (st state) set(name string, value expand.Variable) state {
	return state{st.dir, &variable{name, value, st.vars.without(name, maxVariables)}}
}

func (st state) with(name, value string) state { return st.set(name, stringValue(value)) }

// bind is with, for names that a command can give in any number.
func (sh *shell) bind(st state, name, value string) state {
	if sh.over() || !sh.spend(st.vars.cost()) {
		return st
	}
	return st.with(name, value)
}

func (st state) withArguments(args []string) state { return st.set("@", listValue(args)) }

func (st state) lookup(name string) expand.Variable {
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		if args := st.lookup("@").List; n <= len(args) {
			return stringValue(args[n-1])
		}
		return expand.Variable{}
	}
	for v := st.vars; v != nil; v = v.next {
		if v.name == name || v.name == "@" && name == "*" {
			return v.value
		}
	}
	switch {
	case name == "IFS":
		return expand.Variable{}
	case name == "@" || name == "*":
		return listValue(nil)
	case name == "HOME" || strings.HasPrefix(name, "HOME "): // the second is how ~user is asked for
		return stringValue(unknownHome)
	}
	return stringValue(unknown)
}

// environ is a state as package expand reads it.
type environ struct {
	state
	sh  *shell
	pwd string
	// wholeLists is false if the word only counts a list or picks one item.
	wholeLists bool
}

func (e environ) Get(name string) expand.Variable {
	if name == "PWD" {
		return stringValue(e.pwd)
	}
	// One word can name a large value any number of times.
	value := e.lookup(name)
	all, longest := len(value.Str), len(value.Str)
	for _, item := range value.List {
		all, longest = all+64+len(item), max(longest, len(item))
	}
	steps := all / 64
	if !e.wholeLists {
		steps = longest/64 + len(value.List)/1024
	}
	if steps > 0 && !e.sh.spend(steps) {
		return expand.Variable{}
	}
	return value
}

// takesWholeList reports whether expanding w may go through every item of a list.
func takesWholeList(w *syntax.Word) (whole bool) {
	every := func(s string) bool { return s == "@" || s == "*" }
	syntax.Walk(w, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false // their words are expanded apart
		case *syntax.ParamExp:
			index, _ := n.Index.(*syntax.Word)
			named := n.Param != nil && every(n.Param.Value) || index != nil && every(index.Lit())
			whole = whole || n.Excl || named && !n.Length
		}
		return true
	})
	return whole
}

func (environ) Each(func(string, expand.Variable) bool) {}

// cwd returns the folder that st is in, or nil if that is not known.
func (sh *shell) cwd(st state) *node {
	if strings.HasPrefix(st.dir, unknown) {
		return nil
	}
	sh.spend(len(st.dir) / 256)
	return sh.disk.folder(st.dir)
}

// substitute follows the commands inside n and returns what each prints.
func (sh *shell) substitute(n syntax.Node, st state) map[*syntax.CmdSubst]stream {
	outputs := map[*syntax.CmdSubst]stream{}
	syntax.Walk(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			outputs[n] = sh.list(n.Stmts, []state{st}, nil).out
		case *syntax.ProcSubst:
			sh.list(n.Stmts, []state{st}, nil)
		default:
			return true
		}
		return false
	})
	return outputs
}

// config follows the commands inside w, and prepares its expansion.
func (sh *shell) config(w *syntax.Word, st state) *expand.Config {
	outputs, env := sh.substitute(w, st), environ{st, sh, unknown, takesWholeList(w)}
	if cwd := sh.cwd(st); cwd != nil {
		env.pwd = cwd.path
	}
	return &expand.Config{
		Env: env,
		CmdSubst: func(to io.Writer, n *syntax.CmdSubst) error {
			text := outputs[n].text()
			if !sh.spend(len(text) / 64) {
				return nil
			}
			_, err := io.WriteString(to, text)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
		ExtGlob:   true,
		// The host's shell may have it on, and it only ever matches more.
		GlobStar: true,
		DotGlob:  st.lookup("shopt dotglob").Str == "on",
	}
}

// value expands a word that is neither split nor matched against files.
func (sh *shell) value(w *syntax.Word, st state) string {
	if w == nil {
		return ""
	}
	return sh.expanded(expand.AssignValue(sh.config(w, st), w))
}

func (sh *shell) expanded(text string, err error) string {
	if err != nil && isLibraryLimit(err) {
		sh.tooComplex()
	}
	if !sh.spend(1+len(text)/64) || err != nil {
		return unknown
	}
	return text
}

// document expands a here-document.
func (sh *shell) document(r *syntax.Redirect, st state) string {
	if r.Hdoc == nil {
		return ""
	}
	if end := r.Word.Lit(); end == "" || strings.Contains(end, `\`) { // quoted, so taken as it is
		return r.Hdoc.Lit()
	}
	return sh.expanded(expand.Document(sh.config(r.Hdoc, st), r.Hdoc))
}

// fields expands words into arguments, with globs matched on the disk.
func (sh *shell) fields(st state, words ...*syntax.Word) (args []string) {
	for _, w := range words {
		cfg, globbed := sh.config(w, st), false
		cfg.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
			globbed = true
			return sh.listForGlob(dir)
		}
		for field, err := range expand.FieldsSeq(cfg, w) {
			sh.spend(st.vars.cost())
			args = append(args, sh.expanded(field, err))
			if dir, _ := path.Split(field); globbed && dir != "" { // a glob shows what its folder lists
				invocation{shell: sh, state: st, name: "*"}.looks(dir)
			}
			if sh.over() {
				return nil
			}
		}
		args = append(args, sh.globAfterDotDot(cfg, w, st)...)
	}
	return args
}

// globAfterDotDot adds what link/../* matches, which package expand looks for
// beside the link and the kernel beside the link's end.
func (sh *shell) globAfterDotDot(cfg *expand.Config, w *syntax.Word, st state) []string {
	pattern, _ := expand.Pattern(cfg, w)
	dir, rest, found := strings.Cut(pattern, "/../")
	if !found || !strings.ContainsAny(rest, "*?[") {
		return nil
	}
	t, err := sh.disk.resolve(sh.cwd(st), dir, true)
	if err != nil || len(t.hops) == 0 {
		return nil
	}
	rewritten := &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: t.up().path + "/"}, &syntax.Lit{Value: rest}}}
	return sh.fields(st, rewritten)
}

func (sh *shell) listForGlob(dir string) ([]fs.DirEntry, error) {
	t, err := sh.disk.resolve(nil, dir, true)
	if err != nil || t.info == nil || !t.info.IsDir() {
		return nil, fs.ErrNotExist
	}
	// Package expand also lists each folder on the way, to see that it exists.
	if d := sh.place(t.node, false); d.Verdict == Deny && t.holdsAny(sh.own) == nil {
		sh.note(d)
		return nil, fs.ErrPermission
	}
	list, _ := os.ReadDir(t.path)
	if sh.entries += len(list); sh.entries > maxEntries {
		sh.tooComplex()
	}
	if sh.over() {
		return nil, fs.ErrPermission
	}
	return list, nil
}

func (sh *shell) assign(assigns []*syntax.Assign, st state) state {
	for _, a := range assigns {
		if !sh.spend(st.vars.cost()) {
			break
		}
		value := stringValue(sh.value(a.Value, st))
		if a.Array != nil {
			value = listValue(nil)
			for _, item := range a.Array.Elems {
				if item.Value != nil {
					value.List = append(value.List, sh.fields(st, item.Value)...)
				}
			}
		}
		switch {
		case a.Name == nil || a.Naked:
			continue
		case a.Index != nil:
			sh.substitute(a.Index, st)
			value = stringValue(unknown)
		case a.Append:
			old := st.lookup(a.Name.Value)
			value.Str, value.List = old.Str+value.Str, append(old.List[:len(old.List):len(old.List)], value.List...)
			sh.spend(len(value.Str)/64 + len(value.List))
		}
		st = st.set(a.Name.Value, value)
	}
	return st
}

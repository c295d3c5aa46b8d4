package access

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// invocation is one program with its arguments expanded.
type invocation struct {
	*shell
	state
	name string
	args []string
	in   stream
}

// run judges a program and its arguments.
func (c invocation) run(args []string) outcome {
	c.calls++
	defer func() { c.calls-- }()
	if len(args) == 0 || !c.spend(1) {
		return either(c.state)
	}
	c.name, c.args = strings.TrimSuffix(path.Base(slashed(args[0])), ".exe"), args[1:]
	if c.name == args[0] { // ./cd and CD are programs
		if o, ok := c.builtin(); ok {
			return o
		}
	}
	o := either(c.state)
	if out, ok := c.wrapper(); ok {
		o.out = out
	} else {
		o.out = c.program()
	}
	return o
}

// options are a program's arguments, sorted as getopt would.
type options struct {
	values   map[string][]string // by option, without its dashes
	operands []string
}

// parse sorts the arguments. valued lists the options that take a value, with
// spaces between. If it starts with "+", the first operand ends the options.
func (c invocation) parse(valued string) options {
	o, takesValue := options{values: map[string][]string{}}, strings.Fields(valued)
	for i := 0; i < len(c.args); i++ {
		add := func(name, value string, has bool) {
			if !has && slices.Contains(takesValue, name) && i+1 < len(c.args) {
				i++
				value = c.args[i]
			}
			o.values[name] = append(o.values[name], value)
		}
		switch arg := c.args[i]; {
		case arg == "--":
			o.operands = append(o.operands, c.args[i+1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg[2:], "="))
		case len(arg) > 1 && arg[0] == '-':
			for at := 1; at < len(arg); at++ {
				name, rest := arg[at:at+1], arg[at+1:]
				if slices.Contains(takesValue, name) {
					add(name, rest, rest != "")
					break
				}
				add(name, "", true)
			}
		case strings.HasPrefix(valued, "+"):
			o.operands = c.args[i:]
			return o
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// all returns the values of the options that names lists, with spaces between.
func (o options) all(names string) (values []string) {
	for name := range strings.FieldsSeq(names) {
		values = append(values, o.values[name]...)
	}
	return values
}

func (o options) has(names string) bool { return len(o.all(names)) > 0 }

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// after returns list without its first n items.
func after(list []string, n int) []string { return list[min(n, len(list)):] }

var devices = []string{"-", "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/stdin", "/dev/stdout", "/dev/stderr"}

func isDevice(name string) bool {
	fd, ok := strings.CutPrefix(name, "/dev/fd/")
	return ok && strings.Trim(fd, "0123456789") == "" || slices.Contains(devices, name)
}

// use says what a program does with a path.
type use int

const (
	looking  use = iota // at its name
	reading             // its content
	changing            // its content
	removing            // or changing all below it
)

// locate resolves an argument. It returns false if there is nothing to judge: a
// device, a path that does not show, or a call that is already denied.
func (c invocation) locate(name string, u use, follow bool) (target, bool) {
	if name == "" || isDevice(name) || c.over() {
		return target{}, false
	}
	cwd := c.cwd(c.state)
	if cwd == nil && !filepath.IsAbs(name) && name[0] != '/' {
		name = c.dir + "/" + name
	}
	hidden := strings.HasPrefix(name, unknown)
	switch what := strconv.Quote(name); {
	case hidden && u != looking && isSecretsName(slashed(name), slashed(name)):
		c.note(Decision{Verdict: Deny, Rule: SecretsFile, Reason: what + " names a secrets file"})
	case strings.HasPrefix(name, unknownHome): // where the host's home is likely to be
		c.unseen(fmt.Sprintf("%q uses %s, in a home folder that is not known", c.name, strconv.Quote(name[len(unknown):])))
	case !c.Autonomy && (hidden && u == changing || u == removing && strings.Contains(name, unknown)):
		c.unseen(fmt.Sprintf("%q changes %s, a path that shows only when the command runs", c.name, what))
	}
	if hidden {
		return target{}, false
	}
	t := c.find(cwd, name, follow)
	return t, !c.over()
}

func (c invocation) forEach(names []string, u use, follow bool, judge func(target)) {
	for _, name := range names {
		if t, ok := c.locate(name, u, follow); ok {
			judge(t)
		}
	}
}

func (c invocation) looks(names ...string)  { c.forEach(names, looking, true, c.look) }
func (c invocation) reads(names ...string)  { c.forEach(names, reading, true, c.read) }
func (c invocation) writes(names ...string) { c.forEach(names, changing, true, c.write) }

func (c invocation) searches(f filter, names ...string) {
	c.forEach(names, reading, true, func(t target) { c.search(t, f) })
}

func (c invocation) removes(names ...string) {
	c.forEach(names, removing, false, func(t target) { c.remove(t, filter{}) })
}

// writesInto judges folders that a program fills with files of its choosing.
func (c invocation) writesInto(names ...string) {
	c.forEach(names, changing, true, func(t target) {
		t.slash = true
		c.write(t)
		t.planned = t.planned || t.info == nil
	})
}

// inside returns c as it runs after changing to each of dirs, as with git -C.
func (c invocation) inside(dirs ...string) invocation {
	for _, dir := range dirs {
		if t, ok := c.locate(dir, looking, true); ok {
			c.look(t)
			c.dir = t.path
		} else if dir != "" {
			c.dir = unknown
		}
	}
	return c
}

// guess judges a program whose arguments we do not know. One that names something
// on disk is taken as read, and the value of -o or --output as written.
func (c invocation) guess() {
	if strings.Contains(c.name, unknown) && !c.Autonomy {
		c.unseen("a program is run whose name shows only when the command runs")
	}
	cwd := c.cwd(c.state)
	if cwd != nil && c.place(cwd, true).Verdict != Allow {
		c.unseen(fmt.Sprintf("%q may write where it runs, and %q cannot be changed", c.name, cwd.path))
	}
	for i, arg := range c.args {
		option, value, joined := strings.Cut(arg, "=")
		switch {
		case i > 0 && (c.args[i-1] == "-o" || c.args[i-1] == "--output"):
			c.writes(arg)
		case joined && option == "--output":
			c.writes(value)
		case joined:
			c.mayRead(cwd, value)
		default:
			c.mayRead(cwd, arg)
		}
	}
}

func (c invocation) mayRead(cwd *node, arg string) {
	arg = strings.TrimPrefix(strings.TrimPrefix(arg, "@"), "file://")
	if t, err := c.disk.resolve(cwd, arg, true); strings.HasPrefix(arg, unknown) || err == nil && t.info != nil && t.parent != nil {
		c.reads(arg)
	}
}

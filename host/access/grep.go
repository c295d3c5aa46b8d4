package access

import (
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/glob"
)

func (c invocation) grep() {
	o := c.parse("e f m A B C d D regexp file include exclude exclude-dir max-count context directories")
	c.reads(o.all("f file")...)
	files := o.files("e f regexp file")
	f := filter{followLinks: o.has("R dereference-recursive")}
	// An --include after an --exclude overrides it, and lets in what neither names.
	exclude := slices.IndexFunc(c.args, func(arg string) bool { return arg == "--exclude" || strings.HasPrefix(arg, "--exclude=") })
	if exclude < 0 || !slices.ContainsFunc(c.args[exclude:], func(arg string) bool { return strings.HasPrefix(arg, "--include") }) {
		if only, all := patterns(o.all("include")); all {
			f.only = only
		}
		f.skip = namePatterns(o.all("exclude"))
	}
	f.skipFolders = namePatterns(o.all("exclude-dir"))
	if f.followLinks || o.has("r recursive") || slices.Contains(o.all("d directories"), "recurse") {
		c.searches(f, orHere(files)...)
	} else {
		c.reads(files...)
	}
}

// namePatterns is patterns for a tool that matches names alone and knows no braces.
func namePatterns(globs []string) []glob.Pattern {
	compiled, _ := patterns(slices.DeleteFunc(globs, func(g string) bool { return strings.ContainsAny(strings.TrimSuffix(g, "/"), "/{") }))
	return compiled
}

// sourceTypes are ripgrep's common file types that take in no secrets file.
var sourceTypes = []string{"go", "py", "js", "ts", "rust", "java", "kotlin", "c", "cpp", "csharp", "ruby", "php", "swift", "html", "css", "md", "markdown", "sql"}

func (c invocation) ripgrep() {
	o := c.parse("e f g t T m A B C d j r E M regexp file glob iglob type type-not max-count context max-depth replace color sort")
	c.reads(o.all("f file")...)
	files := o.files("e f regexp file files")
	if o.has("files") {
		c.forEach(orHere(files), looking, true, c.lookBelow)
		return
	}
	f := filter{
		skipHidden:  !o.has("hidden .") && len(o.all("u unrestricted")) < 2,
		skipIgnored: !o.has("u unrestricted no-ignore no-ignore-vcs no-ignore-parent"),
		followLinks: o.has("L follow"),
		ripgrep:     true,
	}
	var only, skip []string
	for _, g := range o.all("g glob") {
		if negated, ok := strings.CutPrefix(g, "!"); ok {
			skip = append(skip, negated)
		} else {
			only, skip = append(only, g), nil // a later glob overrides those before it
		}
	}
	for _, kind := range o.all("t type") {
		if !slices.Contains(sourceTypes, kind) {
			f.skipHidden = false // a type takes in its hidden files
		}
	}
	if len(only) == 0 && o.has("t type") && f.skipHidden {
		only = []string{"*.go"} // stands for them all: none is a secrets file
	}
	f.skip, _ = patterns(skip)
	var all bool
	if f.only, all = patterns(only); !all || o.has("iglob") { // such a glob may name anything
		f.only, f.skipHidden, f.skipIgnored = nil, false, false
	}
	if len(files) > 0 || c.in == nil {
		c.searches(f, orHere(files)...)
	}
}

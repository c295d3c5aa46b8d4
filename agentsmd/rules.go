package agentsmd

import (
	"path"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/frontmatter"
	"github.com/situate-dev/situate/internal/text"
)

// dialect is one tool's way of writing rules.
type dialect struct {
	folder   string
	suffixes []string
	// anchored means that *.md names files in the root only, not at any depth.
	anchored bool
	// A rule with no globs and no alwaysApply is on if onIfPlain and it has no
	// description, or if onIfDescribed and it has one.
	onIfPlain, onIfDescribed bool
}

var dialects = []dialect{
	{folder: ".apc/rules", suffixes: []string{".mdc", ".md"}, onIfPlain: true},
	{folder: ".cursor/rules", suffixes: []string{".mdc", ".md"}},
	{folder: ".claude/rules", suffixes: []string{".md"}, anchored: true, onIfPlain: true, onIfDescribed: true},
	{folder: ".github/instructions", suffixes: []string{".instructions.md"}},
}

// rule is a parsed rule file. It is shared between calls, and never changed.
type rule struct {
	body        string
	bodyLine    int
	mentions    []mention
	description string
	always      bool
	globs       []string
	selector    selector
	problem     Diagnostic // without a path; zero if there is none
}

// placedRule is a rule with the place where it was found.
type placedRule struct {
	*rule
	path, real string
}

func (r placedRule) source() source {
	f := File{Path: r.path, Text: r.body, FirstLine: r.bodyLine, Folder: "."}
	if !r.always {
		f.Folder, f.Globs = "", r.globs
	}
	return source{File: f, real: r.real, mentions: r.mentions, fromRoot: true}
}

// addRules says the rules that are always on, lists those on offer, and returns
// those that depend on Paths.
func (g *gatherer) addRules(s *Stable) []placedRule {
	rules := g.readRules()
	for _, r := range rules {
		if r.always {
			g.say(&s.Always, r.source(), nil)
		}
	}
	pathRules := rules[:0]
	offered := map[string]bool{}
	for _, r := range rules {
		if r.always {
			continue
		}
		if len(r.globs) > 0 {
			pathRules = append(pathRules, r)
			s.PathRules = append(s.PathRules, g.opts.Mask(r.path))
			continue
		}
		key := strings.TrimSpace(r.body)
		switch _, said := g.saidAs(r.source()); {
		case said || offered[key]:
		case r.description == "":
			g.reader.Report(diag.Note(diag.Unavailable, r.path, 0, "the rule has no globs, description or alwaysApply, so nothing turns it on"))
		default:
			offered[key] = true
			description := strings.Join(strings.Fields(g.opts.Mask(r.description)), " ")
			s.Offered = append(s.Offered, Offer{g.opts.Mask(r.path), description})
		}
	}
	return pathRules
}

// readRules returns the well-formed rules that have a body, by tool and path.
func (g *gatherer) readRules() []placedRule {
	var rules []placedRule
	files, patterns := 0, 0
	for _, d := range dialects {
		dir := g.locate(d.folder)
		if dir == "" {
			continue
		}
		parse := func(f text.File) *rule { return d.parse(f.Text) }
		names := g.reader.Files(dir, maxRuleDepth)
		rules = slices.Grow(rules, min(len(names), maxRules))
		for _, name := range names {
			if !d.isRule(name) {
				continue
			}
			if files++; files > maxRules || patterns >= maxPatterns {
				g.skip(diag.Limit, name, 0, "over 1,000 rules, or 10,000 patterns in them; this rule and those after it are left out")
				return rules
			}
			f, ok := g.open(g.reader, name)
			if !ok {
				continue
			}
			r := text.Parsed(g.reader, f, d.folder, parse)
			patterns += r.selector.size
			if r.problem.Code != "" {
				g.skip(r.problem.Code, name, r.problem.Line, r.problem.Cause)
			} else if r.body != "" {
				rules = append(rules, placedRule{r, name, f.Real})
			}
		}
	}
	return rules
}

func (d dialect) isRule(name string) bool {
	// macOS leaves a binary ._name beside each file that it copies to some disks.
	return !strings.HasPrefix(path.Base(name), "._") && slices.ContainsFunc(d.suffixes, func(suffix string) bool {
		return strings.EqualFold(name[max(0, len(name)-len(suffix)):], suffix)
	})
}

func (d dialect) parse(content string) *rule {
	doc := frontmatter.Parse(content)
	if doc.Problem != nil {
		return &rule{problem: diag.Skip(diag.Malformed, "", doc.Problem.Line, doc.Problem.Cause)}
	}
	always, stated := doc.Bool("alwaysApply")
	if !stated && doc.String("alwaysApply") != "" {
		return &rule{problem: diag.Skip(diag.Malformed, "", doc.Line("alwaysApply"), "alwaysApply is neither true nor false")}
	}
	r := &rule{bodyLine: doc.BodyLine, description: doc.String("description"), always: always}
	if strings.TrimSpace(doc.Body) != "" {
		r.body, r.mentions = doc.Body, findMentions(doc.Body, doc.BodyLine)
	}
	if always {
		return r
	}
	// People move rules between tools, so each tool's key counts in every folder.
	for _, key := range []string{"globs", "paths", "applyTo"} {
		for _, pattern := range doc.List(key) {
			if code, err := r.selector.add(pattern, d.anchored); err != nil {
				r.problem = diag.Skip(code, "", doc.Line(key), key+": "+err.Error())
				return r
			}
			r.globs = append(r.globs, pattern)
		}
	}
	switch {
	case len(r.globs) > 0:
		r.always = r.selector.everything && len(r.selector.exclude) == 0
	case !stated && r.description == "":
		r.always = d.onIfPlain
	case !stated:
		r.always = d.onIfDescribed
	}
	return r
}

// addMatching says the rules that match one of targets.
func (g *gatherer) addMatching(list *[]File, rules []placedRule, targets []target) {
	// Each rule has an equal share, so that a costly one cannot starve the others.
	share := maxMatchSteps / max(1, len(rules))
	for _, r := range rules {
		m := matcher{ctx: g.ctx, steps: share}
		if slices.ContainsFunc(targets, func(t target) bool { return m.selects(&r.selector, t) }) {
			g.say(list, r.source(), nil)
		} else if m.steps < 0 {
			g.skip(diag.Limit, r.path, 0, "matching the rule's globs against these paths takes too many steps")
		}
	}
}

package prompt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Bounds on a checkpoint. To forget what is out of sight costs only a repeat.
const (
	maxRecords    = 100_000
	maxOutOfSight = 2000 // rules out of scope, and as many collapsed paths
)

// Turn is the two parts of one turn.
type Turn struct {
	Project          string // its identity; a checkpoint keeps only a hash
	Stable, Volatile *Part
	// Deleted reports whether a volatile file of an earlier turn, which this one
	// lacks, is known to be gone and not just out of scope. Nil means never.
	Deleted func(path string) bool
	// AppliesTo returns what such a file applies to now, if it is a rule with
	// globs, and else "". It may be nil.
	AppliesTo func(path string) string
	// Mask is applied to names taken from a checkpoint. It may be nil.
	Mask func(string) string
}

// A fact is a record of this turn, with the means to tell it.
type fact struct {
	record
	view view // of a piece
	// original is the hash that a file which points at another would have whole.
	original string
	note     string // of a note
}

type facts struct {
	list  []fact
	paths []string
	tree  view // its piece is nil if there is none
}

func factsOf(p *Part) facts {
	var (
		all  facts
		body = map[*Block]string{}
	)
	// The text and the list of a section are sent again together.
	for _, v := range p.views {
		if v.kind == textKind || v.kind == listKind {
			body[v.block] = sum(body[v.block], v.block.Intro, v.text)
		}
	}
	for _, v := range p.views {
		r := record{key: key{subject: aText, name: v.label()}, hash: body[v.block], extent: v.extent}
		original := ""
		switch v.kind {
		case treeKind:
			all.tree = v
			if v.tree != nil {
				all.paths = v.tree.Paths()
			}
			continue
		case listKind:
			r.subject = aList
		case fileKind:
			// Who imported it depends on Paths, and is no reason to repeat it.
			r.subject, r.hash = aFile, sum(v.file.AppliesTo, v.file.Text, v.file.CopyOf)
			if v.file.CopyOf != "" {
				original = sum(v.file.AppliesTo, v.file.CopyOf, "")
			}
			if v.file.AppliesTo != "" {
				r.globs = sum(v.file.AppliesTo)
			}
			if v.file.ImportedBy != "" {
				r.importer = sum(v.file.ImportedBy)
			}
		}
		all.list = append(all.list, fact{record: r, view: v, original: original})
	}
	for _, note := range p.skipped.notes {
		all.list = append(all.list, fact{record: record{key: key{subject: aNote, name: sum(note)}}, note: note})
	}
	return all
}

func (t Turn) facts() facts {
	stable, volatile := t.Stable.facts(), t.Volatile.facts()
	all := volatile
	if all.tree.piece == nil {
		all = stable
	}
	all.list = slices.Concat(stable.list, volatile.list)
	seen := make(map[key]int, len(all.list))
	for i := range all.list {
		f := &all.list[i]
		f.volatile = i >= len(stable.list)
		f.repeat = seen[f.key]
		seen[f.key]++
	}
	return all
}

func (f facts) records() []record {
	records := make([]record, 0, len(f.list)+len(f.paths))
	for _, fact := range f.list {
		records = append(records, fact.record)
	}
	for _, path := range f.paths {
		records = append(records, record{key: key{subject: aPath, name: path}})
	}
	return records
}

// Checkpoint returns what the text of the two parts tells.
func (t Turn) Checkpoint() Checkpoint { return encode(t.Project, t.facts().records()) }

// Since returns the text that brings a model from cp up to this turn, and what
// the model knows once it has read it. The text is within the budget and tells
// at least what the turn would, so t.Checkpoint() is also right afterwards.
func (t Turn) Since(ctx context.Context, cp Checkpoint) (text string, after Checkpoint, err error) {
	known, err := cp.decode(t.Project)
	if err != nil {
		return "", Checkpoint{}, err
	}
	u := t.compare(known)
	text, fits := u.write(meter{ctx, t.Stable.counter, t.Stable.lines}, t.Stable.maxTokens)
	if err := ctx.Err(); err != nil {
		return "", Checkpoint{}, err
	}
	if !fits {
		return "", Checkpoint{}, fmt.Errorf("the changes exceed MaxTokens: %w", ErrStaleCheckpoint)
	}
	return text, encode(t.Project, slices.Concat(u.records(), u.unseenRules, u.unseenPaths)), nil
}

// replacesAll comes before a whole text that stands in for an update.
const replacesAll = "This replaces all earlier project context.\n\n"

// Restate is Since for a checkpoint that is stale: the whole text, after a line
// that says so. The volatile part makes room for that line; if it has too little
// to give, the line is left out.
func (t Turn) Restate(ctx context.Context) (text string, after Checkpoint, err error) {
	lead := *t.Stable
	lead.Text = replacesAll + lead.Text
	lead.tokens = sync.OnceValue(func() int { return lead.counter.Count(lead.Text) })
	volatile, err := lead.FitVolatile(ctx, t.Volatile.content)
	if _, small := errors.AsType[*BudgetError](err); small {
		return t.Stable.Text + t.Volatile.Text, t.Checkpoint(), nil
	} else if err != nil {
		return "", Checkpoint{}, err
	}
	t.Volatile = volatile
	return lead.Text + volatile.Text, t.Checkpoint(), nil
}

// compare sorts what is known and what this turn has into an update.
func (t Turn) compare(known []record) *update {
	u := &update{facts: t.facts()}
	u.send = make([]bool, len(u.list))
	told := make(map[key]record, len(u.list))
	var knownPaths []string
	for _, r := range known {
		if r.subject == aPath {
			knownPaths = append(knownPaths, r.name)
		} else {
			told[r.key] = r
		}
	}
	for i := range u.list {
		f := &u.list[i]
		old, found := told[f.key]
		delete(told, f.key)
		if found && (old.hash == f.hash || f.original != "" && old.hash == f.original) && old.extent >= f.extent {
			f.hash, f.extent, f.owed = old.hash, old.extent, old.owed
			continue
		}
		u.send[i] = true
		f.owed = f.note == "" && f.view.block.Rank == Rule && f.view.extent != whole
	}
	if len(told) > 0 {
		t.compareAbsent(u, slices.DeleteFunc(known, func(r record) bool { _, absent := told[r.key]; return !absent }))
	}
	t.compareTrees(u, knownPaths)
	return u
}

// compareAbsent tells what is withdrawn from what is only out of scope.
func (t Turn) compareAbsent(u *update, absent []record) {
	var (
		present  = map[string]bool{} // names
		said     = map[string]bool{} // hashes of texts
		complete = map[string]bool{} // hashes of the files that have no import outside this turn
		resend   = map[string]bool{}
	)
	for _, f := range u.list {
		present[f.name], said[f.hash], complete[sum(f.name)] = true, true, true
	}
	outOfScope := func(r record) bool {
		// An import may also be left out because its text is said elsewhere.
		noLongerImported := complete[r.importer] && !said[r.hash]
		return r.subject == aFile && !present[r.name] && !noLongerImported && !t.deleted(r.name) && !t.retargeted(r)
	}
	for _, r := range absent {
		switch {
		case r.volatile && (r.subject == aNote || outOfScope(r)):
			if r.name = t.mask(r.name); len(u.unseenRules) < maxOutOfSight {
				u.unseenRules = append(u.unseenRules, r)
			}
		case r.subject == aNote:
		case !present[r.name]:
			present[r.name], complete[sum(r.name)] = true, true
			u.removed = append(u.removed, Entry{Name: t.mask(r.name)})
		case r.subject != aFile:
			// Part of a section stays, which the model can only tell if it is sent again.
			resend[r.name] = true
		}
	}
	for i, f := range u.list {
		u.send[i] = u.send[i] || resend[f.name]
	}
}

func (t Turn) compareTrees(u *update, known []string) {
	if slices.Equal(known, u.paths) {
		return
	}
	u.firstTree = len(known) == 0
	tree := t.Volatile.tree
	if tree == nil {
		tree = t.Stable.tree
	}
	unknown := make(map[string]bool, len(u.paths))
	for _, path := range u.paths {
		unknown[path] = true
	}
	var gone []string
	for _, path := range known {
		_, shown := unknown[path]
		switch {
		case shown:
			unknown[path] = false
		case tree != nil && tree.Gone(path):
			gone = append(gone, path)
		case len(u.unseenPaths) < maxOutOfSight:
			u.unseenPaths = append(u.unseenPaths, record{key: key{subject: aPath, name: t.mask(path)}})
		}
	}
	for _, path := range u.paths {
		if unknown[path] {
			u.addedPaths = append(u.addedPaths, path)
		}
	}
	// A folder that is gone speaks for what it held.
	slices.Sort(gone)
	folder := ""
	for _, path := range gone {
		if folder != "" && strings.HasPrefix(path, folder) {
			continue
		}
		if strings.HasSuffix(path, "/") {
			folder = path
		}
		u.gonePaths = append(u.gonePaths, t.mask(path))
	}
}

func (t Turn) deleted(path string) bool { return t.Deleted != nil && t.Deleted(path) }

// retargeted reports whether a rule has other globs than the model was told. It
// would go on applying the old ones, and Paths may never reach the new.
func (t Turn) retargeted(r record) bool {
	if r.globs == "" || r.importer != "" || t.AppliesTo == nil {
		return false
	}
	now := t.AppliesTo(r.name)
	return now != "" && sum(now) != r.globs
}

func (t Turn) mask(name string) string {
	if t.Mask == nil {
		return name
	}
	return t.Mask(name)
}

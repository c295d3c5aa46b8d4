package prompt

import (
	"slices"
	"strings"
)

// compare works out what a model that knows so much must be told.
func (t Turn) compare(known checkpointData) *pendingUpdate {
	u := &pendingUpdate{turn: t, known: known}
	absent := make(map[itemKey]knownItem, len(known.items))
	for _, k := range known.items {
		absent[k.itemKey] = k
	}
	for _, it := range t.items() {
		old, found := absent[it.itemKey]
		delete(absent, it.itemKey)
		u.items = append(u.items, compareItem(it, old, found))
		if found && !it.is(transientItem) {
			u.withdrawEntries(old, it.entryNames)
		}
	}
	if len(absent) > 0 {
		isPresent := func(k knownItem) bool { _, isAbsent := absent[k.itemKey]; return !isAbsent }
		u.sortAbsent(slices.DeleteFunc(slices.Clone(known.items), isPresent))
	}
	u.findSuggestions()
	u.mapChanges = t.compareMap(known)
	return u
}

// compareItem decides whether and how to send an item, of which the model may
// know an old version.
func compareItem(now turnItem, old knownItem, found bool) updatedItem {
	unchanged := found && old.hash != "" && (old.hash == now.hash || old.hash == now.hashIfWhole)
	if unchanged && old.amount >= now.amount {
		now.hash, now.amount, now.lineHashes, now.edits = old.hash, old.amount, old.lineHashes, old.edits
		now.flags |= old.flags & unfinishedItem
		return updatedItem{turnItem: now}
	}
	if found && !unchanged {
		if passages := changedPassages(old, now); passages != "" {
			now.amount, now.edits = allShown, old.edits+1
			return updatedItem{turnItem: now, passages: passages}
		}
		if now.tag != skippedTag && now.amount == nothingShown {
			// Its name alone would leave the old version in force.
			now.fitted.leftOut += ", which changed; the earlier version no longer holds"
		}
	}
	if now.tag != skippedTag && now.fitted.section.Rank == Rule && now.amount != allShown {
		now.flags |= unfinishedItem
	}
	return updatedItem{turnItem: now, send: true}
}

// withdrawEntries names the entries that a list has lost. It never names the
// list's section, whose files may still be in force.
func (u *pendingUpdate) withdrawEntries(old knownItem, remaining []string) {
	if slices.Equal(old.entryNames, remaining) {
		return
	}
	accountedFor := setOf(remaining)
	list := "from the " + strings.TrimPrefix(old.maskedName(u.turn.mask), sectionWord) + " list"
	for _, name := range old.entryNames {
		if name = u.turn.mask(name); !accountedFor[name] {
			accountedFor[name] = true
			u.withdrawn = append(u.withdrawn, ListEntry{Name: name, Path: list})
		}
	}
}

// sortAbsent tells the items that are withdrawn from those that are only out of scope.
func (u *pendingUpdate) sortAbsent(absent []knownItem) {
	var (
		filesAccountedFor = map[string]bool{} // by path: in the turn, or withdrawn already
		importersDecided  = map[string]bool{} // the same, by the hash of the path
		textsInTurn       = map[string]bool{} // by hash
	)
	for _, it := range u.items {
		if it.tag == fileTag {
			filesAccountedFor[it.name] = true
			importersDecided[hashOf(it.name)] = true
			textsInTurn[it.textHash] = true
		}
	}
	isOutOfScope := func(file knownItem) bool {
		// An import may also be left out because another file has the same text.
		noLongerImported := importersDecided[file.importerHash] && !textsInTurn[file.textHash]
		return file.is(volatileItem) && !noLongerImported && !u.turn.deleted(file.name) && !u.turn.hasNewGlobs(file)
	}
	for _, old := range absent {
		switch {
		case old.is(transientItem):
		case old.tag == skippedTag:
			if old.is(volatileItem) {
				u.keepOutOfScope(old)
			}
		case old.tag == listTag:
			u.withdrawEntries(old, nil)
		case old.tag == textTag:
			u.withdrawText(old)
		case filesAccountedFor[old.name]:
		case isOutOfScope(old):
			u.keepOutOfScope(old)
		default:
			filesAccountedFor[old.name] = true
			importersDecided[hashOf(old.name)] = true
			u.withdrawn = append(u.withdrawn, ListEntry{Name: u.turn.mask(old.name)})
		}
	}
}

// withdrawText names a section only if the text was all that it held, and it holds nothing now.
func (u *pendingUpdate) withdrawText(old knownItem) {
	name := old.maskedName(u.turn.mask)
	remaining := u.turn.find(func(f fittedItem) bool { return f.section.label() == old.name })
	if !old.is(soleItem) || len(remaining) > 0 {
		name = "the opening text of " + name
	}
	u.withdrawn = append(u.withdrawn, ListEntry{Name: name})
}

func (u *pendingUpdate) keepOutOfScope(old knownItem) {
	if len(u.outOfScope) < maxOutOfScope {
		u.outOfScope = append(u.outOfScope, old)
	}
}

func (t Turn) deleted(path string) bool { return t.Deleted != nil && t.Deleted(path) }

// hasNewGlobs reports whether a rule has other globs than the model knows. It
// would go on applying the old ones, and Paths may never reach the new.
func (t Turn) hasNewGlobs(rule knownItem) bool {
	if rule.globsHash == "" || rule.importerHash != "" || t.AppliesTo == nil {
		return false
	}
	now := t.AppliesTo(rule.name)
	return now != "" && hashOf(now) != rule.globsHash
}

func isSuggestions(f fittedItem) bool { return f.kind == listItem && f.section.Suggestions }

// shownNames returns the names of the entries that a budget left of a list.
func (f fittedItem) shownNames() []string {
	count := len(f.entries)
	switch f.amount {
	case nothingShown:
		count = 0
	case partShown:
		count = strings.Count(f.fragments[0], "\n")
	}
	names := make([]string, count)
	for i := range names {
		names[i] = f.entries[i].Name
	}
	return names
}

// notAgainIntro keeps a model from taking what is left of a list for the best of it.
const notAgainIntro = "Those that were suggested before are left out, even if they fit better."

// findSuggestions keeps, of each list of suggestions, the entries that are new.
func (u *pendingUpdate) findSuggestions() {
	suggested := setOf(u.known.suggested)
	for _, list := range u.turn.find(isSuggestions) {
		fresh := slices.DeleteFunc(slices.Clone(list.entries), func(e ListEntry) bool { return suggested[e.Name] })
		if len(fresh) == 0 {
			continue
		}
		section := *list.section
		if len(fresh) < len(list.entries) {
			section.Intro = strings.TrimSpace(section.Intro + " " + notAgainIntro)
		}
		u.suggestions = append(u.suggestions, newListItem(&section, fresh).whole())
	}
}

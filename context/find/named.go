package find

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/situate-dev/situate/internal/formats"
)

// This file finds the files that a query names.

// fileMention says how a query names a file.
type fileMention struct {
	strength float64 // from 0 to 1: how surely and how early
	line     int     // that the query gives with it, or 0
}

const (
	// maxMentions is how many paths count. A later one would be worth next to nothing.
	maxMentions = 50
	// maxTries is how many mentions are compared with files that have their tail.
	maxTries = 10 * maxMentions
)

// namedFiles returns the files that the query names. The first path gives its file 1,
// the second a half, and so on. Files that fit one path equally well share that.
func (q *parsedQuery) namedFiles(files []indexedFile) map[*listedFile]fileMention {
	mentions := slices.Concat(q.mentions, q.calledByOneWord(files))
	if len(mentions) == 0 {
		return nil
	}
	byTail := filesByTail(mentions, files)
	named := map[*listedFile]fileMention{}
	paths, tries := 0, 0
	for _, m := range mentions {
		sameTail := byTail[strings.ToLower(tailOf(m.text))]
		if len(sameTail) == 0 {
			continue
		}
		if tries++; tries > maxTries || paths == maxMentions {
			break
		}
		fitting := bestFits(m, sameTail)
		isNew := func(file *listedFile) bool { return named[file].strength == 0 }
		if slices.ContainsFunc(fitting, isNew) {
			paths++
		}
		for _, file := range fitting {
			known := named[file]
			strength := 1 / float64(paths*len(fitting))
			named[file] = fileMention{max(known.strength, strength), cmp.Or(known.line, m.line)}
		}
	}
	return named
}

// filesByTail returns the files that have the tail of a mention, by that tail in lower case.
func filesByTail(mentions []mention, files []indexedFile) map[string][]*listedFile {
	byTail := map[string][]*listedFile{}
	var mayBeWanted [256]bool // spares most files the search
	for _, m := range mentions {
		tail := tailOf(m.text)
		byTail[strings.ToLower(tail)] = nil
		mayBeWanted[hashOfTail(tail)] = true
	}
	for _, file := range files {
		if !mayBeWanted[file.tailHash] {
			continue
		}
		tail := strings.ToLower(tailOf(file.path))
		if others, wanted := byTail[tail]; wanted {
			byTail[tail] = append(others, file.listedFile)
		}
	}
	return byTail
}

// bestFits returns the files whose paths end most like the mention. If some have
// its name to the letter, it leaves out those that differ in letter case.
func bestFits(m mention, files []*listedFile) []*listedFile {
	var fitting []*listedFile
	best := 0
	for _, file := range files {
		fit := m.fit(file)
		if fit > best {
			best, fitting = fit, nil
		}
		if fit == best && fit > 0 {
			fitting = append(fitting, file)
		}
	}
	differs := func(file *listedFile) bool { return !strings.HasSuffix(m.text, file.name()) }
	if exact := slices.DeleteFunc(slices.Clone(fitting), differs); len(exact) > 0 {
		return exact
	}
	return fitting
}

// calledByOneWord returns the names that the lead gives as people do, as in "update the README".
func (q *parsedQuery) calledByOneWord(files []indexedFile) []mention {
	var names []mention
	for _, file := range files {
		if !file.mayBeOneWord || !slices.ContainsFunc(q.leadWords, file.isCalled) {
			continue
		}
		if name := (mention{text: file.name()}); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// isCalled reports whether a word with no extension can only be meant as the file's name.
func (f *listedFile) isCalled(word string) bool {
	name := f.name()
	if strings.EqualFold(word, name) { // LICENSE, or a makefile in any case
		return word == name && unicode.IsUpper(rune(word[0])) || formats.KindOfName(name) == formats.KindManifest
	}
	if f.path != name || f.kind != formats.KindDocs {
		return false
	}
	if formats.IsReadme(word) {
		return formats.IsReadme(name)
	}
	return word == withoutExtension(name) && word == strings.ToUpper(word) // CHANGELOG
}

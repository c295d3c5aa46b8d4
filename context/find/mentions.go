package find

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/situate-dev/situate/internal/formats"
)

// mentionedIn returns the paths that the query names. People also name a file by
// one word, as in "update the README", and those come last.
func (q *parsedQuery) mentionedIn(files []indexedFile) []string {
	paths := slices.Clip(q.mentions)
	for _, file := range files {
		if !file.mayBeOneWord || !slices.ContainsFunc(q.leadWords, file.isCalled) {
			continue
		}
		if name := file.name(); !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// isCalled reports whether a word with no extension can only be meant as the file's name.
func (f *listedFile) isCalled(word string) bool {
	name := f.name()
	if word == name { // Dockerfile
		return unicode.IsUpper(rune(word[0]))
	}
	if f.path != name || f.kind != formats.KindDocs {
		return false
	}
	if formats.IsReadme(word) {
		return formats.IsReadme(name)
	}
	return word == withoutExtension(name) && word == strings.ToUpper(word) // CHANGELOG
}

// mentionsOf returns the files that the paths of a query name. The first path gives its
// file 1, the second a half, and so on. Files that fit one path equally well share that.
func mentionsOf(paths []string, files []indexedFile) map[*listedFile]float64 {
	if len(paths) == 0 {
		return nil
	}
	byName := map[string][]*listedFile{}
	var mayBeWanted [256]bool // spares most files the search
	for _, mentioned := range paths {
		byName[strings.ToLower(path.Base(mentioned))] = nil
		mayBeWanted[hashOfName(path.Base(mentioned))] = true
	}
	for _, file := range files {
		if !mayBeWanted[file.nameHash] {
			continue
		}
		name := strings.ToLower(file.name())
		if namesakes, wanted := byName[name]; wanted {
			byName[name] = append(namesakes, file.listedFile)
		}
	}
	mentions := map[*listedFile]float64{}
	seen := map[string]bool{}
	for _, mentioned := range paths {
		if seen[mentioned] || len(seen) == maxMentions {
			continue
		}
		fitting := bestFits(mentioned, bySpelling(path.Base(mentioned), byName))
		if len(fitting) > 0 {
			seen[mentioned] = true
		}
		for _, file := range fitting {
			mentions[file] = max(mentions[file], 1/float64(len(seen)*len(fitting)))
		}
	}
	return mentions
}

// bySpelling returns the files of just this name, or else those that differ in letter case.
func bySpelling(name string, byLowerName map[string][]*listedFile) []*listedFile {
	inAnyCase := byLowerName[strings.ToLower(name)]
	exact := slices.DeleteFunc(slices.Clone(inAnyCase), func(f *listedFile) bool { return f.name() != name })
	if len(exact) > 0 {
		return exact
	}
	return inAnyCase
}

// maxMentions is how many paths count. A later one would be worth next to nothing.
const maxMentions = 50

// bestFits returns those namesakes whose paths end most like the mentioned one. A stack
// trace has the paths of another machine, so only the ends can agree.
func bestFits(mentioned string, namesakes []*listedFile) []*listedFile {
	steps := strings.Split(mentioned, "/")
	var fitting []*listedFile
	most := 0
	for _, file := range namesakes {
		own := strings.Split(file.path, "/")
		shared := 1 // the name
		for shared < min(len(own), len(steps)) && own[len(own)-1-shared] == steps[len(steps)-1-shared] {
			shared++
		}
		// A long path that shares only the name is another project's file.
		if shared == 1 && len(steps) > 2 && len(own) > 1 {
			continue
		}
		// Of a/b.go and x/a/b.go, "a/b.go" means the first.
		if shared == len(own) {
			shared++
		}
		if shared > most {
			most, fitting = shared, nil
		}
		if shared == most {
			fitting = append(fitting, file)
		}
	}
	return fitting
}

package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/formats"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// listedFolder is what the search knows of a folder from its listing.
type listedFolder struct {
	terms []term // of its path
	files []listedFile
}

// listedFile is what the search knows of a file from its path.
type listedFile struct {
	folder    *listedFolder
	path      string
	terms     []term // of its name, less the extension
	worth     float32
	wordCount uint8
	kind      formats.FileKind
	tailHash  uint8 // see hashOfTail
	// mayBeOneWord is true of the few files that a query could name without an extension.
	mayBeOneWord bool
}

// newListedFolder leaves out the credentials files.
func newListedFolder(dir string, names []string) *listedFolder {
	stems := stemmers.Get().(*stemmer)
	defer stemmers.Put(stems)
	folder := &listedFolder{files: make([]listedFile, 0, len(names))}
	terms, _ := stems.appendPhrase(nil, dir)
	folder.terms = distinct(terms)
	// "core/mul" and "core.mul" have the folder's last word before the file's first.
	folderWords, wordCount := stems.appendTerms(nil, dir[strings.LastIndexAny(dir, "/.- ")+1:])
	folderWords = folderWords[:wordCount]
	inDotFolder := dir != "." && strings.Contains("/"+dir, "/.")

	for _, name := range names {
		file := listedFile{folder: folder, path: snapshot.Join(dir, name)}
		if formats.IsCredentials(file.path) {
			continue
		}
		file.tailHash = hashOfTail(tailOf(name))
		file.mayBeOneWord = dir == "." || !strings.Contains(name, ".")
		file.kind = formats.KindOfPath(file.path)
		file.worth = float32(worthOf(file.kind))
		if inDotFolder {
			file.worth *= dotFolderWorth
		}
		terms, wordCount = stems.appendPhrase(terms[:0], withoutExtension(name))
		if wordCount > 0 && len(folderWords) > 0 {
			terms = append(terms, folderWords[len(folderWords)-1].followedBy(terms[0]))
		}
		file.terms, file.wordCount = distinct(terms), uint8(wordCount)
		folder.files = append(folder.files, file)
	}
	return folder
}

func (f *listedFile) name() string { return f.path[strings.LastIndexByte(f.path, '/')+1:] }

// subject returns the name that a test shares with the file that it tests.
func (f *listedFile) subject() string {
	name := strings.TrimPrefix(strings.ToLower(withoutExtension(f.name())), "test_")
	for _, mark := range []string{"tests", "test", "spec"} {
		name = strings.TrimSuffix(name, mark)
	}
	return strings.TrimRight(name, "._-")
}

// withoutExtension leaves a name such as ".eslintrc" whole.
func withoutExtension(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}

// distinct returns a copy of terms with each one once.
func distinct(terms []term) []term {
	copied := slices.Clone(terms)
	slices.Sort(copied)
	return slices.Compact(copied)
}

// indexedFile is a file with the summary of its text, if that was read.
type indexedFile struct {
	*listedFile
	summary summary
}

// folderLister is the walk's visitor.
type folderLister struct{}

func (folderLister) Visit(part *walk.Sieve) *listedFolder {
	var names []string
	for name, kind := range part.All() {
		if kind == snapshot.Regular && !part.Hides(name, kind) {
			names = append(names, name)
		}
	}
	dir := part.Dir()
	return newListedFolder(dir, names)
}

func (folderLister) Merge(parts []*listedFolder) (*listedFolder, int) {
	const bytesPerFile = 96
	whole, bytes := new(listedFolder), 0
	for _, part := range parts {
		whole.terms = part.terms
		whole.files = append(whole.files, part.files...)
	}
	slices.SortFunc(whole.files, func(a, b listedFile) int { return cmp.Compare(a.path, b.path) })
	for i := range whole.files {
		whole.files[i].folder = whole
		bytes += bytesPerFile + len(whole.files[i].path)
	}
	return whole, bytes
}

func (folderLister) Equal(old, fresh *listedFolder) bool {
	return slices.EqualFunc(old.files, fresh.files, func(a, b listedFile) bool { return a.path == b.path })
}

package find

import "github.com/situate-dev/situate/internal/formats"

// The weights were fitted to the tasks that docs/performance.md names. Run
// internal/bench/findscore before and after changing one.

// In a query, beside a plain word that weighs 1.
const (
	leadWeight         = 3.0
	codeWeight         = 1.25
	wholeNameWeight    = 0.6
	pairInNameWeight   = 0.5
	pairInPhraseWeight = 0.35
	repeatWeight       = 0.5   // for each e-fold of its count
	latenessCost       = 0.004 // for each term before it
)

// In a file's text: the constants of BM25, and what a word is worth for being there at all.
const (
	saturation     = 4.0
	lengthDiscount = 0.4
	presenceWeight = 0.07
	rarityPower    = 0.9
)

// In a file's definitions and path, beside one use in its text.
const (
	inDefinitionWeight     = 0.15
	definitionDiscount     = 0.1  // of that, for a file's length
	isDefinitionWeight     = 0.77 // if the query writes it as code
	leadIsDefinitionWeight = 0.3  // if not, and it is in the query's first line
	sameSpellingWeight     = 0.3  // more, if no letter differs
	sameLongSpellingWeight = 2.0  // in place of that, for a name of several words
	bestDefinitionWeight   = 0.18 // the one that has most of the query
	nameWeight             = 0.75
	nameCoverageWeight     = 0.35 // more, if the query has all the words of the name
	folderWeight           = 0.7
)

// From other files, as a share of their scores.
const (
	mentionWeight      = 1.5  // of the best file's, for the first path that the query names
	leadTestNameWeight = 1.5  // of the best file's, for a test whose name is in the lead
	testNameWeight     = 1.0  // the same, later in the query
	testWeight         = 0.45 // of the file's own test
	neighbourWeight    = 0.22 // of the best file in the same folder
)

// A long file, and one that defines much, is likelier to be the one to change.
const (
	lengthPower      = 0.03
	definitionsPower = 0.02
)

// worthOf returns how likely a task is to be about a file of this kind.
func worthOf(kind formats.FileKind) float64 {
	switch kind {
	case formats.KindSource:
		return 1
	case formats.KindOther, formats.KindManifest:
		return 0.5
	case formats.KindDocs, formats.KindExample:
		return 0.4
	case formats.KindTest:
		return 0.3
	}
	return 0.2
}

// dotFolderWorth is for what lies in a folder such as .github.
const dotFolderWorth = 0.7

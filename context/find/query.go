package find

import (
	"math"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/words"
)

// The limits on a query. The start of a message says what it is about, and its
// end may hold the last lines of a stack trace.
const (
	maxQueryTerms = 400
	maxQueryBytes = 64 << 10
)

// parsedQuery is a task's text, taken apart.
type parsedQuery struct {
	terms     []queryTerm
	places    termPlaces     // in terms
	spellings map[string]int // the same, by an identifier as it was written
	// mentions are what looks like a file's path, the likeliest first.
	mentions []string
	// leadWords are the words of the first line, which may name a file such as Makefile.
	leadWords []string
}

// queryTerm is one term of a query, and how the query has it.
type queryTerm struct {
	term   term
	form   termForm // the strongest
	count  int
	inLead bool // in the first line, which is a task's title
	isCode bool // written as a name in a program is
	// namesSubject is true of a single word that is not small talk.
	namesSubject bool
	weight       float64
}

// termForm is how a term comes from the text, the strongest first.
type termForm int

const (
	oneWord      termForm = iota
	wholeName             // an identifier of several words
	pairInName            // two neighbouring words of one
	pairInPhrase          // two neighbouring words with a gap between them
)

func parseQuery(text string) *parsedQuery {
	if len(text) > maxQueryBytes {
		text = text[:maxQueryBytes/2] + "\n" + text[len(text)-maxQueryBytes/2:]
	}
	text = strings.TrimSpace(withoutComments(text))
	q := &parsedQuery{spellings: map[string]int{}, mentions: mentionedPaths(text)}
	leadEnd := strings.IndexByte(text+"\n", '\n')

	var (
		stems    stemmer
		terms    []term
		previous term
		follows  bool // previous is the word just before
	)
	for start, end := nextIdentifier(text, 0); start < end; start, end = nextIdentifier(text, end) {
		identifier, inLead := text[start:end], start < leadEnd
		if inLead && len(q.leadWords) < maxMentions {
			q.leadWords = append(q.leadWords, identifier)
		}
		var wordCount int
		terms, wordCount = stems.appendTerms(terms[:0], identifier)
		if wordCount == 0 || isNoise(identifier) {
			follows = false
			continue
		}
		if follows {
			q.add(previous.followedBy(terms[0]), pairInPhrase, inLead)
		}
		previous, follows = terms[wordCount-1], true

		telling, _ := words.OfQuery(identifier)
		if len(telling) == 0 {
			continue
		}
		firstNew := len(q.terms)
		if isASCII(identifier) {
			if whole := q.addIdentifier(terms, wordCount, inLead); whole >= 0 {
				q.spellings[identifier] = whole
				q.terms[whole].isCode = q.terms[whole].isCode || wordCount > 1 || isWrittenAsCode(text, start, end)
			}
		} else { // a run of another script, which may hold filler words too
			for _, word := range telling {
				q.add(termOf(word), oneWord, inLead)
			}
		}
		for i := firstNew; i < len(q.terms); i++ {
			q.terms[i].namesSubject = q.terms[i].form == oneWord && !isSmallTalk(telling)
		}
	}
	for i := range q.terms {
		q.terms[i].weight = q.terms[i].weigh(i)
	}
	return q
}

// addIdentifier adds what appendTerms gave, and returns the place of the whole.
func (q *parsedQuery) addIdentifier(terms []term, wordCount int, inLead bool) (place int) {
	for i, t := range terms {
		form := pairInName
		switch {
		case i < wordCount:
			form = oneWord
		case i == len(terms)-1:
			form = wholeName
		}
		place = q.add(t, form, inLead)
	}
	return place
}

// add returns the term's place, or -1 if the query has too many.
func (q *parsedQuery) add(t term, form termForm, inLead bool) int {
	place, known := q.places.of(t)
	if !known {
		if len(q.terms) == maxQueryTerms {
			return -1
		}
		place = len(q.terms)
		q.places.add(t)
		q.terms = append(q.terms, queryTerm{term: t, form: form})
	}
	added := &q.terms[place]
	added.count++
	added.form = min(added.form, form)
	added.inLead = added.inLead || inLead
	return place
}

// weigh returns the weight of the term that a query has at this place.
func (t queryTerm) weigh(place int) float64 {
	weight := 1 + repeatWeight*math.Log(float64(t.count))
	weight *= [...]float64{1, wholeNameWeight, pairInNameWeight, pairInPhraseWeight}[t.form]
	if t.inLead {
		weight *= leadWeight
	}
	if t.isCode {
		weight *= codeWeight
	}
	// What comes late is more often pasted output than the task itself.
	return weight / (1 + latenessCost*float64(place))
}

// isWrittenAsCode reports whether a single word is called, quoted, reached through
// a dot, or has a capital in the middle of a sentence.
func isWrittenAsCode(text string, start, end int) bool {
	before, word, after := text[:start], text[start:end], text[end:]
	isCapital := 'A' <= word[0] && word[0] <= 'Z'
	inSentence := strings.HasSuffix(before, " ") && !strings.HasSuffix(before, ". ")
	return isCapital && inSentence || strings.Contains(word, "_") ||
		strings.HasSuffix(before, ".") || strings.HasSuffix(before, "`") ||
		strings.HasPrefix(after, "(") || strings.HasPrefix(after, "`")
}

// withoutComments drops HTML comments, which issue templates leave in a report.
func withoutComments(text string) string {
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}

// mentionedPaths returns the runs of a text that end in a name with an extension.
func mentionedPaths(text string) []string {
	isGap := func(r rune) bool { return r < 0x80 && !isWordByte[r] && !strings.ContainsRune(`./\-@$+`, r) }
	var paths []string
	for run := range strings.FieldsFuncSeq(text, isGap) {
		run = strings.ReplaceAll(strings.TrimRight(run, "."), `\`, "/")
		if strings.LastIndexByte(run, '.') > strings.LastIndexByte(run, '/') {
			paths = append(paths, strings.TrimPrefix(run, "@"))
		}
	}
	// A stack trace starts where the failure is, but in Python it ends there.
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(paths)
	}
	return paths
}

package find

import (
	"math"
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
	mentions []mention
	// leadWords are the words of the lead, which may name a file such as Makefile.
	leadWords []string
}

// queryTerm says how a query has one of its terms.
type queryTerm struct {
	form      termForm // the strongest
	count     int
	wordCount int  // of a wholeName
	inLead    bool // see leadOf
	isCode    bool // written as a name in a program is
	// namesSubject is true of a single word that is not small talk.
	namesSubject bool
	// isPhrase is true of a pair of words of which neither is a filler or a reply.
	isPhrase bool
	weight   float64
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
	text = words.SpaceOut(text)
	leadStart, leadEnd := leadOf(text)

	stems := stemmers.Get().(*stemmer)
	defer stemmers.Put(stems)
	var previous queryIdentifier // the one just before, unless that was noise
	for start, end := nextIdentifier(text, 0); start < end; start, end = nextIdentifier(text, end) {
		next := queryIdentifier{
			text:   text[start:end],
			inLead: leadStart <= start && start < leadEnd,
			isCode: isWrittenAsCode(text, start, end),
		}
		if next.inLead && len(q.leadWords) < maxMentions {
			q.leadWords = append(q.leadWords, next.text)
		}
		if !isNoise(next.text) {
			next.terms, next.wordCount = stems.appendTerms(nil, next.text)
			next.keywords, _ = words.OfQuery(next.text)
		}
		q.addPair(previous, next)
		q.addIdentifier(next)
		previous = next
	}
	for i := range q.terms {
		q.terms[i].weight = q.terms[i].weigh(i)
	}
	return q
}

// queryIdentifier is a word or a name in a query.
type queryIdentifier struct {
	text           string
	terms          []term // from appendTerms
	wordCount      int
	keywords       []string // its stemmed words, less the fillers
	inLead, isCode bool
}

// leadOf returns where the line that stands for a task's title starts and ends. It is
// the first with more than a greeting or a reply.
func leadOf(text string) (start, end int) {
	for line := range strings.Lines(text) {
		start, end = end, end+len(line)
		if keywords, _ := words.OfQuery(line); !words.AreReply(keywords) {
			break
		}
	}
	return start, end
}

// addPair adds the last word of one identifier with the first word of the next.
func (q *parsedQuery) addPair(first, second queryIdentifier) {
	if first.wordCount == 0 || second.wordCount == 0 {
		return
	}
	pair := first.terms[first.wordCount-1].followedBy(second.terms[0])
	if place := q.add(pair, pairInPhrase, second.inLead); place >= 0 {
		q.terms[place].isPhrase = !words.AreReply(first.keywords) && !words.AreReply(second.keywords)
	}
}

func (q *parsedQuery) addIdentifier(id queryIdentifier) {
	if id.wordCount == 0 || len(id.keywords) == 0 {
		return
	}
	firstNew := len(q.terms)
	if isASCII(id.text) {
		q.addName(id)
	} else { // a run of another script, which may hold filler words too
		for _, word := range id.keywords {
			q.add(termOf(word), oneWord, id.inLead)
		}
	}
	for i := firstNew; i < len(q.terms); i++ {
		q.terms[i].namesSubject = q.terms[i].form == oneWord && !isSmallTalk(id.keywords)
	}
}

func (q *parsedQuery) addName(id queryIdentifier) {
	var place int // of the last term, which stands for the whole
	for i, t := range id.terms {
		form := pairInName
		switch {
		case i < id.wordCount:
			form = oneWord
		case i == len(id.terms)-1:
			form = wholeName
		}
		place = q.add(t, form, id.inLead)
	}
	if place < 0 {
		return
	}
	q.spellings[id.text] = place
	whole := &q.terms[place]
	whole.wordCount = id.wordCount
	whole.isCode = whole.isCode || id.isCode || id.wordCount > 1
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
		q.terms = append(q.terms, queryTerm{form: form})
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

package search

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/situate-dev/situate/context/tokens"
	"github.com/situate-dev/situate/internal/words"
)

// A text relates to a message in any of three ways: they share a name; it has half of
// the words of the message, or of a sentence in it; or it has more of them than chance
// would give any text among so many.
const (
	// wordChance is the chance that a word of a text is a given ordinary word.
	wordChance = 1.0 / 3000
	// chanceMatches is how many texts may be expected to pass for related by chance.
	chanceMatches = 0.3
)

// everydayWords are in so many messages that sharing one with a text is no surprise.
// So are the words of a reply.
var everydayWords = words.StemSet(`
	add back down get here make more need new off one only out over thing up use want way`)

// IsSmallTalk reports whether a message has no word worth recalling anything for.
func IsSmallTalk(message string) bool {
	keywords, _ := words.OfQuery(ends(message, queryEnd))
	return words.AreReply(keywords)
}

// relation decides which texts relate to one message.
type relation struct {
	names     termSet
	everyday  termSet
	sentences []sentence // the whole message counts as one too
	keywords  int
	texts     int
	length    float64 // of an average text
}

// sentence is related to the texts that have enough of its terms.
type sentence struct {
	terms  termSet
	enough int
}

func newRelation(message string, keywords []string, r *keywordSearch) relation {
	rel := relation{keywords: len(keywords), texts: r.texts, length: float64(r.words) / float64(r.texts)}
	bitOf := map[string]termSet{}
	for i, t := range r.terms {
		bitOf[t.word] = 1 << i
		if t.isName {
			rel.names |= 1 << i
		} else if everydayWords()[t.word] || words.IsReply(t.word) {
			rel.everyday |= 1 << i
		}
	}
	add := func(keywords []string, least int) {
		s := sentence{enough: max((len(keywords)+1)/2, least)}
		for _, word := range keywords {
			s.terms |= bitOf[word]
		}
		if s.terms.size() >= s.enough {
			rel.sentences = append(rel.sentences, s)
		}
	}
	add(keywords, 1)
	for _, text := range sentencesOf(message) {
		keywords, _ := words.OfQuery(text)
		if strings.HasSuffix(text, "?") {
			add(keywords, 1)
		} else {
			add(keywords, 3)
		}
	}
	return rel
}

// holds reports whether a text with these terms relates to the message.
func (rel relation) holds(terms termSet) bool {
	if terms&^rel.everyday == 0 {
		return false
	}
	if terms&rel.names != 0 {
		return true
	}
	for _, s := range rel.sentences {
		if (terms & s.terms).size() >= s.enough {
			return true
		}
	}
	// The chance that one text has just so many of the message's words is binomial.
	expected, chance := float64(rel.texts), 1-math.Pow(1-wordChance, rel.length)
	for i := range terms.size() {
		expected *= chance * float64(rel.keywords-i) / float64(i+1)
	}
	return expected < chanceMatches
}

// sentencesOf splits at line ends, and after a closing mark that a space follows.
func sentencesOf(message string) (sentences []string) {
	start, previous := 0, ' '
	for at, r := range message + "\n" {
		if r == '\n' || r == ' ' && strings.ContainsRune(".!?:", previous) {
			if text := strings.TrimSpace(message[start:at]); text != "" {
				sentences = append(sentences, text)
			}
			start = at
		}
		previous = r
	}
	return sentences
}

// namesIn returns those of the wanted words that the message uses as a name.
func namesIn(message string, wanted func(word string) bool) map[string]bool {
	names := map[string]bool{}
	isSeparator := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Latin, unicode.Digit, unicode.Mark) }
	for _, sentence := range sentencesOf(message) {
		hasSmallLetters := strings.ContainsFunc(sentence, unicode.IsLower)
		for i, written := range strings.FieldsFunc(sentence, isSeparator) {
			found := words.OfText(written)
			if len(found) == 0 || names[found[0]] || !wanted(found[0]) {
				continue
			}
			first, _ := utf8.DecodeRuneInString(written)
			capitalised := i > 0 && hasSmallLetters && unicode.IsUpper(first)
			if len(written) > 2 && (capitalised || isUncommon(written, found[0])) {
				names[found[0]] = true
			}
		}
	}
	return names
}

// isUncommon takes a tokenizer's vocabulary for the list of common words: each is one token.
func isUncommon(written, stem string) bool {
	if !strings.ContainsFunc(written, unicode.IsLetter) {
		return len(written) > len("2026")
	}
	for _, form := range []string{strings.ToLower(written), stem, stem + "e"} {
		if tokens.CL100K().Count(" "+form) == 1 {
			return false
		}
	}
	return true
}

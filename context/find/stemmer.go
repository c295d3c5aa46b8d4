package find

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/situate-dev/situate/internal/words"
)

// maxIdentifier is the length past which an ASCII identifier is taken for data.
const maxIdentifier = 64

var stemmers = sync.Pool{New: func() any {
	s := new(stemmer)
	clear(s.stems[:]) // as in newTermCache
	return s
}}

// stemmer turns identifiers into terms. It remembers the words that it stemmed last.
type stemmer struct {
	// Each has the high bits of a word's hash, and below them its term.
	stems [1 << 14]uint64
}

func (s *stemmer) stem(word string) term {
	hash := hashOfWord(word)
	known := &s.stems[hash%uint64(len(s.stems))]
	if *known>>termBits != hash>>termBits {
		stem := termOf(words.Stem(strings.ToLower(word)))
		*known = hash>>termBits<<termBits | uint64(stem)
	}
	return term(*known % (1 << termBits))
}

// appendTerms appends the terms of an identifier: its words, each pair of
// neighbours, and last the whole of it. It also returns how many words there are.
func (s *stemmer) appendTerms(terms []term, identifier string) (all []term, wordCount int) {
	first := len(terms)
	if !isASCII(identifier) { // package words gives its own pairs
		for _, stem := range words.OfText(identifier) {
			terms = append(terms, termOf(stem))
		}
		return terms, len(terms) - first
	}
	if len(identifier) > maxIdentifier {
		return terms, 0
	}
	for part := range words.Parts(identifier) {
		terms = append(terms, s.stem(part))
	}
	single := terms[first:]
	if len(single) < 2 {
		return terms, len(single)
	}
	whole := single[0]
	for i := 1; i < len(single); i++ {
		terms = append(terms, single[i-1].followedBy(single[i]))
		whole = whole.followedBy(single[i])
	}
	if len(single) > 2 { // otherwise the pair is the whole
		terms = append(terms, whole)
	}
	return terms, len(single)
}

// appendPhrase appends the terms of each identifier in a name, a path or a heading,
// and the pairs across them. It also returns how many words there are.
func (s *stemmer) appendPhrase(terms []term, phrase string) (all []term, wordCount int) {
	var previous term
	for start, end := nextIdentifier(phrase, 0); start < end; start, end = nextIdentifier(phrase, end) {
		first := len(terms)
		var count int
		terms, count = s.appendTerms(terms, phrase[start:end])
		if count == 0 {
			continue
		}
		if wordCount > 0 {
			terms = append(terms, previous.followedBy(terms[first]))
		}
		previous = terms[first+count-1]
		wordCount += count
	}
	return terms, wordCount
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

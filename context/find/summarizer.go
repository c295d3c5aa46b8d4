package find

import (
	"iter"
	"strings"
	"sync"
	"unsafe"

	"github.com/situate-dev/situate/internal/text/plain"
)

// summarizer makes the summaries of files, one after another, in the same memory.
type summarizer struct {
	scanned     scannedText
	identifiers identifierCounter
	cache       *termCache
	counts      termCounter
	definitions []byte
	encoder     summaryEncoder
}

var summarizers = sync.Pool{New: func() any { return &summarizer{cache: newTermCache()} }}

// maxTermsInFile is passed only by data such as hashes, in which every word is new.
const maxTermsInFile = 1 << 16

// summarize returns the summary of a file's first bytes, and keeps none of them.
func summarize(name string, head []byte) string {
	s := summarizers.Get().(*summarizer)
	stems := stemmers.Get().(*stemmer)
	s.scanned.scan(textOf(head))
	identifiers := s.countTerms(stems)
	s.markDefinitions(stems, definitionsIn(name, &s.scanned))
	terms := s.counts.take()
	terms = terms[:min(len(terms), maxTermsInFile)]
	made := s.encoder.encode(len(head), identifiers, terms, s.definitions)
	// Not deferred, since after a panic they would hold half of this file's counts.
	stemmers.Put(stems)
	summarizers.Put(s)
	return string(made)
}

// textOf returns "" for a binary file that its name did not give away. The text may share head's memory.
func textOf(head []byte) string {
	// Not a copy, which would make garbage of every byte that is read.
	text := unsafe.String(unsafe.SliceData(head), len(head))
	if plain.IsUTF16(text) {
		text = plain.Decode(text)
	}
	const lookedAt = 8000 // as git does, so a later NUL in a string does not hide a source file
	if strings.Contains(text[:min(len(text), lookedAt)], "\x00") {
		return ""
	}
	if !strings.Contains(text, "\n") { // its lines may end in CR alone
		text = plain.LF(text)
	}
	return strings.TrimPrefix(text, plain.Mark)
}

// countTerms counts the terms of the text, and returns how many of its identifiers have any.
func (s *summarizer) countTerms(stems *stemmer) (identifiers int) {
	for list := range s.identifiers.count(&s.scanned) {
		s.cache.fetch(list)
		for _, used := range list {
			terms := s.cache.termsOf(stems, s.scanned.text[used.start:used.end], used.hash)
			s.counts.add(terms, 0, used.uses)
			if len(terms) > 0 {
				identifiers += int(used.uses)
			}
		}
	}
	return identifiers
}

// markDefinitions flags the terms of the defined names, and fills definitions.
func (s *summarizer) markDefinitions(stems *stemmer, defined iter.Seq2[int, string]) {
	s.definitions = s.definitions[:0]
	for line, name := range defined {
		s.definitions = appendDefinition(s.definitions, line, name)
		for start, end := nextIdentifier(name, 0); start < end; start, end = nextIdentifier(name, end) {
			terms := s.cache.termsOf(stems, name[start:end], hashOf(name[start:end]))
			s.counts.add(terms, inDefinition, 0)
			if isWholeName := end-start == len(name); isWholeName && len(terms) > 0 {
				s.counts.add(terms[len(terms)-1:], isDefinition, 0)
			}
		}
	}
}

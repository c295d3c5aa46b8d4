package secrets

import (
	"strings"
	"sync"

	"github.com/situate-dev/situate/secrets/internal/match"
)

// The limits past which a value is masked only as it is.
const (
	maxEncodedValue = 128 << 10 // bytes of one value
	maxFormBytes    = 8 << 20   // bytes of all forms of one source's values
)

// secret is a value to mask.
type secret struct {
	name   string // "" if it is never revealed
	value  string
	source int // whose budget its forms count against
}

// index finds the forms of a list of secrets and names what it found.
type index struct {
	set       *match.Set
	scanners  sync.Pool
	owners    []string             // the secret's name for each pattern
	whole     map[string]wholeForm // texts that can be written back
	multiLine map[string][]secret  // by their collapsed text
	overLimit map[int]bool         // sources with values masked only as they are
}

type wholeForm struct{ name, form string }

// indexer collects the patterns for an index.
type indexer struct {
	*index
	patterns []match.Pattern
	size     int
}

// newIndex prefers earlier secrets where two share a text.
func newIndex(list []secret, isMarker func(string) bool) *index {
	x := indexer{index: &index{
		whole:     make(map[string]wholeForm, 6*len(list)),
		multiLine: map[string][]secret{},
		overLimit: map[int]bool{},
	}}
	var masked []secret
	for _, s := range list {
		if longEnough(s.value) && !isMarker(s.value) {
			masked = append(masked, s)
			x.addWhole(s, "", s.value, match.Exact)
		}
	}
	spent := map[int]int{}
	for _, s := range masked {
		if len(s.value) > maxEncodedValue || spent[s.source] > maxFormBytes {
			x.overLimit[s.source] = true
			continue
		}
		before := x.size
		x.addForms(s)
		x.addLines(s)
		spent[s.source] += x.size - before
	}
	x.set = match.Compile(x.patterns)
	return x.index
}

func (x *indexer) add(s secret, text string, kind match.Kind) {
	if kind == match.Folded && len(text) < minEncoded {
		return
	}
	if kind == match.Exact && strings.Contains(text, opener) {
		kind = match.Unbroken
	}
	x.patterns, x.owners = append(x.patterns, match.Pattern{Text: text, Kind: kind}), append(x.owners, s.name)
	x.size += len(text)
}

func (x *indexer) addWhole(s secret, form, text string, kind match.Kind) {
	known, found := x.whole[text]
	if !found || kind == match.Folded && known.form == "" { // a value may be another's base64, which can be folded
		x.add(s, text, kind)
	}
	if !found || known.name == "" && s.name != "" {
		x.whole[text] = wholeForm{s.name, form}
	}
}

func (x *indexer) addForms(s secret) {
	for _, p := range partsOf(s.value) {
		plain := !strings.ContainsFunc(p.text, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' && r != '.' })
		for i, e := range codecs {
			if plain && i > 0 && e.kind == match.Exact {
				continue // none of those changes it
			}
			if text := e.encode(p.text); longEnough(text) {
				x.addWhole(s, formName(p, e), text, e.kind)
			}
		}
		for _, core := range base64Cores(p.text) {
			x.add(s, core, match.Folded)
		}
	}
}

func (x *indexer) addLines(s secret) {
	value := withLF(trim(s.value))
	collapsed := match.Collapse(value)
	if !strings.Contains(value, "\n") || len(collapsed) < minSpaced {
		return
	}
	x.add(s, collapsed, match.Spaced)
	if s.name != "" && len(x.multiLine[collapsed]) < 8 {
		x.multiLine[collapsed] = append(x.multiLine[collapsed], s)
	}
	x.addWhole(s, "lines-flat", strings.ReplaceAll(value, "\n", ""), match.Exact)
	for line := range strings.Lines(value) {
		if line = trim(line); len(line) >= minLine && !isArmour(line) {
			x.add(s, line, match.Exact)
		}
	}
}

// markerFor returns what replaces a span, whose text is given.
func (x *index) markerFor(span match.Span, text []byte) string {
	if span.Pattern < 0 {
		return escapedOpener
	}
	whole := x.whole[string(text)]
	if whole.name != "" {
		return marker(whole.name, whole.form)
	}
	if len(x.multiLine) > 0 {
		for _, s := range x.multiLine[match.Collapse(string(text))] {
			if form, ok := layoutOf(s.value, string(text)); ok {
				return marker(s.name, form)
			}
		}
	}
	return x.refusedMarker(span)
}

// refusedMarker returns a marker for span that cannot be revealed.
func (x *index) refusedMarker(span match.Span) string {
	if name := x.owners[span.Pattern]; name != "" {
		return marker(name, partialForm)
	}
	return hiddenMarker
}

// scanner returns a scanner to hand back to x.scanners.
func (x *index) scanner() *match.Scanner {
	if s, ok := x.scanners.Get().(*match.Scanner); ok {
		s.Reset()
		return s
	}
	return x.set.NewScanner()
}

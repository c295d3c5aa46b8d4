package secrets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// MaskJSON applies [Vault.Mask] to the strings, keys and numbers of a document,
// however they are escaped, and returns a valid copy. A number that holds a
// secret becomes a string. Everything else keeps its bytes.
func (v *Vault) MaskJSON(doc []byte) ([]byte, error) { return v.maskJSON(doc, v.Mask) }

// MaskResultJSON is [Vault.MaskJSON] with [Vault.MaskResult] for each string:
// apply it once to a tool's result that the model may write back. A number that
// holds a secret comes back as a string.
func (v *Vault) MaskResultJSON(doc []byte) ([]byte, error) { return v.maskJSON(doc, v.MaskResult) }

func (v *Vault) maskJSON(doc []byte, mask func(string) string) ([]byte, error) {
	doc, err := rewriteJSON(doc, func(text string) (string, error) { return mask(text), nil })
	if err != nil {
		return nil, err
	}
	return v.open().maskAcrossScalars(doc), nil
}

// RevealJSON applies [Revealer.Reveal] to the strings and keys of a document
// and returns a copy. Values are escaped, so none can change the document's
// shape. Everything else keeps its bytes. So do empty arguments, which some
// models send to a tool without parameters.
func (r *Revealer) RevealJSON(doc []byte) ([]byte, error) {
	if len(bytes.TrimSpace(doc)) == 0 {
		return bytes.Clone(doc), nil
	}
	return rewriteJSON(doc, func(text string) (string, error) {
		revealed, err := r.Reveal(text)
		if utf8.ValidString(text) && !utf8.ValidString(revealed) {
			return "", errors.New("a secret is not valid UTF-8, so JSON cannot carry it")
		}
		return revealed, err
	})
}

// rewriteJSON returns a copy of doc in which each string or number that change
// alters is replaced by a string.
func rewriteJSON(doc []byte, change func(string) (string, error)) ([]byte, error) {
	if !json.Valid(doc) {
		var offset int64 // the parser's own message quotes the document
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(doc, new(json.RawMessage))); ok {
			offset = syntax.Offset
		}
		return nil, fmt.Errorf("invalid JSON at byte %d", offset)
	}
	out, copied := make([]byte, 0, len(doc)), 0
	for start, end := range scalars(doc) {
		var text string
		if token := doc[start:end]; !bytes.Contains(token, []byte(`\`)) {
			text = string(bytes.Trim(token, `"`))
		} else if err := json.Unmarshal(token, &text); err != nil {
			return nil, fmt.Errorf("invalid JSON at byte %d", start)
		}
		changed, err := change(text)
		if err != nil {
			return nil, err
		}
		if changed != text {
			out = append(append(out, doc[copied:start]...), `"`+escapeJSON(changed)+`"`...)
			copied = end
		}
	}
	return append(out, doc[copied:]...), nil
}

// scalars yields where each string and number of a valid document starts and ends.
func scalars(doc []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(doc); start++ {
			end := start + 1
			switch b := doc[start]; {
			case b == '"':
				for doc[end] != '"' {
					end += unitSize(doc[end:])
				}
				end++
			case b == '-' || '0' <= b && b <= '9':
				for end < len(doc) && strings.IndexByte("0123456789+-.eE", doc[end]) >= 0 {
					end++
				}
			default:
				continue
			}
			if !yield(start, end) {
				return
			}
			start = end - 1
		}
	}
}

// unitSize returns the size of the character or escape that starts text.
func unitSize(text []byte) int {
	switch {
	case text[0] != '\\':
		_, size := utf8.DecodeRune(text)
		return size
	case text[1] == 'u':
		return len(`\u0000`)
	}
	return len(`\n`)
}

// maskAcrossScalars masks what only the raw bytes show: a secret that is itself
// JSON and is part of the document, or one pasted into a string unescaped.
func (c *vaultContent) maskAcrossScalars(doc []byte) []byte {
	scanner := c.index.scanner()
	defer c.index.scanners.Put(scanner)
	c.scan(scanner, doc, false, true)
	spans := scanner.Spans
	if len(spans) == 0 {
		return doc
	}
	out, copied := make([]byte, 0, len(doc)), 0
	for start, end := range scalars(doc) {
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		if len(spans) == 0 || spans[0].Start >= end {
			continue
		}
		out, copied = append(append(out, doc[copied:start]...), '"'), end
		if doc[start] == '"' {
			start, end = start+1, end-1
		}
		marked := -1 // the start of the span whose marker was written last
		for start < end {
			next := start + unitSize(doc[start:])
			for len(spans) > 0 && spans[0].End <= start {
				spans = spans[1:]
			}
			if len(spans) == 0 || spans[0].Start >= next {
				out = append(out, doc[start:next]...)
			} else if marked != spans[0].Start {
				out, marked = append(out, c.index.refusedMarker(spans[0])...), spans[0].Start
			}
			start = next
		}
		out = append(out, '"')
	}
	return append(out, doc[copied:]...)
}

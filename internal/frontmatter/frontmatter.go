// Package frontmatter reads the "key: value" block between two --- lines at the
// top of a Markdown file.
//
// Everyday front matter is often not YAML ("description: Use when: deploying",
// "globs: *.ts,*.tsx"). So each top-level key is read on its own: as YAML where
// that gives a text or a list of texts, and otherwise as it was typed. Aliases
// are never expanded; *name is a glob far more often than an alias.
package frontmatter

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/situate-dev/situate/internal/formats"
)

// The limits on one block.
const (
	MaxBytes = 64 << 10
	MaxKeys  = 256
)

// Document is a parsed file. Keys are looked up in any letter case.
type Document struct {
	Body     string   // the text after the front matter, less leading blank lines; all of it if there is none
	BodyLine int      // the line of the file at which Body starts, from 1
	Problem  *Problem // the first fault; nil if there is none
	fields   []field
	block    string // between the fences, as typed
}

// Problem says why front matter is malformed. It never quotes the file.
type Problem struct {
	Line  int
	Cause string
}

type field struct {
	key  string
	line int
	value
}

// Parse splits text, which has LF line ends and no BOM, into keys and body. It
// never fails: after a Problem, the keys that could be read are still there.
func Parse(text string) Document {
	doc, blockLine := split(text)
	if doc.block != "" {
		doc.readFields(doc.block, blockLine)
	}
	return doc
}

// Body returns the Body and BodyLine that [Parse] would, without the cost of reading
// the keys. Its lines may also end in CRLF.
func Body(text string) (body string, line int) {
	doc, _ := split(text)
	return doc.Body, doc.BodyLine
}

// split returns a document with no keys yet, and the line at which its block starts.
func split(text string) (doc Document, blockLine int) {
	rest, opening := skipBlankLines(text, 1)
	first, rest, _ := strings.Cut(rest, "\n")
	if !isFence(first) {
		return Document{Body: text, BodyLine: 1}, 0
	}
	size, number := 0, opening
	for line := range strings.Lines(rest) {
		number++
		if isFence(line) {
			doc.Body, doc.BodyLine = skipBlankLines(rest[size+len(line):], number+1)
			doc.block = rest[:size]
			return doc, opening + 1
		}
		if size += len(line); size > MaxBytes {
			break
		}
	}
	doc = Document{Body: text, BodyLine: 1}
	// Without a key after it, a lone --- is Markdown's horizontal rule.
	rest, _ = skipBlankLines(rest, 0)
	first, _, _ = strings.Cut(rest, "\n")
	if _, _, ok := cutKey(strings.TrimSpace(first)); ok {
		cause := "the front matter has no closing ---"
		if size > MaxBytes {
			cause += " within 64 KiB"
		}
		doc.fail(opening, cause)
	}
	return doc, 0
}

// String returns the key's text, trimmed, or "" if it is absent or null. A list
// or a mapping is returned as it was typed.
func (d Document) String(key string) string { return d.find(key).text }

// Prose is String for a title or a description. In one without quotes, a # starts
// a comment only before a space: "Fixes issue #12" stays whole.
func (d Document) Prose(key string) string {
	f := d.find(key)
	return cmp.Or(f.prose, f.text)
}

// Verbatim is Prose for a file of APX, which knows no comments: a value on one
// line without quotes is that whole line.
func (d Document) Verbatim(key string) string {
	return cmp.Or(d.find(key).verbatim, d.Prose(key))
}

// Masked returns the keys as they read when mask is applied to the front matter
// as typed, or false if it changes nothing. Masking a parsed value is not enough:
// parsing splits a secret at a comma, cuts it at a # and rewrites its escapes.
func (d Document) Masked(mask func(string) string) (Document, bool) {
	if d.block == "" {
		return d, false
	}
	masked := Document{block: mask(d.block)}
	if masked.block == d.block {
		return d, false
	}
	masked.readFields(masked.block, 2)
	return masked, true
}

// Bool returns the key's value, quoted or not, as [formats.ParseBool] reads it.
func (d Document) Bool(key string) (value, ok bool) { return formats.ParseBool(d.String(key)) }

// List returns the items of a list, or of a text split at the commas and line
// ends that are outside braces, brackets and quotes. Empty items are dropped.
func (d Document) List(key string) []string { return slices.Clone(d.find(key).items) }

// FlatList is List with the items of a list split at their commas too.
func (d Document) FlatList(key string) (items []string) {
	for _, item := range d.find(key).items {
		items = append(items, splitItems(item)...)
	}
	return items
}

// Line returns the line of the file that holds the key, or 0 if it is absent.
func (d Document) Line(key string) int { return d.find(key).line }

// Keys returns the top-level keys as they were spelled, in order.
func (d Document) Keys() []string {
	var keys []string
	for _, f := range d.fields {
		keys = append(keys, f.key)
	}
	return keys
}

func (d Document) find(key string) field {
	for _, f := range d.fields {
		if strings.EqualFold(f.key, key) {
			return f
		}
	}
	return field{}
}

func (d *Document) fail(line int, cause string) {
	if d.Problem == nil {
		d.Problem = &Problem{line, cause}
	}
}

// readFields reads block, whose first line is line number first of the file.
func (d *Document) readFields(block string, first int) {
	d.readSplit(block, first, func(int) bool { return true })
	if d.Problem == nil {
		return
	}
	// In YAML, a line inside quotes or brackets may look like a key and be none.
	if isKeyLine := yamlKeyLines(block); isKeyLine != nil {
		d.Problem, d.fields = nil, nil
		d.readSplit(block, first, func(i int) bool { return isKeyLine[i] })
	}
}

// readSplit starts a field at each "key: value" line whose index mayStart accepts.
func (d *Document) readSplit(block string, first int, mayStart func(int) bool) {
	lines := strings.Split(block, "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return !isBlankOrComment(line) })
	if start < 0 {
		return
	}
	indent := lines[start][:len(lines[start])-len(strings.TrimLeft(lines[start], " \t"))]
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], indent)
	}
	for count := 0; start < len(lines); count++ {
		if count == MaxKeys {
			d.fail(first+start, "the front matter has more than 256 keys")
			return
		}
		end := start + 1
		for ; end < len(lines); end++ {
			if _, _, ok := cutKey(lines[end]); ok && mayStart(end) {
				break
			}
		}
		d.readField(lines[start:end], first+start)
		start = end
	}
}

// readField reads one key with the lines that continue its value.
func (d *Document) readField(lines []string, number int) {
	key, rest, ok := cutKey(lines[0])
	if !ok {
		d.fail(number, notAKey)
		return
	}
	lines[0] = rest
	v, problem := parseValue(key, lines)
	if problem != nil {
		d.fail(number+problem.Line, problem.Cause)
		return
	}
	switch earlier := d.find(key); {
	case earlier.line == 0:
		d.fields = append(d.fields, field{key, number, v})
	case earlier.text != v.text:
		d.fail(number, "the front matter gives this key twice, with different values")
	}
}

const notAKey = `this line of the front matter is not "key: value"`

// cutKey splits an unindented "key: value" line.
func cutKey(line string) (key, rest string, ok bool) {
	key, rest, ok = strings.Cut(line, ":")
	key = unquote(strings.TrimRight(key, " \t"))
	if !ok || key == "" || key[0] == ' ' || key[0] == '-' || strings.HasPrefix(rest, "//") {
		return "", "", false
	}
	return key, rest, !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$/ ", r)
	})
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// skipBlankLines returns text from its first line that is not blank, and that
// line's number, given the number of the first.
func skipBlankLines(text string, number int) (string, int) {
	blank := text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))]
	return text[strings.LastIndexByte(blank, '\n')+1:], number + strings.Count(blank, "\n")
}

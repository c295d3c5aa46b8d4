package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/situate-dev/situate/internal/frontmatter"
)

// YAML is edited by lines, one top-level key at a time. Encoding a whole file
// again would respell it, and front matter is often not YAML at all.

// editProfileYAML edits agent.yaml. Each edit is read back, and refused if it
// changed another key, as it could in a file that uses {…} or anchors.
func editProfileYAML(name, old string, keys []profileKey) (string, error) {
	text := old
	for _, key := range keys {
		doc, fault := parseYAMLNode(text)
		if fault == nil && isGiven(doc) && doc.kind != objectNode {
			fault = &syntaxFault{cause: "not a mapping"}
		}
		if fault != nil {
			return "", faultIn(name, fault)
		}
		have := doc.get(key.name)
		if key.isSaidBy(have) {
			continue
		}
		lines := slices.Collect(strings.Lines(text))
		if len(doc.items) == 0 {
			lines = slices.DeleteFunc(lines, func(line string) bool { return isOneOf(strings.TrimSpace(line), "{} null ~") })
		}
		var starts []int
		for _, item := range doc.items {
			starts = append(starts, item.line)
		}
		text = spliceKey(lines, starts, have.line, len(lines), key.name, asYAML(key.value), " ")
		after, fault := parseYAMLNode(text)
		others := func(n node) string { n.kind = objectNode; return n.without(key.name).canonicalJSON(asItIs) }
		if fault != nil || !key.isSaidBy(after.get(key.name)) || others(after) != others(doc) {
			return "", cannotSplice(name, key)
		}
	}
	return text, nil
}

func cannotSplice(name string, key profileKey) error {
	return fmt.Errorf("%s, with %s changed in place, %w; give each key its own lines", name, key.name, ErrMalformed)
}

// editAgentFile edits the front matter and the body of an APC agent.
func editAgentFile(name, old string, keys []profileKey, body *string) (string, error) {
	text := old
	doc := frontmatter.Parse(withLF(text))
	if doc.Problem != nil {
		return "", faultIn(name, &syntaxFault{line: doc.Problem.Line, cause: doc.Problem.Cause})
	}
	for _, key := range keys {
		if key.isSaidBy(frontValue(doc, key)) {
			continue
		}
		lines := slices.Collect(strings.Lines(text))
		if doc.BodyLine == 1 {
			lines = slices.Collect(strings.Lines(withLineEndsOf(old, "---\n---\n\n") + text))
			doc.BodyLine = 3
		}
		closing := min(doc.BodyLine-1, len(lines)) - 1
		for strings.TrimSpace(lines[closing]) != "---" {
			closing--
		}
		var starts []int
		for _, key := range doc.Keys() {
			starts = append(starts, doc.Line(key))
		}
		text = spliceKey(lines, starts, doc.Line(key.name), closing, key.name, asFrontMatter(key.value), "\n") // to APX, a comment would be part of the value
		if doc = frontmatter.Parse(withLF(text)); doc.Problem != nil || !key.isSaidBy(frontValue(doc, key)) {
			return "", cannotSplice(name, key)
		}
	}
	if body != nil && !sameText(doc.Body, *body) {
		text = withBody(text, doc, *body)
	}
	// APX finds no body if the two fences touch.
	if rest, touch := strings.CutPrefix(text, "---\n---\n"); touch && text != old {
		text = "---\n\n---\n" + rest
	}
	return text, nil
}

func withBody(text string, doc frontmatter.Document, body string) string {
	lines := slices.Collect(strings.Lines(text))
	front := strings.Join(lines[:min(doc.BodyLine-1, len(lines))], "")
	if front == "" {
		front = withLineEndsOf(text, "---\n---\n\n") // or a body that starts with --- would pass for front matter
	}
	return front + withLineEndsOf(text, lineEndAfter(front)+body+"\n")
}

// asYAML returns what follows a key's colon, or "" for null.
func asYAML(value node) string {
	if !isGiven(value) {
		return ""
	}
	var encoded yaml.Node
	_ = encoded.Encode(map[string]any{"k": value.plain(asItIs)}) // strings, booleans and lists always encode
	if value.kind == listNode {
		encoded.Content[1].Style = yaml.FlowStyle
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(&encoded)
	return strings.TrimPrefix(out.String(), "k: ")
}

// asFrontMatter is asYAML on one line and with the fewest escapes. APX reads the
// rest of a key's line less one pair of quotes, and splits lists at commas.
func asFrontMatter(value node) string {
	text := value.text
	if names, _ := value.asNames(); value.kind == listNode && len(names) > 0 {
		text = strings.Join(names, ", ")
	} else if value.kind != stringNode {
		return asYAML(value)
	}
	for _, spelling := range []string{text, `"` + text + `"`, "'" + text + "'"} {
		read, fault := parseYAMLNode("k: " + spelling)
		if fault == nil && read.get("k").kind == stringNode && read.get("k").text == text && !strings.Contains(text, "\n") {
			return spelling
		}
	}
	return strconv.Quote(text) // Go's escapes are YAML's too
}

func frontValue(doc frontmatter.Document, key profileKey) node {
	switch {
	case doc.String(key.name) == "":
		return node{}
	case key.name == keyDescription:
		return node{kind: stringNode, text: doc.Prose(key.name)}
	case key.value.kind != listNode:
		return node{kind: stringNode, text: doc.String(key.name)}
	}
	list := node{kind: listNode}
	for _, item := range doc.List(key.name) {
		list.items = append(list.items, node{kind: stringNode, text: item})
	}
	return list
}

// spliceKey replaces the key that starts on line at, from 1, or adds it if at is
// 0. starts are the first lines of all keys, and lines[:end] holds them all. The
// value is what follows the colon, and "" removes the key. Comments stay.
func spliceKey(lines []string, starts []int, at, end int, name, value, beforeComment string) string {
	model, from := strings.Join(lines, ""), end
	var inline string
	var kept []string
	if at > 0 && at <= end {
		from = at - 1
		for _, start := range starts {
			if start > at {
				end = min(end, start-1)
			}
		}
		if spelled, _, _ := strings.Cut(lines[from], ":"); strings.EqualFold(spelled, name) {
			name = spelled
		}
		inline, kept = commentsIn(lines[from:end])
	}
	var entry string
	if value != "" {
		first, rest, _ := strings.Cut(name+": "+value, "\n")
		entry = strings.TrimSpace(first+beforeComment+inline) + "\n" + rest
	} else if inline != "" {
		entry = inline + "\n"
	}
	before := strings.Join(lines[:from], "")
	return before + withLineEndsOf(model, lineEndAfter(before)+entry) + strings.Join(slices.Concat(kept, lines[end:]), "")
}

// commentsIn returns the comment on a key's first line, and the comment lines and
// closing blank lines below it.
func commentsIn(entry []string) (inline string, below []string) {
	var doc yaml.Node
	isBlock := false
	if yaml.Unmarshal([]byte(entry[0]), &doc) == nil && len(doc.Content) == 1 && len(doc.Content[0].Content) == 2 {
		key, value := doc.Content[0].Content[0], doc.Content[0].Content[1]
		inline, isBlock = key.LineComment+value.LineComment, value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	}
	blanks := 0 // at the end of below
	for _, line := range entry[1:] {
		switch trimmed := strings.TrimLeft(line, " \t"); {
		case strings.TrimSpace(line) == "":
			below, blanks = append(below, line), blanks+1
		case trimmed[0] == '#' && (!isBlock || trimmed == line):
			below, blanks = append(below, trimmed), 0 // indented, it could join a new block of text
		default:
			below, blanks = below[:len(below)-blanks], 0
		}
	}
	return strings.TrimSpace(inline), below
}

package project

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// The limits on one JSON or YAML file, with its aliases expanded.
const (
	maxSettingsBytes = 1 << 20
	maxNodes         = 50_000
	maxNesting       = 64
	maxValueMarks    = 3 * maxNodes // one value may have a line end, a dash and a bracket
)

type nodeKind uint8

const (
	nullNode nodeKind = iota
	boolNode
	numberNode
	stringNode
	listNode
	objectNode
)

// node is a JSON or YAML value that knows its line. The zero node is null,
// which every format here treats as absent.
type node struct {
	kind  nodeKind
	key   string // if it is a member of an object
	text  string // of a scalar; booleans and numbers as JSON spells them
	items []node // of a list or an object
	line  int
}

// syntaxFault says why a file gave no node. It never quotes the file, as the
// parsers' own errors do.
type syntaxFault struct {
	line    int
	cause   string
	tooMuch bool
}

func (f *syntaxFault) Error() string {
	if f.line == 0 {
		return f.cause
	}
	return fmt.Sprintf("line %d: %s", f.line, f.cause)
}

func overLimit() *syntaxFault {
	return &syntaxFault{cause: "over the limit of 1 MiB, 50,000 values or 64 levels of nesting", tooMuch: true}
}

// nodeBudget stops the conversion of a file that is past a limit.
type nodeBudget struct {
	nodes, bytes int
	spent        bool
}

func (b *nodeBudget) take(depth, bytes int) bool {
	b.nodes++
	b.bytes += bytes
	b.spent = b.spent || b.nodes > maxNodes || b.bytes > maxSettingsBytes || depth > maxNesting
	return !b.spent
}

// tooDense spares the parsers a file that is plainly past the limits: they
// recurse, and build a large tree from a few bytes a value.
func tooDense(text string) bool {
	return len(text) > maxSettingsBytes ||
		strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ",") > 2*maxNodes
}

// valueMarks estimates the values in JSON or YAML from the marks that start one.
func valueMarks(text string) (marks int) {
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "-\t", "? ", "?\t"} {
		marks += strings.Count(text, mark)
	}
	return marks
}

// parseJSONNode reads JSON with comments and trailing commas. Blank text is null.
func parseJSONNode(text string) (node, *syntaxFault) {
	if tooDense(text) {
		return node{}, overLimit()
	}
	if strings.TrimSpace(text) == "" {
		return node{}, nil
	}
	value, err := hujson.Parse([]byte(text + "\n")) // a comment must end in a newline
	if err != nil {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // 0 names the whole file
		last := 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
		return node{}, &syntaxFault{line: min(line, last), cause: "not valid JSON"}
	}
	c := jsonConverter{text: text, line: 1}
	if n := c.convert(value, 0); !c.spent {
		return n, nil
	}
	return node{}, overLimit()
}

type jsonConverter struct {
	nodeBudget
	text         string
	offset, line int
}

// lineAt must be asked in file order.
func (c *jsonConverter) lineAt(offset int) int {
	c.line += strings.Count(c.text[c.offset:offset], "\n")
	c.offset = offset
	return c.line
}

func (c *jsonConverter) convert(value hujson.Value, depth int) node {
	if !c.take(depth, 0) {
		return node{}
	}
	n := node{line: c.lineAt(value.StartOffset)}
	switch v := value.Value.(type) {
	case *hujson.Object:
		n.kind = objectNode
		for _, member := range v.Members {
			line := c.lineAt(member.Name.StartOffset)
			item := c.convert(member.Value, depth+1)
			item.key, item.line = member.Name.Value.(hujson.Literal).String(), line
			n.items = append(n.items, item)
		}
	case *hujson.Array:
		n.kind = listNode
		for _, element := range v.Elements {
			n.items = append(n.items, c.convert(element, depth+1))
		}
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			n.kind, n.text = stringNode, v.String()
		case '0':
			n.kind, n.text = numberNode, string(v)
		case 't', 'f':
			n.kind, n.text = boolNode, string(v)
		}
	}
	return n
}

// parseYAMLNode reads the first document. Blank text is null.
func parseYAMLNode(text string) (node, *syntaxFault) {
	if tooDense(text) || strings.Count(text, "\n") > maxNodes || valueMarks(text) > maxValueMarks {
		return node{}, overLimit()
	}
	var doc yaml.Node // decoding to a Node expands no alias
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		line := 1 // the library leaves the first line's number out
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d", &line)
		return node{}, &syntaxFault{line: line, cause: "not valid YAML"}
	}
	if len(doc.Content) == 0 {
		return node{}, nil
	}
	var budget nodeBudget
	if n := convertYAML(doc.Content[0], &budget, 0); !budget.spent {
		return n, nil
	}
	return node{}, overLimit()
}

func convertYAML(y *yaml.Node, budget *nodeBudget, depth int) node {
	if !budget.take(depth, len(y.Value)) {
		return node{}
	}
	n := node{line: y.Line}
	switch y.Kind {
	case yaml.AliasNode:
		n = convertYAML(y.Alias, budget, depth+1)
		n.line = y.Line
	case yaml.SequenceNode:
		n.kind = listNode
		for _, element := range y.Content {
			n.items = append(n.items, convertYAML(element, budget, depth+1))
		}
	case yaml.MappingNode:
		n.kind, n.items = objectNode, convertYAMLMembers(y.Content, budget, depth+1)
	default:
		n.kind, n.text = convertYAMLScalar(y)
	}
	return n
}

// convertYAMLMembers puts the members that "<<" brings in first, so that the
// mapping's own win.
func convertYAMLMembers(content []*yaml.Node, budget *nodeBudget, depth int) []node {
	var merged, own []node
	for i := 0; i+1 < len(content) && budget.take(depth, len(content[i].Value)); i += 2 {
		key, item := content[i], convertYAML(content[i+1], budget, depth)
		switch {
		case key.ShortTag() != "!!merge":
			item.key, item.line = key.Value, key.Line
			own = append(own, item)
		case item.kind == listNode: // the earlier mapping wins
			for j := len(item.items) - 1; j >= 0; j-- {
				merged = append(merged, item.items[j].items...)
			}
		default:
			merged = append(merged, item.items...)
		}
	}
	return append(merged, own...)
}

func convertYAMLScalar(y *yaml.Node) (nodeKind, string) {
	switch y.ShortTag() {
	case "!!null":
		return nullNode, ""
	case "!!bool":
		return boolNode, strconv.FormatBool(strings.EqualFold(y.Value, "true"))
	case "!!int", "!!float":
		var number float64
		if json.Unmarshal([]byte(y.Value), &number) == nil && y.Value != "null" {
			return numberNode, strings.TrimSpace(y.Value)
		}
		if y.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number) { // 128_000, .5
			return numberNode, strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return stringNode, y.Value
}

// get returns the last member with that key, else the last in another letter case.
func (n node) get(key string) (member node) {
	exact := false
	for _, item := range n.items {
		if item.key == key || !exact && strings.EqualFold(item.key, key) {
			member, exact = item, item.key == key
		}
	}
	return member
}

// size is about the length of n as compact JSON.
func (n node) size() int {
	size := len(n.key) + len(n.text) + 2
	for _, item := range n.items {
		size += item.size()
	}
	return size
}

// count returns the number of values in n, itself included.
func (n node) count() int {
	count := 1
	for _, item := range n.items {
		count += item.count()
	}
	return count
}

func (n node) isScalar() bool { return n.kind != nullNode && n.kind < listNode }

func (n node) asString() (string, bool) { return n.text, n.isScalar() }

func (n node) asBool() (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(n.text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// asCount accepts 5, 5.0 and "5".
func (n node) asCount() (int, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil || number < 0 || number != math.Trunc(number) {
		return 0, false
	}
	return int(min(number, math.MaxInt32)), true
}

// asNames accepts a list of names, or one text of them between commas.
func (n node) asNames() (names []string, ok bool) {
	if n.kind == stringNode {
		for name := range strings.SplitSeq(n.text, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
		return names, true
	}
	for _, item := range n.items {
		if !item.isScalar() {
			return nil, false
		}
		names = append(names, item.text)
	}
	return names, n.kind == listNode
}

// canonicalJSON returns n without spaces, keys sorted and each once, with
// every string and number passed through edit.
func (n node) canonicalJSON(edit func(string) string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(n.plain(edit)) // its numbers are valid JSON, so nothing can fail
	return strings.TrimSuffix(out.String(), "\n")
}

func (n node) plain(edit func(string) string) any {
	switch n.kind {
	case objectNode:
		members := make(map[string]any, len(n.items))
		for _, item := range n.items {
			members[edit(item.key)] = item.plain(edit)
		}
		return members
	case listNode:
		elements := make([]any, len(n.items))
		for i, item := range n.items {
			elements[i] = item.plain(edit)
		}
		return elements
	case boolNode:
		return n.text == "true"
	case nullNode:
		return nil
	}
	text := edit(n.text)
	if n.kind == numberNode && text == n.text {
		return json.Number(text)
	}
	return text
}

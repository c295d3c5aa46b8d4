// Package jsonedit changes a JSON document in place. What it does not touch
// keeps its bytes: key order, comments, trailing commas, spacing and escapes.
// What it adds follows the document's indentation and line ends.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// Node is one value of a document. The zero Node stands for an absent one: it
// can be read, and has no members. A Node is good until the object or array that
// holds it gains or loses an item.
type Node struct {
	value  *hujson.Value
	indent string // of the line on which the value starts
	style  *style
}

type style struct {
	newline string
	step    string // one level of indentation
	oneLine bool
}

// Root returns the top of a document, which it takes over.
func Root(doc hujson.Value) Node {
	n := Node{value: &doc, style: &style{newline: "\n", step: "  "}}
	if bytes.Contains(doc.Pack(), []byte("\r\n")) {
		n.style.newline = "\r\n"
	}
	if n.Len() > 0 {
		step, ownLine := indentOf(*n.lead(n.Len() - 1))
		if n.style.oneLine = !ownLine; ownLine {
			n.style.step = step
		}
	}
	return n
}

// Of returns v as a value to put into a document. It panics if v cannot be
// marshalled, so it is for strings, numbers, booleans and plain structs.
func Of[T any](v T) Node {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	doc, err := hujson.Parse(text.Bytes())
	if err != nil {
		panic(err)
	}
	return Root(doc)
}

// Bytes returns the value as it is written, with the space and comments around it.
func (n Node) Bytes() []byte { return n.value.Pack() }

// JSON returns the value as compact standard JSON.
func (n Node) JSON() []byte {
	if n.value == nil {
		return []byte("null")
	}
	clone := n.value.Clone()
	clone.Minimize()
	return clone.Pack()
}

// Kind is the first byte of the value, with '0' for any number and 'n' for an
// absent one.
func (n Node) Kind() hujson.Kind {
	if n.value == nil {
		return 'n'
	}
	return n.value.Value.Kind()
}

// Text returns a string's content, and "" for any other value.
func (n Node) Text() string {
	if n.Kind() != '"' {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

func (n Node) object() *hujson.Object { return n.value.Value.(*hujson.Object) }
func (n Node) array() *hujson.Array   { return n.value.Value.(*hujson.Array) }

// Len returns the number of items: an object's members or an array's elements.
func (n Node) Len() int {
	switch n.Kind() {
	case '{':
		return len(n.object().Members)
	case '[':
		return len(n.array().Elements)
	}
	return 0
}

// At returns the value of item i.
func (n Node) At(i int) Node {
	item := n
	if indent, ownLine := indentOf(*n.lead(i)); ownLine {
		item.indent = indent
	}
	if n.Kind() == '{' {
		item.value = &n.object().Members[i].Value
	} else {
		item.value = &n.array().Elements[i]
	}
	return item
}

// Keys returns an object's keys in order, duplicates included.
func (n Node) Keys() []string {
	if n.Kind() != '{' {
		return nil
	}
	keys := make([]string, n.Len())
	for i, member := range n.object().Members {
		keys[i] = string(keyOf(member))
	}
	return keys
}

// Get returns an object's member. Of two with one key, the last counts.
func (n Node) Get(key string) Node {
	if n.Kind() == '{' {
		for i, member := range slices.Backward(n.object().Members) {
			if string(keyOf(member)) == key {
				return n.At(i)
			}
		}
	}
	return Node{}
}

func keyOf(member hujson.ObjectMember) []byte {
	quoted := member.Name.Value.(hujson.Literal)
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	return []byte(quoted.String())
}

// Exists tells a null from an absent value.
func (n Node) Exists() bool { return n.value != nil }

// Set gives an object a member, at the end if it is new.
func (n Node) Set(key string, to Node) {
	if member := n.Get(key); member.Exists() {
		member.Replace(to)
	} else {
		n.add(key, to)
	}
}

// Object returns an object's member, first making it an object if it is not one.
func (n Node) Object(key string) Node {
	if n.Get(key).Kind() != '{' {
		n.Set(key, Of(struct{}{}))
	}
	return n.Get(key)
}

// Update calls edit with an object's member for each of several distinct keys,
// first adding an absent one as {}. Unlike a Get for each, it takes linear time.
func (n Node) Update(keys []string, edit func(key string, member Node)) {
	have, empty := lastIndex(n.Keys()), Of(struct{}{})
	n.object().Members = slices.Grow(n.object().Members, len(keys))
	for _, key := range keys {
		at, exists := have[key]
		if !exists {
			at = n.Len()
			n.add(key, empty)
		}
		edit(key, n.At(at))
	}
}

// Append adds an element to an array.
func (n Node) Append(element Node) { n.add("", element) }

// Wrap makes n an array that holds what n was.
func (n Node) Wrap() Node {
	n.value.Value = &hujson.Array{Elements: []hujson.Value{{Value: n.value.Value}}}
	return n
}

// Delete removes every member of an object that has that key.
func (n Node) Delete(key string) {
	keys := n.Keys()
	n.DeleteFunc(func(i int) bool { return keys[i] == key })
}

// Replace makes n equal to another value with the fewest changes, so comments
// and order inside it survive.
func (n Node) Replace(to Node) {
	switch kind := n.Kind(); {
	case kind != to.Kind():
		n.value.Value = n.style.format(to, n.indent, n.style.oneLine)
	case kind == '{':
		n.replaceMembers(to)
	case kind == '[':
		n.DeleteFunc(func(i int) bool { return i >= to.Len() })
		for i := range to.Len() {
			if i < n.Len() {
				n.At(i).Replace(to.At(i))
			} else {
				n.Append(to.At(i))
			}
		}
	case kind != '"' || n.Text() != to.Text():
		n.value.Value = to.value.Clone().Value
	}
}

func (n Node) replaceMembers(to Node) {
	wanted, keys := lastIndex(to.Keys()), n.Keys()
	n.DeleteFunc(func(i int) bool { _, keep := wanted[keys[i]]; return !keep })
	have := lastIndex(n.Keys())
	for i, key := range to.Keys() {
		if wanted[key] != i {
			continue
		}
		if at, ok := have[key]; ok {
			n.At(at).Replace(to.At(i))
		} else {
			n.add(key, to.At(i))
		}
	}
}

// Merge applies a merge patch (RFC 7396) to an object. A member that is null
// already is left alone.
func (n Node) Merge(patch Node) {
	wanted, keys := lastIndex(patch.Keys()), n.Keys()
	n.DeleteFunc(func(i int) bool {
		at, named := wanted[keys[i]]
		return named && patch.At(at).Kind() == 'n' && n.At(i).Kind() != 'n'
	})
	var given []string
	for i, key := range patch.Keys() {
		if wanted[key] == i && patch.At(i).Kind() != 'n' {
			given = append(given, key)
		}
	}
	n.Update(given, func(key string, member Node) {
		value := patch.At(wanted[key])
		if value.Kind() != '{' {
			member.Replace(value)
			return
		} else if member.Kind() != '{' {
			member.Replace(Of(struct{}{}))
		}
		member.Merge(value)
	})
}

func lastIndex(keys []string) map[string]int {
	index := make(map[string]int, len(keys))
	for i, key := range keys {
		index[key] = i
	}
	return index
}

package secrets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// stars stands for a value in the masked view.
const stars = "***"

// Set returns a file in which name has this value. It rewrites the value where
// it stands, or adds a last line, and leaves the rest alone. Any value reads
// back the same. A name is 1 to 128 bytes of letters, digits, '_', '-' and '.'.
func (f *File) Set(name, value string) (*File, error) {
	if !validName(name) {
		return nil, errBadName
	}
	c := f.open()
	name = strings.ToUpper(name)
	list := slices.Clone(c.statements)
	i, found := c.current[name]
	if !found {
		i, list = len(list), append(list, statement{kind: assignment, head: name + "=", eol: c.lineEnd()})
	} else if list[i].value == value {
		return f, nil
	}
	list[i].assign(quote(value))
	return f.rewritten(list)
}

// assign replaces the value with one that is already quoted.
func (s *statement) assign(written string) {
	if !strings.Contains(s.head, "=") {
		s.head += "="
	}
	if strings.HasPrefix(s.tail, "#") {
		s.tail = " " + s.tail
	}
	s.written = written
}

// Delete returns a file without any assignment to name. Comments on lines of their own stay.
func (f *File) Delete(name string) *File {
	c := f.open()
	name = strings.ToUpper(name)
	if _, found := c.current[name]; !found {
		return f
	}
	list := slices.DeleteFunc(slices.Clone(c.statements), func(s statement) bool { return s.name == name })
	return Parse(join(list, c.lineEnd()))
}

// Masked returns the text for an editor: every value that is not empty is ***,
// and malformed lines and comments that hold a value are left out.
func (f *File) Masked() string {
	var view strings.Builder
	hides := f.hider()
	for _, s := range f.open().statements {
		if hides(s) {
			if s.kind != assignment {
				continue
			}
			s.tail = ""
		}
		if s.value != "" {
			s.assign(stars)
		}
		if s.eol != "" {
			s.eol = "\n"
		}
		view.WriteString(s.text())
	}
	return view.String()
}

// hider returns a function that says whether the masked view leaves out a
// statement or, for an assignment, its inline comment.
func (f *File) hider() func(statement) bool {
	vault, _ := Stack(FileSource("", f))
	return func(s statement) bool {
		switch s.kind {
		case blank:
			return false
		case remark:
			return vault.Mask(s.head) != s.head
		case assignment:
			_, hide := commentValues(commentText(s.tail))
			return hide || vault.Mask(s.tail) != s.tail
		}
		return true
	}
}

// Merge returns the file that results from saving an edited [File.Masked] view.
// *** keeps the old value, *** for a new name is dropped, and a name that is
// left out is deleted. The lines that the view hid keep their places.
// A new line that does not parse is an error, since it may be a mistyped name.
func (f *File) Merge(edited string) (*File, error) {
	view := Parse([]byte(edited))
	if err := view.Err(); err != nil {
		return nil, err
	}
	old, typed := f.open().statements, view.open().statements
	oldKeys, typedKeys := identities(old), identities(typed)
	kept := make(map[string]bool, len(typed))
	for _, key := range typedKeys {
		kept[key] = true
	}

	// A hidden line follows the nearest line above it that is still there.
	hides := f.hider()
	before, hiddenAfter := map[string]statement{}, map[string][]statement{}
	anchor := ""
	for i, s := range old {
		before[oldKeys[i]] = s
		if kept[oldKeys[i]] {
			anchor = oldKeys[i]
		} else if s.kind != assignment && hides(s) {
			hiddenAfter[anchor] = append(hiddenAfter[anchor], s)
		}
	}

	list, lineEnd := hiddenAfter[""], f.open().lineEnd()
	for i, s := range typed {
		was, existed := before[typedKeys[i]]
		if s.kind == malformed && !existed {
			return nil, fmt.Errorf("line %d: %s", s.line, s.problem())
		}
		if s.eol != "" {
			s.eol = lineEnd
			if was.eol != "" {
				s.eol = was.eol
			}
		}
		if s.kind == assignment && existed && hides(was) && !strings.HasSuffix(s.tail, was.tail) {
			s.tail += was.tail
			if s.value != stars {
				s.assign(quote(s.value))
			}
		}
		if s.value == stars {
			if last, found := f.open().current[s.name]; !found {
				continue
			} else if !existed {
				was = old[last]
			}
			if s.written = was.written; !strings.HasSuffix(was.written, `"`) || was.written == was.value {
				s.assign(was.written)
			}
		}
		list = append(append(list, s), hiddenAfter[typedKeys[i]]...)
	}
	return f.rewritten(list)
}

// identities returns a key for each statement that survives editing: its name
// or its text, and how many of the same follow it.
func identities(list []statement) []string {
	keys, seen := make([]string, len(list)), map[string]int{}
	for i, s := range slices.Backward(list) {
		key := "=" + s.name
		if s.kind != assignment {
			key = "#" + withLF(s.head)
		}
		keys[i] = strconv.Itoa(seen[key]) + key
		seen[key]++
	}
	return keys
}

// rewritten returns the file made of list, or f itself if that is the same text.
func (f *File) rewritten(list []statement) (*File, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	c := f.open()
	data := join(list, c.lineEnd())
	if f != nil && string(data) == decode([]byte(c.saved)) {
		return f, nil
	}
	edited := Parse(data)
	if err := edited.Err(); err != nil {
		return nil, err
	}
	return edited, nil
}

// join writes statements out so that each reads back as itself.
func join(list []statement, lineEnd string) []byte {
	var data []byte
	var open []int // where the lines with an unclosed quote start
	for i, s := range list {
		if s.eol == "" && i < len(list)-1 {
			s.eol = lineEnd
		}
		if s.unclosed {
			open = append(open, len(data))
		}
		data = append(data, s.text()...)
	}
	// A quote written further down would close such a line and be swallowed by it,
	// so that line becomes a comment.
	text := string(data)
	for _, start := range slices.Backward(open) {
		if !readStatement(text[start:]).unclosed {
			data = slices.Insert(data, start, '#', ' ')
		}
	}
	return data
}

// lineEnd returns the line end that the file uses.
func (c *fileContent) lineEnd() string {
	if len(c.statements) > 0 && c.statements[0].eol == "\r\n" {
		return "\r\n"
	}
	return "\n"
}

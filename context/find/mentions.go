package find

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// mention is a place in a query at which a file's path may end. Where the path starts
// is left to the files to say, since it may hold spaces, brackets or any script.
type mention struct {
	text string // all that comes before that place, with slashes for backslashes
	line int    // the number that follows the path, or 0
}

// isNameByte is true of what would make a longer name of a name that it stands beside.
func isNameByte(b byte) bool { return b < utf8.RuneSelf && isWordByte[b] || b == '.' || b == '-' }

// tailOf returns the name bytes that a text ends in: ".tsx" of "[id].tsx", and all of
// most names. A name and a mention of it have the same tail.
func tailOf(text string) string {
	start := len(text)
	for start > 0 && isNameByte(text[start-1]) {
		start--
	}
	return text[start:]
}

// hashOfTail tells most tails apart, whatever their letter case.
func hashOfTail(tail string) uint8 { return uint8(termOf(strings.ToLower(tail))) }

// mentionedPaths returns where a name has an extension or follows a slash, the likeliest first.
func mentionedPaths(text string) []mention {
	text = strings.ReplaceAll(text, `\`, "/")
	var mentions []mention
	for end := 1; end <= len(text); end++ {
		endsName := isNameByte(text[end-1]) && (end == len(text) || !isNameByte(text[end]) && text[end] != '/')
		if !endsName {
			continue
		}
		tail := tailOf(text[:end])
		start := end - len(tail)
		name := strings.TrimRight(tail, ".") // less a full stop
		if strings.Contains(name, ".") || name != "" && strings.HasSuffix(text[:start], "/") {
			mentions = append(mentions, mention{text[:start+len(name)], lineNumberAt(text[end:])})
		}
	}
	// A stack trace starts where the failure is, but in Python it ends there.
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(mentions)
	}
	return mentions
}

// lineNumber matches what follows a path in a.go:12, a.ts(12,5), a.go#L12 and "a.py", line 12.
var lineNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?::|\(|#L|"?,? line )(\d{1,7})\b`)
})

// lineNumberAt returns 0 unless text starts with the line number of a path.
func lineNumberAt(text string) int {
	const longest = len(`", line 1234567 `)
	match := lineNumber().FindStringSubmatch(text[:min(len(text), longest)])
	if match == nil {
		return 0
	}
	line, _ := strconv.Atoi(match[1]) // it is a few digits
	return line
}

// fit returns how many bytes of the mention are the end of a file's path, in whole
// steps, or 0. A stack trace has the paths of another machine, so only the ends can agree.
func (m mention) fit(file *listedFile) int {
	steps, bytes := 0, 0
	for start := len(file.path) - 1; start >= 0; start-- {
		if start > 0 && file.path[start-1] != '/' {
			continue
		}
		if !m.endsIn(file.path[start:]) {
			break
		}
		steps, bytes = steps+1, len(file.path)-start
	}
	switch name := file.name(); {
	case steps == 1 && !strings.Contains(name, ".") && m.text != name && !strings.HasSuffix(m.text, "./"+name):
		return 0 // "GET /install" does not mean the file INSTALL
	case bytes == len(file.path):
		return bytes + 1 // of a/b.go and x/a/b.go, "a/b.go" means the first
	case steps == 1 && m.foldersBefore(bytes) >= 2:
		return 0 // a long path that shares only the name is another project's file
	}
	return bytes
}

func (m mention) endsIn(path string) bool {
	start := len(m.text) - len(path)
	return start >= 0 && strings.EqualFold(m.text[start:], path) && (start == 0 || !isNameByte(m.text[start-1]))
}

// foldersBefore counts the slashes in the path before the mention's last bytes.
func (m mention) foldersBefore(bytes int) (folders int) {
	for text := m.text[:len(m.text)-bytes]; strings.HasSuffix(text, "/"); folders++ {
		text = text[:len(text)-1]
		text = strings.TrimSuffix(text, tailOf(text))
	}
	return folders
}

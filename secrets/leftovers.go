package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// This file tells values from prose in the parts of a file that assign nothing.

// isName reports whether a key is meant as a name. The grammar also takes a
// pasted token, or a line of an unquoted private key, for a key without a value.
func isName(key string, hasEquals bool, written string) bool {
	switch {
	case !validName(key):
		return false
	case !hasEquals:
		return key == strings.ToUpper(key) && unicode.IsLetter(rune(key[0])) &&
			(strings.Contains(key, "_") || len(key) < 16 && !looksSecret(key))
	case strings.Trim(written, "=") == "": // perhaps the padding of base64
		mixedCase := key != strings.ToUpper(key) && key != strings.ToLower(key)
		return !mixedCase || (len(key)+1+len(written))%4 != 0 || !looksSecret(key) || strings.Contains(key, "_") && len(key) < 32
	}
	return true
}

// looksSecret reports whether a word is unlike those of prose: it mixes letters
// with digits, keeps changing case, or is very long.
func looksSecret(word string) bool {
	if len(word) < 7 || strings.ContainsFunc(word, isSpace) {
		return false
	}
	if strings.Contains(word, "://") {
		return urlPassword(word) != ""
	}
	var letters, digits, humps int
	var previous rune
	for _, r := range word {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r):
			letters++
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			humps++
		}
		previous = r
	}
	return letters > 0 && digits > 0 || digits == len(word) || humps >= 3 || letters >= 20 && letters == len(word)
}

// isSetting reports whether a value that is not in use is an everyday word,
// as in "# DEBUG=true" or "# KEY=value".
func isSetting(value string) bool {
	const words = " true false none null auto default enabled disabled value name token secret string example" +
		" debug info warn warning error test local localhost development staging production "
	return strings.Contains(words, " "+strings.ToLower(value)+" ")
}

const wordPunctuation = "\"'`.,;:()[]<>"

// commentValues returns the values in a comment, given without its '#'.
// A comment that is an assignment is not to be shown even if it yields none.
func commentValues(comment string) (values []string, hide bool) {
	s := readStatement(comment)
	key, _, hasEquals := strings.Cut(comment, "=")
	key = trim(strings.TrimPrefix(key, "export "))
	switch {
	case hasEquals && s.kind == assignment && strings.Contains(s.head, "="):
		hide = true
		isProse := key != strings.ToUpper(key) && !strings.Contains(key, "_") && strings.Contains(s.head, " =")
		if looksSecret(s.value) || !isProse && !isSetting(s.value) {
			values = s.spellings()
		}
		if first, _, more := strings.Cut(s.value, " "); more && looksSecret(first) {
			values = append(values, first) // "# OLD=abc123xyz until March"
		}
		comment = s.tail
	case hasEquals && validName(key) && s.kind == malformed:
		return strayValues(comment), true
	case len(comment) >= 16 && looksSecret(comment):
		return []string{comment}, true
	}
	for word := range strings.FieldsFuncSeq(comment, isSpace) {
		name, value, _ := strings.Cut(word, "=")
		value = strings.Trim(value, wordPunctuation)
		if validName(strings.TrimLeft(name, "#"+wordPunctuation)) && looksSecret(value) {
			values = append(values, value)
		} else if urlPassword(word) != "" && looksSecret(urlPassword(word)) {
			values = append(values, strings.Trim(word, wordPunctuation))
		}
	}
	return values, hide || len(values) > 0
}

// strayValues returns what may be secret in a malformed line: the line, what it
// tries to assign, and each word that looks the part.
func strayValues(line string) []string {
	line = trim(line)
	var values []string
	core := strings.TrimFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	isWord := len(core) < 12 && !looksSecret(core) && !strings.ContainsFunc(core, func(r rune) bool { return !unicode.IsLetter(r) })
	if !isWord && !isArmour(line) {
		values = append(values, line)
	}
	if i := strings.IndexAny(line, "=: \t"); i >= 0 {
		if equals := strings.IndexByte(line, '='); equals >= 0 {
			i = equals
		}
		value := trim(line[i+1:])
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			if _, inner, closed := readValue(value); closed && !isSetting(inner) {
				values = append(values, inner)
			}
			value = value[1:]
		}
		_, value, _ = readValue("=" + value) // drops an inline comment
		value = strings.TrimRight(value[1:], `"'`)
		if looksSecret(value) || !isSetting(value) && (line[i] == '=' || strings.Contains(line[:i], "_")) {
			values = append(values, value)
		}
	}
	for word := range strings.FieldsFuncSeq(line, isSpace) {
		if word = strings.Trim(word, wordPunctuation); looksSecret(word) {
			values = append(values, word)
		}
	}
	return values
}

// spellings returns the value and, if that differs, the text between its quotes.
func (s statement) spellings() []string {
	if s.written == s.value {
		return []string{s.value}
	}
	return slices.Compact([]string{s.value, withLF(s.written[1 : len(s.written)-1])})
}

func commentText(comment string) string {
	return strings.TrimRightFunc(strings.TrimLeftFunc(comment, func(r rune) bool { return r == '#' || isSpace(r) }), isSpace)
}

// findLeftovers returns the values that a file holds besides those in use,
// and marks the comments that hold one as disabled.
func findLeftovers(list []statement, current map[string]int) (values []string) {
	for i := 0; i < len(list); i++ {
		switch s := &list[i]; s.kind {
		case assignment:
			spellings := s.spellings()
			if current[s.name] == i {
				spellings = spellings[1:]
			}
			inComment, _ := commentValues(commentText(s.tail))
			values = append(append(values, spellings...), inComment...)
		case malformed:
			for line := range strings.Lines(withLF(s.head)) {
				values = append(values, strayValues(line)...)
			}
		case remark:
			n := commentedLines(list[i:])
			lines := make([]string, n)
			for k := range lines {
				lines[k] = commentText(list[i+k].head)
			}
			inComment, hide := commentValues(strings.Join(lines, "\n"))
			values = append(values, inComment...)
			for k := 0; hide && k < n; k++ {
				list[i+k].kind = disabled
			}
			i += n - 1
		}
	}
	return values
}

// commentedLines returns 1, or the number of comments that a commented-out quoted value spans.
func commentedLines(list []statement) int {
	first := commentText(list[0].head)
	key, value, _ := strings.Cut(first, "=")
	value = skipSpaces(value)
	if !readStatement(first).unclosed || value == "" || !validName(trim(strings.TrimPrefix(key, "export "))) {
		return 1
	}
	for n := 1; n < len(list) && list[n].kind == remark; n++ {
		if line := commentText(list[n].head); closingQuote(line, value[0]) >= 0 {
			if closingQuote(line, value[0]) == len(line)-1 {
				return n + 1
			}
			break
		}
	}
	return 1
}

package find

import (
	"iter"
	"path"
	"strings"

	"github.com/situate-dev/situate/internal/formats"
	"github.com/situate-dev/situate/internal/frontmatter"
	"github.com/situate-dev/situate/internal/text"
)

// definitionsIn yields the line and the name of what a file defines.
func definitionsIn(name string, scanned *scannedText) iter.Seq2[int, string] {
	switch formats.KindOfName(path.Base(name)) {
	case formats.KindSource, formats.KindTest, formats.KindExample:
		return codeDefinitions(scanned)
	case formats.KindDocs:
		return headings(scanned.text)
	}
	return func(func(int, string) bool) {}
}

// codeDefinitions yields the line and the name of what a source file defines. It looks
// at one line at a time and knows no language, only what most of them share.
func codeDefinitions(source *scannedText) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number, line := range source.lines {
			if name := definedIn(line); name != "" && !yield(number, name) {
				return
			}
		}
	}
}

// headings is codeDefinitions for Markdown, whose sections are what it defines.
func headings(document string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		body, bodyLine := frontmatter.Body(document)
		for heading := range text.Headings(body) {
			// A long one is left out, not cut, since a cut could leave half a secret.
			isShort := heading.Name != "" && len(heading.Name) <= 2*maxIdentifier
			if isShort && !yield(bodyLine+heading.Line-1, heading.Name) {
				return
			}
		}
	}
}

// wordRole is what a word means at the start of a line of code.
type wordRole int

const (
	plainWord     wordRole = iota
	modifierWord           // comes before a definition
	definingWord           // the next word is defined
	variableWord           // the same, but worth knowing only at the top level
	statementWord          // the line defines nothing
)

func roleOf(word string) wordRole {
	switch word {
	case "export", "default", "declare", "pub", "public", "private", "protected", "internal", "static", "final",
		"abstract", "open", "override", "virtual", "async", "suspend", "inline", "extern", "unsafe", "sealed",
		"readonly", "typedef", "local":
		return modifierWord
	case "func", "function", "fn", "fun", "def", "defp", "defmodule", "sub", "class", "struct", "enum", "union",
		"interface", "trait", "protocol", "object", "record", "type", "typealias", "module", "namespace", "message",
		"macro_rules", "define":
		return definingWord
	case "const", "let", "var", "val":
		return variableWord
	case "if", "else", "elif", "for", "foreach", "while", "do", "switch", "match", "when", "case", "try", "catch",
		"return", "throw", "raise", "yield", "await", "new", "go", "defer", "with", "assert", "import", "from",
		"use", "using", "package", "impl", "super", "synchronized":
		return statementWord
	}
	return plainWord
}

// maxIndent is the deepest that a method or a nested class usually stands, in columns.
const maxIndent = 8

// definedIn returns the name that a line of code defines, or "".
func definedIn(line string) string {
	indent, line := cutIndent(line)
	if indent > maxIndent || line == "" {
		return ""
	}
	if strings.HasPrefix(line, "#define ") {
		line = line[1:]
	} else if !isWordByte[line[0]] {
		return ""
	}
	hasModifier := false
	word, rest := leadingWord(line)
	role := roleOf(word)
	for role == modifierWord {
		hasModifier = true
		// Brackets may follow, as in "pub(crate)" and "static <T>".
		rest = withoutBrackets(strings.TrimLeft(rest, " \t"))
		word, rest = leadingWord(strings.TrimLeft(rest, " \t"))
		role = roleOf(word)
	}
	switch {
	case word == "" || role == statementWord:
		return ""
	case role == definingWord || role == variableWord && (indent == 0 || strings.HasPrefix(rest, " fn ")):
		return nameAfterKeyword(rest)
	case role == variableWord:
		return ""
	case indent == 0 && strings.HasPrefix(rest, " = "):
		return word
	}
	return functionName(word, rest, hasModifier, indent == 0)
}

// cutIndent returns a line's indent and the rest. It stops counting past maxIndent.
func cutIndent(line string) (columns int, rest string) {
	for ; columns <= maxIndent && line != "" && (line[0] == ' ' || line[0] == '\t'); line = line[1:] {
		columns++
		if line[0] == '\t' {
			columns += 3
		}
	}
	return columns, line
}

// leadingWord splits off the identifier that text starts with, if any.
func leadingWord(text string) (word, rest string) {
	end := 0
	for end < len(text) && isWordByte[text[end]] {
		end++
	}
	if end > maxIdentifier {
		return "", text
	}
	return text[:end], text[end:]
}

// withoutBrackets drops a leading (…) or <…>.
func withoutBrackets(text string) string {
	switch {
	case strings.HasPrefix(text, "("):
		_, text, _ = strings.Cut(text, ")")
	case strings.HasPrefix(text, "<"):
		_, text, _ = strings.Cut(text, ">")
	}
	return text
}

// nameAfterKeyword returns the name in what follows a word such as "func".
func nameAfterKeyword(rest string) string {
	rest = strings.TrimLeft(rest, "!*") // as in macro_rules! and function*
	if !strings.HasPrefix(rest, " ") {
		return ""
	}
	// Go's receiver and Kotlin's type parameters stand before the name.
	name, rest := leadingWord(strings.TrimLeft(withoutBrackets(rest[1:]), " "))
	if roleOf(name) == definingWord && strings.HasPrefix(rest, " ") { // as in "enum class" and "const fn"
		if inner, after := leadingWord(rest[1:]); inner != "" {
			name, rest = inner, after
		}
	}
	if strings.HasPrefix(rest, "<") && strings.HasPrefix(withoutBrackets(rest), ".") { // as in "fun List<T>.name"
		rest = withoutBrackets(rest)
	}
	for strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "::") { // as in "def self.name"
		name, rest = leadingWord(strings.TrimLeft(rest, ".:"))
	}
	return name
}

// functionName finds a function with no keyword before it, as in C, Java or a
// TypeScript class. The line starts with first. If it is not indented or has a
// modifier, it is likely to be one even though its body starts on a later line.
func functionName(first, rest string, hasModifier, atTopLevel bool) string {
	line := rest
	for line != "" && line[len(line)-1] <= ' ' { // much quicker than strings.TrimRight with a set
		line = line[:len(line)-1]
	}
	likely := hasModifier || atTopLevel
	opensBody := strings.HasSuffix(line, "{")
	if !opensBody && (!likely || strings.HasSuffix(line, ";")) {
		return ""
	}
	before, arguments, isCall := strings.Cut(line, "(")
	if !isCall {
		if next, after := leadingWord(strings.TrimLeft(rest, " ")); roleOf(next) == definingWord {
			return nameAfterKeyword(after) // as in "data class"
		}
		return ""
	}
	// A call has a receiver, a result or a literal; or it passes a function.
	if strings.ContainsAny(before, "=.\"'") || strings.ContainsAny(arguments, "\"'`") || passesFunction(arguments) {
		return ""
	}
	start := len(before)
	for start > 0 && isWordByte[before[start-1]] {
		start--
	}
	if before == "" {
		if !opensBody && !hasModifier && !declaresParameters(arguments) { // a call at the top level of a script
			return ""
		}
		return first
	}
	name, _ := leadingWord(before[start:])
	return name
}

// declaresParameters reports whether a list starts with a type, as it does in C.
func declaresParameters(arguments string) bool {
	word, rest := leadingWord(arguments)
	return word == "void" || word != "" && strings.HasPrefix(rest, " ")
}

func passesFunction(arguments string) bool {
	return strings.Count(arguments, "(") >= strings.Count(arguments, ")") && strings.HasSuffix(arguments, "{")
}

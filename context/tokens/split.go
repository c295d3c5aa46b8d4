package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tiktoken splits text with a backtracking regular expression. The functions
// here find the same pieces without one; the tests hold the two together.

// A class is a set of kinds of character.
type class uint8

const (
	upper    class = 1 << iota // upper and title case letters
	lower                      // lower case letters
	caseless                   // other letters
	mark                       // combining marks
	number
	newline // CR and LF
	blank   // other white space
	symbol  // all else, invalid bytes included

	letter      = upper | lower | caseless
	punctuation = symbol | mark
)

// cl100kPiece returns the length of the first piece of s, which is not empty.
func cl100kPiece(s string) int {
	if end := contractionEnd(s, 0); end > 0 {
		return end
	}
	first, width := classAt(s, 0)
	if first&(number|newline) == 0 {
		// A word takes along one character before it.
		if end := runEnd(s, width, letter); end > width || first&letter != 0 {
			return end
		}
	}
	return nonWordPiece(s, first, "\r\n")
}

// o200kPiece returns the length of the first piece of s, which is not empty.
// Here a word is capitals, then small letters, then a contraction; caseless
// letters and marks serve as either.
func o200kPiece(s string) int {
	const either = caseless | mark
	first, width := classAt(s, 0)
	start := 0
	if first&(blank|symbol) != 0 {
		start = width
	}
	end, lastEither := start, 0
	for {
		c, width := classAt(s, end)
		if c == lower {
			return contractionEnd(s, runEnd(s, end, lower|either))
		}
		if c&(upper|either) == 0 {
			break
		}
		end += width
		if c != upper {
			lastEither = end
		}
	}
	switch {
	case lastEither > 0:
		return contractionEnd(s, lastEither)
	case end > start:
		return contractionEnd(s, end)
	}
	return nonWordPiece(s, first, "\r\n/")
}

// nonWordPiece returns the length of the digits, punctuation or white space that
// s begins with. Punctuation takes along a space before it and trailers after it.
func nonWordPiece(s string, first class, trailers string) int {
	if first == number {
		end := 0
		for range 3 {
			if c, width := classAt(s, end); c == number {
				end += width
			}
		}
		return end
	}
	start := 0
	if s[0] == ' ' {
		start = 1
	}
	if end := runEnd(s, start, punctuation); end > start {
		for end < len(s) && strings.IndexByte(trailers, s[end]) >= 0 {
			end++
		}
		return end
	}
	end := runEnd(s, 0, blank|newline)
	for i := end; i > 0; i-- {
		if s[i-1] == '\n' || s[i-1] == '\r' {
			return i
		}
	}
	// The last blank is left for what follows.
	if _, width := utf8.DecodeLastRuneInString(s[:end]); end < len(s) && end > width {
		return end - width
	}
	return end
}

// contractionEnd returns the end of the English contraction at i, or i.
func contractionEnd(s string, i int) int {
	if i == len(s) || s[i] != '\'' {
		return i
	}
	rest := s[i+1:]
	// The long s folds to s, but is a byte longer.
	for _, suffix := range [...]string{"s", "t", "re", "ve", "m", "ll", "d", "ſ"} {
		if len(rest) >= len(suffix) && strings.EqualFold(rest[:len(suffix)], suffix) {
			return i + 1 + len(suffix)
		}
	}
	return i
}

// runEnd returns the end of the run of wanted characters that starts at i.
func runEnd(s string, i int, wanted class) int {
	for i < len(s) {
		c, width := asciiClasses[s[i]], 1
		if c == 0 {
			c, width = classAt(s, i)
		}
		if c&wanted == 0 {
			break
		}
		i += width
	}
	return i
}

// classAt returns the class and width of the character at i; zeros at the end of s.
func classAt(s string, i int) (class, int) {
	if i == len(s) {
		return 0, 0
	}
	if c := asciiClasses[s[i]]; c != 0 {
		return c, 1
	}
	r, width := utf8.DecodeRuneInString(s[i:])
	return classOf(r), width
}

// asciiClasses is 0 for the bytes that are not ASCII.
var asciiClasses = func() (classes [256]class) {
	for r := range rune(utf8.RuneSelf) {
		classes[r] = classOf(r)
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case r >= '\u4e00' && r <= '\u9fff': // the common ideographs, spared three searches
		return caseless
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r), unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return caseless
	case r == '\r', r == '\n':
		return newline
	case unicode.IsSpace(r):
		return blank
	case unicode.IsNumber(r):
		return number
	case unicode.IsMark(r):
		return mark
	}
	return symbol
}

package words

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// Parts yields the words that a name in a program is made of, as they are spelled.
// "parseHTTPHeader2" and "parse_HTTP_Header2" both give "parse", "HTTP" and
// "Header2". A digit stays with the letters before it, as in "utf8" and "sha256".
func Parts(identifier string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := identifier; rest != ""; {
			if rest[0] == '_' {
				rest = rest[1:]
				continue
			}
			length := partLength(rest)
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// partLength returns the bytes of the word that an identifier starts with.
func partLength(identifier string) int {
	previous, at := utf8.DecodeRuneInString(identifier)
	for at < len(identifier) {
		if b := identifier[at]; 'a' <= b && b <= 'z' { // as most are, which spares them the rest
			previous, at = rune(b), at+1
			continue
		}
		r, size := utf8.DecodeRuneInString(identifier[at:])
		if r == '_' || startsPart(previous, r, identifier[at:]) {
			break
		}
		previous, at = r, at+size
	}
	return at
}

// startsPart reports whether r, the first character of rest, begins a new word.
func startsPart(previous, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(previous) {
		return true
	}
	// The last capital of a run begins the next word, as in "HTTPHeader".
	rest = rest[utf8.RuneLen(r):]
	next, size := utf8.DecodeRuneInString(rest)
	afterNext, _ := utf8.DecodeRuneInString(rest[size:])
	// One small letter is an ending instead, as in "URLs" and "IPv6".
	return unicode.IsLower(next) && unicode.IsLower(afterNext)
}

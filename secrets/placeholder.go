package secrets

import (
	"errors"
	"strings"
	"unicode"
)

const (
	opener = "§§secret("
	// escapedOpener stands for an opener that was in the text to begin with.
	escapedOpener = opener + "!"

	maxNameSize = 128
	maxFormSize = 64

	// partialForm marks a match that cannot be written back.
	partialForm = "partial"
	// hiddenMarker stands for any value that is never revealed.
	hiddenName, hiddenForm = "REDACTED", "hidden"
	hiddenMarker           = opener + hiddenName + ":" + hiddenForm + ")"
)

var errBadName = errors.New("a name is 1 to 128 bytes of letters, digits, '_', '-' and '.'")

// Placeholder returns the text that stands for a secret: §§secret(NAME).
func Placeholder(name string) string { return marker(strings.ToUpper(name), "") }

func marker(name, form string) string {
	if form == "" {
		return opener + name + ")"
	}
	return opener + name + ":" + form + ")"
}

func validName(name string) bool {
	return name != "" && len(name) <= maxNameSize && len(strings.ToUpper(name)) <= maxNameSize &&
		!strings.ContainsFunc(name, notInName)
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && r != '.'
}

// placeholder is what follows an opener.
type placeholder struct {
	name, form string
	size       int  // with the closing parenthesis; 0 if there is no placeholder
	unfinished bool // more text could complete it
}

func readPlaceholder(text string) placeholder {
	const longest = maxNameSize + len(":") + maxFormSize + len(")")
	text = text[:min(len(text), longest)]
	end := strings.IndexFunc(text, func(r rune) bool { return notInName(r) && r != ':' })
	if end < 0 || end >= len(text)-partialRune(text) {
		return placeholder{unfinished: len(text) < longest}
	}
	name, form, hasForm := strings.Cut(text[:end], ":")
	if text[end] != ')' || !validName(name) || hasForm && form == "" {
		return placeholder{}
	}
	return placeholder{name: name, form: form, size: end + 1}
}

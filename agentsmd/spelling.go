package agentsmd

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	errUnsupportedGlob = errors.New("+(), *(), !(), nested (), {1..9} and [:class:] are not supported; list the choices as {a,b}")
	errControlInGlob   = errors.New(`the pattern holds a control character, as a backslash gives inside double quotes; write /`)

	// A backslash before anything else is an escape.
	separator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([\pL\pN_*]|$)`) })
	// Plain parentheses without a bar are a name, as in app/(auth).
	choice      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[@?]\([^()]*\)|\([^()]*\|[^()]*\)`) })
	unsupported = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[+*!]\(|[@?]\([^)]*\(|\{\w+\.\.\w+(\.\.\d+)?\}|\[:[a-z]+:\]`)
	})
)

// respell turns the Windows separators and extglobs that other tools accept
// into doublestar's syntax, in which they would silently match nothing.
func respell(written string) (string, error) {
	switch {
	case strings.ContainsFunc(written, unicode.IsControl):
		return "", errControlInGlob
	case !strings.ContainsAny(written, `\(:`) && !strings.Contains(written, ".."):
		return written, nil
	case !strings.Contains(written, "/") && separator().MatchString(written):
		written = strings.ReplaceAll(written, `\`, "/")
	default:
		written = separator().ReplaceAllString(written, "/$1")
	}
	if unsupported().MatchString(written) {
		return "", errUnsupportedGlob
	}
	return choice().ReplaceAllStringFunc(written, func(group string) string {
		kind, choices, _ := strings.Cut(strings.TrimSuffix(group, ")"), "(")
		if kind == "?" {
			choices += "|"
		}
		return "{" + strings.ReplaceAll(choices, "|", ",") + "}"
	}), nil
}

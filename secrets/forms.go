package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/situate-dev/situate/secrets/internal/match"
)

// The floors, below which a form could be ordinary text.
const (
	minValueChars = 4
	minEncoded    = 7  // digits of base64 or hex
	minSpaced     = 8  // bytes of a multi-line value, to match it with any spacing
	minLine       = 16 // bytes of one line of a multi-line value
)

func longEnough(value string) bool {
	return utf8.RuneCountInString(value) >= minValueChars && trim(value) != ""
}

// codec is one way to write a whole value. Its name is the form in a marker.
type codec struct {
	name   string
	kind   match.Kind
	encode func(string) string
}

// codecs are in order of preference: of two that give the same text, the first names it.
var codecs = [...]codec{
	{"", match.Exact, func(s string) string { return s }},
	{"crlf", match.Exact, func(s string) string { return strings.ReplaceAll(withLF(s), "\n", "\r\n") }},
	{"lf", match.Exact, withLF},
	{"utf8", match.Exact, func(s string) string { return string([]rune(s)) }},

	{"json", match.Exact, escapeJSON}, // JavaScript
	{"json-go", match.Exact, func(s string) string { return escapeJSONWith(s, "<>&\u2028\u2029", false) }},
	{"json-go-plain", match.Exact, func(s string) string { return escapeJSONWith(s, "\u2028\u2029", false) }},
	{"json-ascii", match.Exact, func(s string) string { return escapeJSONWith(s, "\x7f", true) }}, // Python
	{"json-slash", match.Exact, func(s string) string { return strings.ReplaceAll(escapeJSON(s), "/", `\/`) }},
	{"json-twice", match.Exact, func(s string) string { return escapeJSON(escapeJSON(s)) }},

	{"percent", match.Exact, func(s string) string { return percent(s, "~", "%20", upperHex) }},
	{"percent-lower", match.Exact, func(s string) string { return percent(s, "~", "%20", lowerHex) }},
	{"percent-query", match.Exact, url.QueryEscape},
	{"percent-query-lower", match.Exact, func(s string) string { return percent(s, "~", "+", lowerHex) }},
	{"percent-path", match.Exact, url.PathEscape},
	{"percent-user", match.Exact, func(s string) string { return percent(s, "~$&+,;=", "%20", upperHex) }},
	{"percent-python", match.Exact, func(s string) string { return percent(s, "~/", "%20", upperHex) }},
	{"percent-js", match.Exact, func(s string) string { return percent(s, "~!*'()", "%20", upperHex) }},
	{"percent-uri", match.Exact, func(s string) string { return percent(s, "~!*'();/?:@&=+$,#", "%20", upperHex) }},
	{"percent-form", match.Exact, func(s string) string { return percent(s, "*", "+", upperHex) }},

	{"hex", match.Folded, func(s string) string { return hex.EncodeToString([]byte(s)) }},
	{"hex-upper", match.Folded, func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) }},
	{"base64", match.Folded, func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }},
	{"base64url", match.Folded, func(s string) string { return base64.URLEncoding.EncodeToString([]byte(s)) }},
	{"base64-raw", match.Folded, func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) }},
	{"base64url-raw", match.Folded, func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }},
}

// part is a value, or a piece of it that is a secret too.
type part struct{ name, text string }

const trimmedPart, passwordPart, decodedPasswordPart = "trimmed", "password", "password-decoded"

func partsOf(value string) []part {
	parts := []part{{"", value}}
	if trimmed := trim(value); trimmed != value && longEnough(trimmed) {
		parts = append(parts, part{trimmedPart, trimmed})
	}
	password := urlPassword(value)
	if longEnough(password) && (len(password) >= 6 || strings.Trim(password, "abcdefghijklmnopqrstuvwxyz") != "") {
		parts = append(parts, part{passwordPart, password})
		if decoded, err := url.PathUnescape(password); err == nil && decoded != password && longEnough(decoded) {
			parts = append(parts, part{decodedPasswordPart, decoded})
		}
	}
	return parts
}

func formName(p part, e codec) string {
	if p.name == "" || e.name == "" {
		return p.name + e.name
	}
	return p.name + "-" + e.name
}

// parseForm returns the part and the codec that a form names.
func parseForm(form string) (partName string, encode func(string) string, ok bool) {
	for _, name := range [...]string{trimmedPart, decodedPasswordPart, passwordPart} {
		if rest, found := strings.CutPrefix(form, name); found && (rest == "" || len(rest) > 1 && rest[0] == '-') {
			partName, form = name, strings.TrimPrefix(rest, "-")
			break
		}
	}
	for _, c := range codecs {
		if c.name == form {
			return partName, c.encode, true
		}
	}
	l, ok := parseLayout(form)
	return partName, l.apply, ok
}

// render returns value in the form that a marker names.
func render(value, form string) (text string, ok bool) {
	if partName, encode, ok := parseForm(form); ok {
		for _, p := range partsOf(value) {
			if p.name == partName {
				return encode(p.text), true
			}
		}
	}
	return "", false
}

// urlPassword returns the password of a URL as it is written there. net/url
// refuses the unescaped characters that passwords often have.
func urlPassword(value string) string {
	scheme, rest, isURL := strings.Cut(trim(value), "://")
	if !isURL || strings.ContainsFunc(scheme, isSpace) || strings.Contains(rest, "\n") {
		return ""
	}
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	at := strings.LastIndexByte(authority, '@')
	if _, port, hasColon := strings.Cut(authority, ":"); at < 0 && hasColon && authority[0] != '[' && strings.Trim(port, "0123456789") != "" {
		at = strings.LastIndexByte(rest, '@') // that is no port, so the password holds one of /?#
	}
	if at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		if password == "" && len(user) >= 16 {
			return user // a token in place of the user
		}
		return password
	}
	for field := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		if key, password, _ := strings.Cut(field, "="); strings.EqualFold(key, "password") {
			return password
		}
	}
	return ""
}

const upperHex, lowerHex = "0123456789ABCDEF", "0123456789abcdef"

// percent escapes all but letters, digits, "-_." and the bytes of safe.
func percent(text, safe, space, digits string) string {
	out := make([]byte, 0, 128)
	for _, b := range []byte(text) {
		switch {
		case isAlphanumeric(rune(b)) || b == '-' || b == '_' || b == '.' || strings.IndexByte(safe, b) >= 0:
			out = append(out, b)
		case b == ' ':
			out = append(out, space...)
		default:
			out = append(out, '%', digits[b>>4], digits[b&15])
		}
	}
	return string(out)
}

// escapeJSON escapes what a JSON string must, and no more.
func escapeJSON(text string) string { return escapeJSONWith(text, "", false) }

// escapeJSONWith also escapes the characters of extra and, if asciiOnly, all past ASCII.
func escapeJSONWith(text, extra string, asciiOnly bool) string {
	out := make([]byte, 0, 128)
	for i, r := range text {
		invalid := r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd")
		if isAlphanumeric(r) {
			out = append(out, byte(r))
		} else if k := strings.IndexRune("\"\\\b\f\n\r\t", r); k >= 0 {
			out = append(out, '\\', `"\bfnrt`[k])
		} else if r < ' ' || invalid || asciiOnly && r >= utf8.RuneSelf || strings.ContainsRune(extra, r) {
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// base64Cores returns the digits that depend on text alone, for each of its
// three possible offsets in a longer blob and for both alphabets.
func base64Cores(text string) []string {
	var cores []string
	for offset := range 3 {
		shifted := append(make([]byte, offset, offset+len(text)), text...)
		from, to := (offset*8+5)/6, len(shifted)*8/6
		core := base64.RawStdEncoding.EncodeToString(shifted)[from:to]
		if cores = append(cores, core); strings.ContainsAny(core, "+/") {
			cores = append(cores, base64.RawURLEncoding.EncodeToString(shifted)[from:to])
		}
	}
	return cores
}

// isArmour reports whether a line is the public frame of a PEM block.
func isArmour(line string) bool {
	return (strings.HasPrefix(line, "-----BEGIN ") || strings.HasPrefix(line, "-----END ")) &&
		strings.HasSuffix(line, "-----") && strings.Count(line, "-----") == 2
}

package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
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
	{"trimmed", match.Exact, trim},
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

func partsOf(value string) []part {
	parts := []part{{"", value}}
	password := urlPassword(value)
	if longEnough(password) && (len(password) >= 6 || strings.Trim(password, "abcdefghijklmnopqrstuvwxyz") != "") {
		parts = append(parts, part{"password", password})
		if decoded, err := url.PathUnescape(password); err == nil && decoded != password && longEnough(decoded) {
			parts = append(parts, part{"password-decoded", decoded})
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

// render returns value in a form that a marker names.
func render(value, form string) (text string, ok bool) {
	if form == "" {
		return value, true
	}
	for _, p := range partsOf(value) {
		for _, e := range codecs {
			if strings.HasPrefix(form, p.name) && strings.HasSuffix(form, e.name) && form == formName(p, e) {
				return e.encode(p.text), true
			}
		}
	}
	return layOut(value, form)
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

// A layout is a form of a multi-line value: "lines", then any of "-crlf" or
// "-flat" (no line break), "-2t" (tabs), "-4s" (spaces) and "-all" (blank lines
// are indented too), in that order.

// layOut returns value, trimmed, in a layout.
func layOut(value, form string) (text string, ok bool) {
	rest, ok := strings.CutPrefix(form, "lines")
	if !ok || !strings.ContainsAny(value, "\r\n") {
		return "", false
	}
	lineEnd, indent := "\n", ""
	if after, found := strings.CutPrefix(rest, "-crlf"); found {
		lineEnd, rest = "\r\n", after
	} else if after, found := strings.CutPrefix(rest, "-flat"); found {
		lineEnd, rest = "", after
	}
	for _, unit := range [...]struct{ letter, text string }{{"t", "\t"}, {"s", " "}} {
		count, after, found := strings.Cut(rest, unit.letter)
		if n, err := strconv.Atoi(count); found && err == nil && -match.MaxGap <= n && n < 0 && count == strconv.Itoa(n) {
			indent, rest = indent+strings.Repeat(unit.text, -n), after
		}
	}
	if rest != "" && rest != "-all" {
		return "", false
	}
	lines := strings.Split(withLF(trim(value)), "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" || rest == "-all" {
			lines[i] = indent + lines[i]
		}
	}
	return strings.Join(lines, lineEnd), true
}

// layoutOf returns the layout in which value is text, if there is one.
func layoutOf(value, text string) (form string, ok bool) {
	added := func(s string) int { return strings.Count(text, s) - strings.Count(trim(value), s) }
	lines := strings.Split(withLF(trim(value)), "\n")[1:]
	filled := 0
	for _, line := range lines {
		filled += min(len(line), 1)
	}
	base := "lines"
	if strings.Contains(text, "\r\n") {
		base += "-crlf"
	} else if !strings.Contains(text, "\n") {
		base += "-flat"
	}
	for _, try := range [...]struct {
		indented int
		suffix   string
	}{{filled, ""}, {len(lines), "-all"}} {
		form = base
		if tabs := added("\t") / max(try.indented, 1); tabs > 0 {
			form += "-" + strconv.Itoa(tabs) + "t"
		}
		if spaces := added(" ") / max(try.indented, 1); spaces > 0 {
			form += "-" + strconv.Itoa(spaces) + "s"
		}
		if laidOut, ok := layOut(value, form+try.suffix); ok && laidOut == text {
			return form + try.suffix, true
		}
	}
	return "", false
}

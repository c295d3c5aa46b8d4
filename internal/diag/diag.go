// Package diag defines the Diagnostic that every public package aliases.
package diag

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code names a kind of diagnostic. Codes are stable; causes are not.
type Code string

// The codes. docs/turns.md describes them for users.
const (
	Unreadable  Code = "unreadable"   // the system refused a read
	NotRegular  Code = "not-regular"  // a FIFO, device or folder where a file belongs
	Binary      Code = "binary"       // not text
	Encoding    Code = "encoding"     // invalid bytes were replaced
	TooLarge    Code = "too-large"    // a file over the size limit
	BadLink     Code = "bad-link"     // a link that loops or ends nowhere
	Outside     Code = "outside"      // a path, link or import that leaves the folder
	Refused     Code = "refused"      // a route into .git, a credentials file or an ignored file
	Malformed   Code = "malformed"    // a file, entry or line that does not parse
	Limit       Code = "limit"        // input past a stated limit
	Cut         Code = "cut"          // text left out to fit a budget
	Cycle       Code = "cycle"        // imports that form a loop
	Overridden  Code = "overridden"   // a file or setting that another one replaces
	Pending     Code = "pending"      // a privileged setting that awaits approval
	Unavailable Code = "unavailable"  // a profile, preset or other name that cannot be used
	ShortSecret Code = "short-secret" // a value too short to mask
	Exposed     Code = "exposed"      // a credential where git or a reader can find it
)

// Severity says whether a diagnostic needs attention.
type Severity string

// The severities.
const (
	Info    Severity = "info"    // Situate did what the folder or request asked for
	Warning Severity = "warning" // something is probably not what the author meant
)

// Diagnostic reports one thing that was cut, skipped, overridden or refused.
// It never quotes the content of a file.
type Diagnostic struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path,omitempty"` // slash path, relative to the folder
	Line     int      `json:"line,omitempty"` // from 1; 0 means the whole file
	Cause    string   `json:"cause"`
	// Skipped means that something meant for the agent was left out, so a turn
	// marks it in the text.
	Skipped bool `json:"skipped,omitempty"`
}

// Warn returns a warning about something that was used all the same.
func Warn(code Code, path string, line int, cause string) Diagnostic {
	return Diagnostic{Code: code, Severity: Warning, Path: path, Line: line, Cause: cause}
}

// Skip returns a warning about something that was left out.
func Skip(code Code, path string, line int, cause string) Diagnostic {
	d := Warn(code, path, line, cause)
	d.Skipped = true
	return d
}

// Note returns a diagnostic that needs no attention.
func Note(code Code, path string, line int, cause string) Diagnostic {
	return Diagnostic{Code: code, Severity: Info, Path: path, Line: line, Cause: cause}
}

// String returns one line, such as "warning: AGENTS.md:3: cause [code]".
func (d Diagnostic) String() string {
	return string(d.Severity) + ": " + d.Summary() + " [" + string(d.Code) + "]"
}

// Summary returns the place and the cause on one line.
func (d Diagnostic) Summary() string {
	if d.Path == "" {
		return OneLine(d.Cause)
	}
	place := OneLine(d.Path)
	if d.Line > 0 {
		place += ":" + strconv.Itoa(d.Line)
	}
	return place + ": " + OneLine(d.Cause)
}

// OneLine returns s as it is, or quoted if it holds a line break, a control
// character or an invalid byte, any of which could pass for other output.
func OneLine(s string) string {
	if strings.ContainsFunc(s, disruptsLine) {
		return strconv.Quote(s)
	}
	return s
}

func disruptsLine(r rune) bool { return r == utf8.RuneError || IsControl(r) }

// IsControl reports whether r could break a line or change how it is displayed.
func IsControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Sorted returns the diagnostics of all lists by path and line, each once.
func Sorted(lists ...[]Diagnostic) []Diagnostic {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, Compare)
	return slices.Compact(all)
}

// Compare is the order of [Sorted].
func Compare(a, b Diagnostic) int {
	return cmp.Or(
		strings.Compare(a.Path, b.Path),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Code, b.Code),
		strings.Compare(a.Cause, b.Cause),
	)
}

// Masked returns a copy of list with mask applied to every path and cause.
// A nil mask changes nothing.
func Masked(list []Diagnostic, mask func(string) string) []Diagnostic {
	masked := slices.Clone(list)
	if mask != nil {
		for i := range masked {
			masked[i].Path, masked[i].Cause = mask(masked[i].Path), mask(masked[i].Cause)
		}
	}
	return masked
}

// Under returns a copy of list with prefix before every path, which tells the
// files of one folder from those of another: "global:AGENTS.md".
func Under(prefix string, list []Diagnostic) []Diagnostic {
	moved := slices.Clone(list)
	for i := range moved {
		if moved[i].Path != "" {
			moved[i].Path = prefix + moved[i].Path
		}
	}
	return moved
}

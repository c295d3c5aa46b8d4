// Package charset turns the bytes of a file into UTF-8.
package charset

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Decode reads data as UTF-8, or as the byte order mark says. It drops the mark
// and replaces invalid bytes.
func Decode(data string) string {
	// None of these transformers can fail.
	text, _, _ := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), runes.ReplaceIllFormed()), data)
	return strings.TrimLeft(text, "\ufeff") // converting a marked file can add a second mark
}

// IsUTF16 reports whether data starts with a UTF-16 byte order mark.
func IsUTF16(data string) bool {
	return len(data) >= 2 && (data[:2] == "\xff\xfe" || data[:2] == "\xfe\xff")
}

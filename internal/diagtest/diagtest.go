// Package diagtest writes diagnostics in the short form that tests compare.
package diagtest

import (
	"fmt"
	"strings"

	"github.com/situate-dev/situate/diag"
)

// Place returns "code path:line".
func Place(d diag.Diagnostic) string { return fmt.Sprintf("%s %s:%d", d.Code, d.Path, d.Line) }

// Places returns the Place of each diagnostic, with commas between them.
func Places(list []diag.Diagnostic) string {
	var places []string
	for _, d := range list {
		places = append(places, Place(d))
	}
	return strings.Join(places, ", ")
}

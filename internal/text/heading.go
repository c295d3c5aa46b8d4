package text

import (
	"iter"
	"strings"
)

// maxHeading is the length past which a line is no heading.
const maxHeading = 200

// Heading is a Markdown heading, with marks before it or a line below it.
type Heading struct {
	Name       string
	Depth      int // from 1 to 6
	Line       int // from 1
	Start, End int // in bytes, with its marks and line end
}

// Headings yields those of a document that are not in a code block.
func Headings(document string) iter.Seq[Heading] {
	return func(yield func(Heading) bool) {
		var (
			fence     Fence
			afterText bool
			// The line before, if it could be a heading that is yet to be underlined.
			title       Heading
			number, end int
		)
		for line := range strings.Lines(document) {
			number++
			start := end
			end += len(line)
			trimmed, previous, wasText := strings.TrimSpace(line), title, afterText
			indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
			title, afterText = Heading{}, false

			var found Heading
			switch depth, name := markedHeading(trimmed); {
			case trimmed == "":
			case fence != "":
				fence = fence.After(trimmed)
			case FenceAt(trimmed) != "":
				fence = FenceAt(trimmed)
			case depth > 0 && !indented:
				found = Heading{name, depth, number, start, end}
			case previous.Name != "" && underline(trimmed) > 0:
				found = previous
				found.Depth, found.End = underline(trimmed), end
			default:
				if !wasText && !indented && len(trimmed) <= maxHeading {
					title = Heading{Name: trimmed, Line: number, Start: start}
				}
				afterText = true
			}
			if found.Depth > 0 && !yield(found) {
				return
			}
		}
	}
}

// markedHeading reads a line such as "## Name". The depth of any other is 0.
func markedHeading(line string) (depth int, name string) {
	name = strings.TrimLeft(line, "#")
	depth = len(line) - len(name)
	if depth > 6 || len(line) > maxHeading || name == "" || name[0] != ' ' && name[0] != '\t' {
		return 0, ""
	}
	if open := strings.TrimRight(name, "#"); strings.HasSuffix(open, " ") {
		name = open
	}
	return depth, strings.TrimSpace(name)
}

// underline returns the depth of the heading that line would underline, or 0.
func underline(line string) int {
	if len(line) < 2 || strings.Trim(line, line[:1]) != "" {
		return 0
	}
	return strings.IndexByte("=-", line[0]) + 1
}

package knowledge

import (
	"path"
	"slices"
	"strings"

	"github.com/situate-dev/situate/context/tokens"
	"github.com/situate-dev/situate/internal/frontmatter"
	"github.com/situate-dev/situate/internal/text"
)

const (
	// passageBytes is about 400 tokens of English: several fit in one recall.
	passageBytes = 1600
	// maxSections is how many a file may have before it is split by size alone.
	maxSections = 50_000
)

// part is a passage of a file's text.
type part struct {
	text, heading string
	start, line   int
}

// split cuts text before each heading, and long sections between paragraphs. In
// order, the parts are the whole text but for runs of white space.
func split(name, text string) []part {
	sections := []part{{}}
	withHeadings := []string{".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst", ""}
	if slices.Contains(withHeadings, strings.ToLower(path.Ext(name))) {
		if found := findSections(text); len(found) <= maxSections {
			sections = found
		}
	}
	var parts []part
	line := 1
	for i, section := range sections {
		end := len(text)
		if i+1 < len(sections) {
			end = sections[i+1].start
		}
		for start := section.start; start < end; {
			piece := firstPiece(text[start:end])
			if strings.TrimSpace(piece) != "" {
				blank := len(piece) - len(strings.TrimLeft(piece, "\n"))
				parts = append(parts, part{piece, section.heading, start, line + blank})
			}
			start, line = start+len(piece), line+strings.Count(piece, "\n")
		}
	}
	return parts
}

// findSections returns where each section starts, and under which headings. A
// heading with nothing but a deeper one below it joins that one's section.
func findSections(document string) []part {
	var (
		sections = []part{{}}
		trail    [6]string
		last     text.Heading
	)
	body, _ := frontmatter.Body(document)
	for heading := range text.Headings(body) {
		afterText := strings.TrimSpace(body[last.End:heading.Start]) != ""
		if afterText || heading.Depth <= last.Depth {
			sections = append(sections, part{start: len(document) - len(body) + heading.Start})
		}
		clear(trail[heading.Depth-1:])
		trail[heading.Depth-1], last = heading.Name, heading
		names := slices.DeleteFunc(slices.Clone(trail[:]), func(s string) bool { return s == "" })
		sections[len(sections)-1].heading = strings.Join(names, " > ")
		if len(sections) > maxSections {
			break
		}
	}
	return sections
}

// firstPiece returns as much of text as a passage takes, up to the best break.
func firstPiece(text string) string {
	if len(text) <= passageBytes {
		return text
	}
	for _, gap := range [...]string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:passageBytes], gap); at >= passageBytes/3 {
			return text[:at+len(gap)]
		}
	}
	// Cut keeps characters and placeholders whole.
	if piece := tokens.Cut(byteCounter{}, text, passageBytes); piece != "" {
		return piece
	}
	return text
}

type byteCounter struct{}

func (byteCounter) Count(text string) int { return len(text) }

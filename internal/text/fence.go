package text

import "strings"

// Fence is the run of backticks or tildes that opened a Markdown code block.
type Fence string

// FenceAt returns the fence that line, without its indentation, opens, or "".
func FenceAt(line string) Fence {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return Fence(line[:len(line)-len(info)])
}

// After returns the fence that is open after a line in its block, without its
// indentation: f, or "" if the line closes it.
func (f Fence) After(line string) Fence {
	if strings.HasPrefix(line, string(f)) && strings.Trim(line, string(f[:1])+" \t\n") == "" {
		return ""
	}
	return f
}

package prompt

import (
	"strings"

	"github.com/situate-dev/situate/context/tokens"
)

// descriptionStep is the number of bytes by which descriptions shrink.
const descriptionStep = 24

// shrink returns as much of p as fits in limit tokens, marker included.
func (m meter) shrink(p *piece, limit int) view {
	if m.fits(p.text, limit) {
		return p.whole()
	}
	switch p.kind {
	case treeKind:
		return m.shrinkTree(p, limit)
	case listKind:
		return m.shrinkList(p, limit)
	default:
		return m.shrinkText(p, limit)
	}
}

// largest returns the largest n from 1 to most that fits, or 0. It starts at
// guess and doubles, so that its work depends on the answer and not on most.
func largest(guess, most int, fits func(n int) bool) int {
	good, bad := 0, most+1
	for n := min(max(guess, 1), most); n > good && n < bad; n = min(2*good, most) {
		if fits(n) {
			good = n
		} else {
			bad = n
		}
	}
	for bad-good > 1 {
		if n := good + (bad-good)/2; fits(n) {
			good = n
		} else {
			bad = n
		}
	}
	return good
}

// shrinkText keeps the first lines, and part of the next if much room is left.
func (m meter) shrinkText(p *piece, limit int) view {
	text, last := p.text, p.file.lastLine()
	open, end := "", ""
	if p.kind == fileKind {
		open, end = openFile(p.file), closeFile
		text = text[len(open) : len(text)-len(end)]
	}
	text = strings.TrimSuffix(text, "\n")
	room := limit - m.cost(open+omitted(p.file.lines(last-1, last))+end, limit)
	for step := 1; room > 0 && m.ctx.Err() == nil; step *= 2 {
		kept := tokens.Cut(m.counter, text, room)
		if spare := room - m.cost(kept, room); strings.HasSuffix(kept, "\n") && spare > max(usefulTokens, limit/32) {
			line, _, _ := strings.Cut(text[len(kept):], "\n")
			kept += tokens.Cut(m.counter, line, spare-1)
		}
		if !hasText(kept) {
			break
		}
		line := p.file.lineAt(strings.Count(kept, "\n"))
		lost := p.file.lines(line, last)
		shown := open + body(kept) + omitted(lost) + end
		excess := m.cost(shown, 2*limit) - limit
		if excess <= 0 && kept != text {
			return view{piece: p, extent: partial, line: line, lost: lost, shown: shown}
		}
		room -= max(excess, step)
	}
	return p.dropped()
}

// shrinkList shortens the descriptions, and once they are gone the list.
func (m meter) shrinkList(p *piece, limit int) view {
	total := len(p.entries)
	// list shows count entries, and deals out steps of description in turn.
	list := func(count, steps int) view {
		var text strings.Builder
		for i, e := range p.entries[:count] {
			e.Description = clip(e.Description, (steps+count-1-i)/count*descriptionStep)
			text.WriteString(entryLine(e))
		}
		lost := "parts of descriptions"
		if count < total {
			lost = entryCount(total - count)
		}
		return view{piece: p, extent: partial, lost: lost, shown: text.String() + omitted(lost)}
	}
	count := largest(limit/8, total, func(n int) bool { return m.fits(list(n, 0).shown, limit) })
	switch {
	case count == 0:
		return p.dropped()
	case count < total:
		return list(count, 0)
	}
	longest := 0
	for _, e := range p.entries {
		longest = max(longest, len(e.Description))
	}
	most := total * (longest/descriptionStep + 1)
	return list(total, largest(total, most, func(n int) bool { return m.fits(list(total, n).shown, limit) }))
}

// clip shortens one line to about size bytes.
func clip(line string, size int) string {
	if len(line) <= size {
		return line
	}
	kept := strings.TrimSpace(tokens.Cut(byteCounter{}, line, size))
	if kept == "" {
		return ""
	}
	return kept + "…"
}

type byteCounter struct{}

func (byteCounter) Count(text string) int { return len(text) }

// shrinkTree takes lines from the tree, which gives up its deepest levels first.
func (m meter) shrinkTree(p *piece, limit int) view {
	const (
		lost          = "deeper or further entries"
		tokensPerLine = 5
		estimates     = 4 // before the search falls back on halving
	)
	var best view
	good, bad := 0, min(strings.Count(p.text, "\n"), limit)
	tolerance := max(tokensPerLine, limit/32)
	for lines, try := limit/tokensPerLine, 1; bad-good > 1; try++ {
		lines = min(max(lines, good+1), bad-1)
		cut := p.block.Tree.Cut(lines)
		shown := body(cut.String()) + omitted(lost)
		cost := m.cost(shown, 4*limit)
		if cost > limit {
			bad = lines
		} else {
			good, best = lines, view{piece: p, extent: partial, lost: lost, shown: shown, tree: cut}
			if limit-cost <= tolerance {
				break
			}
		}
		// Lines cost about the same, so a proportion is seldom far out.
		if lines = lines * (limit - tolerance/2) / max(cost, 1); try >= estimates {
			lines = (good + bad) / 2
		}
	}
	if best.tree == nil || len(best.tree.Paths()) == 0 {
		return p.dropped()
	}
	return best
}

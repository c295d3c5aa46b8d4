package prompt

import (
	"cmp"
	"slices"
)

const (
	// usefulTokens is the least content that is worth its tags and marker.
	usefulTokens = 16
	// markerTokens is about what a marker line takes.
	markerTokens = 10
)

// share deals room out to pieces, rules before reference material, and returns
// their views in the same order, with the tokens left.
func (m meter) share(pieces []*piece, room int) ([]view, int) {
	views := make([]view, len(pieces))
	var byRank [Required + 1][]*view
	for i, p := range pieces {
		views[i] = view{piece: p}
		byRank[p.block.Rank] = append(byRank[p.block.Rank], &views[i])
	}
	for _, v := range byRank[Required] {
		*v = v.whole()
	}
	required, _ := render(views)
	room = m.shareFairly(byRank[Rule], room-m.cost(required, room))
	if !slices.ContainsFunc(byRank[Rule], func(v *view) bool { return v.extent != whole }) {
		room = m.shareFairly(byRank[Reference], room)
	}
	for i, v := range views {
		if v.extent == nameOnly {
			views[i] = v.dropped()
		}
	}
	return views, room
}

// A claim is a piece that is sure of its least useful size.
type claim struct {
	*view
	least int
}

// shareFairly gives each piece an equal share, and deals out again what the
// short ones do not need. It returns the tokens left.
func (m meter) shareFairly(views []*view, room int) int {
	waiting, spare := m.admit(views, room)
	for before := 0; before != len(waiting); {
		before = len(waiting)
		extra := spare / max(before, 1)
		waiting = slices.DeleteFunc(waiting, func(c claim) bool {
			cost := m.cost(c.text, c.least+extra)
			if cost > c.least+extra {
				return false
			}
			*c.view = c.whole()
			spare -= cost - c.least
			return true
		})
	}
	slices.SortStableFunc(waiting, func(a, b claim) int { return cmp.Compare(a.kind, b.kind) })
	for i, c := range waiting {
		limit := c.least + spare/(len(waiting)-i)
		*c.view = m.shrink(c.piece, limit)
		spare -= m.cost(c.shown, limit) - c.least
	}
	return spare
}

// admit sets room aside, in order, for the least that is worth showing of each
// piece and for the tags of its section.
func (m meter) admit(views []*view, room int) (claims []claim, spare int) {
	var opened *Block
	for _, v := range views {
		if room <= 0 {
			break
		}
		least := usefulTokens + markerTokens
		if v.kind == fileKind {
			if room < markerTokens {
				continue // no file is this short
			}
			least += m.cost(openFile(v.file)+closeFile, room)
		}
		least = min(least, m.cost(v.text, least))
		need := least
		if v.block != opened {
			need += m.cost(openSection(v.block)+closeSection, room)
		}
		if need <= room {
			claims, room, opened = append(claims, claim{v, least}), room-need, v.block
		}
	}
	return claims, room
}

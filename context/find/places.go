package find

// termPlaces gives the place of each term in a query's list. Every term of every file
// is looked up in it, so it is a hash table with open addressing that is nearly empty.
type termPlaces struct {
	slots [1 << 14]uint16 // one more than a place, or 0 if free
	terms []term          // by place
}

// add gives a new term the next place.
func (p *termPlaces) add(t term) {
	p.terms = append(p.terms, t)
	*p.slotOf(t) = uint16(len(p.terms))
}

func (p *termPlaces) of(t term) (place int, ok bool) {
	place = int(*p.slotOf(t)) - 1
	return place, place >= 0
}

// slotOf returns a term's slot, or the free one where it would go.
func (p *termPlaces) slotOf(t term) *uint16 {
	for at := t; ; at++ {
		if slot := p.slot(at); *slot == 0 || p.terms[*slot-1] == t {
			return slot
		}
	}
}

func (p *termPlaces) slot(at term) *uint16 { return &p.slots[at%term(len(p.slots))] }

// skipOthers drops a list's first terms, up to one that may have a place. It is most
// of a later query's work, so it tries four at a time.
func (p *termPlaces) skipOthers(list termList) termList {
	for len(list) >= 4*termBytes {
		a, b, c, d := list.lowBitsAt(0), list.lowBitsAt(1), list.lowBitsAt(2), list.lowBitsAt(3)
		if *p.slot(a)|*p.slot(b)|*p.slot(c)|*p.slot(d) != 0 {
			break
		}
		list = list[4*termBytes:]
	}
	for len(list) >= termBytes && *p.slot(list.lowBitsAt(0)) == 0 {
		list = list.rest()
	}
	return list
}

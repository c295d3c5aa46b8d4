package find

import "math/bits"

// termCount has a term in its high bits, then its flags, and its count in the low 32.
type termCount uint64

const (
	flagsShift = 32
	termShift  = 40
)

func (c termCount) term() term       { return term(c >> termShift) }
func (c termCount) flags() termUsage { return termUsage(c >> flagsShift) }
func (c termCount) count() uint32    { return uint32(c) }

// termCounter adds up the counts of one file's terms.
type termCounter struct {
	added  []termCount // a term may be there many times
	slots  []termCount // a hash table with open addressing, in which a free slot is 0
	places []uint32    // of the slots in use
}

// add gives each of terms these flags and this many more uses. One of those must not be 0.
func (c *termCounter) add(terms []term, flags termUsage, uses uint32) {
	added, usage := c.added, termCount(flags)<<flagsShift|termCount(uses)
	for _, t := range terms {
		added = append(added, termCount(t)<<termShift|usage)
	}
	c.added = added
}

// take returns each term once, in the order of first use, and starts afresh. The result
// is valid until the next add.
func (c *termCounter) take() []termCount {
	powerOfTwo := 1 << bits.Len(uint(len(c.added)))
	c.slots = resized(c.slots, 2*powerOfTwo)
	c.places = resized(c.places, len(c.added))
	totals := c.added[:c.sum()]
	for i, place := range c.places[:len(totals)] {
		totals[i], c.slots[place] = c.slots[place], 0
	}
	c.added = c.added[:0]
	return totals
}

// sum fills slots and places from added, and returns how many terms there are.
func (c *termCounter) sum() (distinct int) {
	slots, places, last := c.slots, c.places, uint64(len(c.slots)-1)
	for _, added := range c.added {
		at := hashOfTerm(added.term()) & last
		// As in identifierCounter.add, no branch here is hard to predict.
		for min(slots[at], (slots[at]^added)>>termShift) != 0 {
			at = (at + 1) & last
		}
		before, count := slots[at], termCount(added.count())
		termAndFlags := added - count
		slots[at] = (before | termAndFlags) + count
		places[distinct] = uint32(at)
		if before == 0 {
			distinct++
		}
	}
	return distinct
}

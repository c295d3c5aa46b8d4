package tokens

import (
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	placeholderOpen = "§§secret("
	// longestPlaceholder bounds the search for one around a cut, in bytes.
	longestPlaceholder = 4096
	// longestScannedPiece is the longest unbroken run, in bytes, in which Cut
	// tries every place in turn. In a longer one it bisects.
	longestScannedPiece = 1024
)

// Fits reports whether text takes at most budget tokens. Its cost grows with
// the budget, not with the text.
//
// With [CL100K] or [O200K] it loads no vocabulary if the length of text settles
// the matter. Another Counter is shown growing prefixes of a long text, and the
// text is taken not to fit once one of them counts over twice the budget.
func Fits(c Counter, text string, budget int) bool {
	if budget < 0 || reach(c, text, budget) < len(text) {
		return false
	}
	e, ok := c.(*encoding)
	if !ok {
		return c.Count(text) <= budget
	}
	if fitsByLength(text, budget) {
		return true
	}
	count, _ := e.countUpTo(text, budget)
	return count <= budget
}

// Cut returns text if it fits in budget tokens. Otherwise it returns the longest
// prefix that fits and ends with a newline or, if none does, the longest that
// fits and ends neither inside a character nor inside a §§secret(NAME)
// placeholder. That may be "". Its cost grows with the budget, not with the text.
//
// A prefix other than "" is within the budget whatever the Counter. But a count
// can fall as a text grows: half a word may take more tokens than the whole.
// With a Counter from another package, or in an unbroken run over 1 KiB, Cut may
// stop at a place where the next does not fit although a later one would.
func Cut(c Counter, text string, budget int) string {
	if budget < 0 {
		return ""
	}
	limit := reach(c, text, budget)
	scanFrom := limit
	fits := func(end int) bool { return c.Count(text[:end]) <= budget }

	if e, ok := c.(*encoding); ok {
		if fitsByLength(text, budget) {
			return text
		}
		if count, over := e.countUpTo(text[:limit], budget); count > budget {
			// The next character may be a blank that joins the piece when it comes last.
			_, width := utf8.DecodeRuneInString(text[over.end:limit])
			limit = over.end + width
			scanFrom = limit
			if over.end-over.start <= longestScannedPiece {
				scanFrom = over.start - longestToken
			}
			fits = func(end int) bool {
				if end > over.start {
					return over.settledCount+e.Count(text[over.settled:end]) <= budget
				}
				return Fits(e, text[:end], budget)
			}
		} else if limit == len(text) {
			return text
		}
	} else if limit == len(text) && fits(limit) {
		return text
	}

	for _, floor := range []func(string, int) int{lineFloor, placeholderFloor} {
		if end := lastFit(limit, scanFrom, func(i int) int { return floor(text, i) }, fits); end > 0 {
			return text[:end]
		}
	}
	return ""
}

// fitsByLength holds for our encodings, in which every byte is a token. An
// invalid byte is counted as three, so it voids the proof.
func fitsByLength(text string, budget int) bool {
	return len(text) <= budget && utf8.ValidString(text)
}

// reach returns a length past which no prefix of text fits.
func reach(c Counter, text string, budget int) int {
	if _, ok := c.(*encoding); ok {
		if budget > len(text)/longestToken {
			return len(text)
		}
		return characterFloor(text, min(len(text), budget*longestToken))
	}
	// Most text takes about four bytes a token, so the first look tends to settle it.
	const bytesPerToken, slack = 12, 16
	for n := min(budget, len(text)) + slack; n < len(text)/bytesPerToken; n *= 2 {
		end := characterFloor(text, n*bytesPerToken)
		if c.Count(text[:end]) > 2*budget+slack {
			return end
		}
	}
	return len(text)
}

// lastFit returns the last place up to limit that fits, or 0. floor gives the
// last place at or before an offset. Each place after scanFrom is tried; those
// before are bisected.
func lastFit(limit, scanFrom int, floor func(int) int, fits func(int) bool) int {
	end := floor(limit)
	for ; end > max(scanFrom, 0); end = floor(end - 1) {
		if fits(end) {
			return end
		}
	}
	good, bad := 0, end+1
	sort.Search(end+1, func(i int) bool {
		// Many offsets share a place, which is counted once.
		if place := floor(i); place > good && place < bad {
			if fits(place) {
				good = place
			} else {
				bad = place
			}
		}
		return i >= bad
	})
	return good
}

// lineFloor returns the start of the line that holds offset i.
func lineFloor(text string, i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }

// characterFloor returns the start of the character that holds offset i.
func characterFloor(text string, i int) int {
	for start := i - 1; start >= max(0, i-utf8.UTFMax+1); start-- {
		if _, width := utf8.DecodeRuneInString(text[start:]); start+width > i {
			return start
		}
	}
	return i
}

// placeholderFloor returns the start of the placeholder, or else of the
// character, that holds offset i.
func placeholderFloor(text string, i int) int {
	from := max(0, i-longestPlaceholder)
	if at := strings.LastIndex(text[from:min(len(text), i+len(placeholderOpen)-1)], placeholderOpen); at >= 0 {
		start := from + at
		body := text[start+len(placeholderOpen) : min(len(text), start+longestPlaceholder)]
		if n := strings.IndexAny(body, ")§\n"); n >= 0 && body[n] == ')' && i <= start+len(placeholderOpen)+n {
			return start
		}
	}
	return characterFloor(text, i)
}

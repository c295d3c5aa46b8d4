package find

import (
	"slices"

	"github.com/situate-dev/situate/internal/words"
)

// isOnTopic reports whether one of the best files has enough of the query to be more
// than chance. Any large folder has a word or two of any message.
func (r *ranking) isOnTopic(best []*candidate) bool {
	for _, c := range best[:min(len(best), DefaultLimit)] {
		if c.mention > 0 || r.hasEnough(c) {
			return true
		}
	}
	return false
}

func (r *ranking) hasEnough(c *candidate) bool {
	// A word that no file has weighs most, so it counts most against the query.
	var all, matched float64
	for place, wanted := range r.query.terms {
		if wanted.namesSubject {
			all += r.rarity[place].text
		}
	}
	var matchedWords int
	var inAName, isAName bool
	for _, hit := range c.hits {
		wanted := r.query.terms[hit.place]
		if wanted.form == wholeName && hit.usage&isDefinition != 0 {
			return true
		}
		if wanted.namesSubject {
			matched += r.rarity[hit.place].text
			matchedWords++
			isAName = isAName || hit.inName || hit.inFolder || hit.usage&isDefinition != 0
			inAName = inAName || isAName || hit.usage&inDefinition != 0
		}
	}
	switch {
	case matchedWords >= manyWords:
		return true
	case matchedWords == 1:
		return isAName && matched >= oneWordShare*all
	case inAName:
		return matched >= minShare*all
	}
	return matchedWords > 0 && matched >= 0.99*all
}

// What a file must have of a query. A share is of the words' rarity.
const (
	manyWords    = 6 // are always enough: of a long report, no file has most
	oneWordShare = 0.35
	minShare     = 0.25
)

// isSmallTalk reports whether stemmed words only steer a conversation. Such words
// count in a search like any other, but a message with nothing else names no subject.
func isSmallTalk(stems []string) bool {
	namesSubject := func(stem string) bool { return !words.IsReply(stem) && !steeringWords()[stem] }
	return !slices.ContainsFunc(stems, namesSubject)
}

// steeringWords direct an agent's work, as in "fix it and run the tests". Every project has them.
var steeringWords = words.StemSet(`
	agree almost already alright another answer anything apply approach approve ask awesome back bad best better both
	brief carry change check cheers commit concise correct detail else enough error ever everything exactly excellent
	explain finish first fix forever get give got happen help hmm hold idea instead job know last later leave left
	longer love make mean meant mind more morning need never nope nothing oh once one open option other over pr
	problem push ready really redo rest resume retry revert run same second see seem sense ship shorter show
	something start step still summarize summary take tell test thing think thx time today tomorrow too understand
	undo up update use want way will worry wrong yet`)

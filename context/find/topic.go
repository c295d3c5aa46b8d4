package find

import (
	"slices"

	"github.com/situate-dev/situate/internal/words"
)

// isOnTopic reports whether one of the best files has enough of the query to be more
// than chance. Any large folder has a word or two of any message.
func (r *ranking) isOnTopic(best []*candidate) bool {
	for _, c := range best[:min(len(best), DefaultLimit)] {
		if c.mention.strength > 0 || r.hasEnough(c) {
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
		inAnyName := hit.inName || hit.inFolder || hit.usage&inDefinition != 0
		if wanted.isPhrase && inAnyName && all > 0 {
			return true
		}
		if wanted.namesSubject {
			matched += r.rarity[hit.place].text
			matchedWords++
			isAName = isAName || hit.inName || hit.inFolder || hit.usage&isDefinition != 0
			inAName = inAName || inAnyName
		}
	}
	hasAll := matched >= 0.99*all
	switch {
	case matchedWords >= manyWords:
		return true
	case matchedWords == 1:
		return isAName && matched >= oneWordShare*all || inAName && hasAll
	case inAName:
		return matched >= minShare*all
	}
	return matchedWords > 0 && hasAll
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
	add agree almost already alright another answer anything apply approach approve ask away awesome back bad best
	better big bit both break brief broken bug build call carry change check cheers clean code comment commit compile
	concise correct day delete detail diff different doc double easy else enough error ever everything exactly
	excellent explain fail fast faster file finally finish first fix forever format function get give got happen help
	hmm hold idea implement instead issue job know last later leave left line lint linter long longer love make mean
	meant merge message mind more morning move name need never new nope nothing off oh old once one open option other
	over pr problem push put read ready really redo refactor remain remove rename rerun rest resume retry revert
	review run safe same second see seem sense separate ship short shorter show simple simpler skip slow small
	something split start status step still summarize summary take tell term test thing think thx time today tomorrow
	too touch two understand undo up update use want way will worry write wrong yet`)

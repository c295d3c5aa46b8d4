package find

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/situate-dev/situate/internal/formats"
	"github.com/situate-dev/situate/internal/parallel"
)

// finalists is how many of the best candidates get a closer look.
const finalists = 40

// best returns at most limit candidates, the best first. It fails only when ctx ends.
func (r *ranking) best(ctx context.Context, limit int) ([]*candidate, error) {
	leading := r.leading(max(limit, finalists), anyCandidate)
	// The closer look is the same whatever the limit, so that a longer list starts as a shorter one.
	looked := leading[:min(len(leading), finalists)]
	bestInFolder, bestTest := map[*listedFolder]float64{}, map[string]float64{}
	for _, c := range looked {
		bestInFolder[c.folder] = max(bestInFolder[c.folder], c.score)
	}
	for _, test := range r.leading(finalists, func(c *candidate) bool { return c.kind == formats.KindTest }) {
		bestTest[test.subject()] = max(bestTest[test.subject()], test.byWords)
	}
	err := parallel.Each(ctx, len(leading), func(i int) error {
		c := leading[i]
		definitionScore, definitions := r.matchDefinitions(c)
		if i >= finalists {
			return nil
		}
		c.score += definitionScore * c.prior()
		c.score *= math.Pow(float64(3+definitions), definitionsPower)
		c.score += bestInFolder[c.folder] * neighbourWeight * float64(c.worth)
		if c.kind == formats.KindSource {
			c.score += bestTest[c.subject()] * testWeight
		}
		return nil
	})
	slices.SortFunc(looked, compareCandidates)
	return leading[:min(len(leading), limit)], err
}

// leading returns the n best of the wanted candidates, the best first.
func (r *ranking) leading(n int, wanted func(*candidate) bool) []*candidate {
	var kept []*candidate
	keepBest := func() {
		slices.SortFunc(kept, compareCandidates)
		kept = kept[:min(n, len(kept))]
	}
	bar := 0.0
	for c := range r.all {
		if c.score >= bar && wanted(c) {
			kept = append(kept, c)
		}
		if len(kept)/2 > n {
			keepBest()
			bar = kept[n-1].score
		}
	}
	keepBest()
	return kept
}

func anyCandidate(*candidate) bool { return true }

func compareCandidates(a, b *candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.path, b.path)
}

// matchDefinitions notes the file's definition that has most of the query. It returns
// what the definitions add to the file's score, and how many there are.
func (r *ranking) matchDefinitions(c *candidate) (score float64, count int) {
	stems := stemmers.Get().(*stemmer)
	defer stemmers.Put(stems)
	var (
		best          float64
		isBestSpelled bool
		terms         []term
		spelled       []int // places in the query
	)
	for line, name := range c.summary.definitions() {
		count++
		var wordCount int
		terms, wordCount = stems.appendPhrase(terms[:0], name)
		own := r.nameScore(terms, wordCount)
		place, isSpelled := r.query.spellings[name]
		if isSpelled && !slices.Contains(spelled, place) {
			spelled = append(spelled, place)
			weight := sameSpellingWeight
			if wordCount > 1 {
				weight = sameLongSpellingWeight
			}
			score += r.rarity[place].isDefinition * weight
		}
		if own > best || own == best && isSpelled && !isBestSpelled {
			best, isBestSpelled = own, isSpelled
			c.line, c.definition = line, name
		}
	}
	if c.mention.line > 0 {
		c.line, c.definition = c.summary.definitionAbove(c.mention.line)
	}
	return score + best*bestDefinitionWeight, count
}

// nameScore is up to twice the rarity of a name's terms, the more of its words the query has.
func (r *ranking) nameScore(terms []term, wordCount int) float64 {
	var rarity, matchedWords float64
	for i, t := range terms {
		place, ok := r.query.places.of(t)
		if !ok || slices.Contains(terms[:i], t) {
			continue
		}
		rarity += r.rarity[place].text
		if r.query.terms[place].form == oneWord {
			matchedWords++
		}
	}
	return rarity * (1 + matchedWords/float64(max(wordCount, 1)))
}

package find

import (
	"context"
	"math"

	"github.com/situate-dev/situate/internal/formats"
	"github.com/situate-dev/situate/internal/parallel"
)

// candidate is a file that has some of the query.
type candidate struct {
	indexedFile
	place   int // among the files
	hits    []termHit
	mention fileMention
	byWords float64 // its score for its own words
	score   float64
	// The definition that has most of the query, if any has some.
	line       int
	definition string
}

// termRarity is what a term is worth in each of the places where a file can have it.
// While the files are counted, it holds how many have it there.
type termRarity struct {
	text, inDefinition, isDefinition, name, folder float64
	// ofTest is each test's share of a name that only tests define, and otherwise 0.
	ofTest float64
}

// ranking scores the files of a folder for one query.
type ranking struct {
	query         *parsedQuery
	candidates    [][]candidate // in parts, which are scored side by side
	rarity        []termRarity  // of each of the query's terms, times its weight
	averageLength float64
}

// filesAtOnce is how many files one goroutine looks at before it takes more.
const filesAtOnce = 512

// rank returns the files that have some of the query, and scores them by what their
// summaries count. They are in the order of files. It fails only when ctx ends.
func rank(ctx context.Context, query *parsedQuery, files []indexedFile) (*ranking, error) {
	r := &ranking{query: query, rarity: make([]termRarity, len(query.terms))}
	mentions := query.namedFiles(files)
	r.candidates = make([][]candidate, (len(files)+filesAtOnce-1)/filesAtOnce)
	counts := make([][]termRarity, len(r.candidates))
	err := parallel.Each(ctx, len(r.candidates), func(part int) error {
		from := part * filesAtOnce
		r.candidates[part], counts[part] = query.collect(files[:min(from+filesAtOnce, len(files))], from, mentions)
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.weighRarity(files, counts)
	err = parallel.Each(ctx, len(r.candidates), func(part int) error {
		for i := range r.candidates[part] {
			c := &r.candidates[part][i]
			c.byWords = r.wordScore(c) * c.prior()
		}
		return nil
	})
	best := 1.0
	for c := range r.all {
		best = max(best, c.byWords)
	}
	for c := range r.all {
		c.score = c.byWords + best*(mentionWeight*c.mention.strength+r.namedTestScore(c))
	}
	return r, err
}

// all yields the candidates.
func (r *ranking) all(yield func(*candidate) bool) {
	for _, part := range r.candidates {
		for i := range part {
			if !yield(&part[i]) {
				return
			}
		}
	}
}

func (t *termRarity) count(hit termHit, kind formats.FileKind) {
	if hit.usage != 0 {
		t.text++
	}
	if hit.usage&inDefinition != 0 {
		t.inDefinition++
	}
	if hit.usage&isDefinition != 0 {
		t.isDefinition++
	}
	if hit.usage&isDefinition != 0 && kind == formats.KindTest {
		t.ofTest++
	}
	if hit.inName {
		t.name++
	}
	if hit.inFolder {
		t.folder++
	}
}

func (t *termRarity) add(other termRarity) {
	t.text += other.text
	t.inDefinition += other.inDefinition
	t.isDefinition += other.isDefinition
	t.ofTest += other.ofTest
	t.name += other.name
	t.folder += other.folder
}

// weighRarity turns each part's counts of files into weights.
func (r *ranking) weighRarity(files []indexedFile, parts [][]termRarity) {
	read, identifiers := 0.0, 0.0
	for _, file := range files {
		if length := file.summary.identifiers(); length > 0 {
			read++
			identifiers += float64(length)
		}
	}
	r.averageLength = max(identifiers, 1) / max(read, 1)
	for place := range r.rarity {
		weigh := func(having, all float64) float64 {
			return r.query.terms[place].weight * math.Pow(math.Log((all+1)/(having+0.5)), rarityPower)
		}
		var counts termRarity
		for _, part := range parts {
			counts.add(part[place])
		}
		listed := float64(len(files))
		r.rarity[place] = termRarity{
			text:         weigh(counts.text, read),
			inDefinition: weigh(counts.inDefinition, read),
			isDefinition: weigh(counts.isDefinition, read),
			name:         weigh(counts.name, listed),
			folder:       weigh(counts.folder, listed),
		}
		if counts.ofTest > 0 && counts.ofTest == counts.isDefinition {
			r.rarity[place].ofTest = 1 / counts.ofTest
		}
	}
}

// wordScore is BM25, with more for a word in a definition or in the path.
func (r *ranking) wordScore(c *candidate) float64 {
	relativeLength := float64(c.summary.identifiers()) / r.averageLength
	half := saturation * (1 - lengthDiscount + lengthDiscount*relativeLength) // the count that gives half the most
	var score, nameScore, nameWords float64
	for _, hit := range c.hits {
		rarity, wanted := &r.rarity[hit.place], &r.query.terms[hit.place]
		if count := hit.usage.count(); count > 0 {
			score += rarity.text * (presenceWeight + count*(saturation+1)/(count+half))
		}
		if hit.usage&inDefinition != 0 {
			score += rarity.inDefinition * inDefinitionWeight / (1 + definitionDiscount*(relativeLength-1))
		}
		if hit.usage&isDefinition != 0 && wanted.isCode {
			score += rarity.isDefinition * isDefinitionWeight
		} else if hit.usage&isDefinition != 0 && wanted.inLead {
			score += rarity.isDefinition * leadIsDefinitionWeight
		}
		if hit.inFolder {
			score += rarity.folder * folderWeight
		}
		if hit.inName {
			nameScore += rarity.name
			if wanted.form == oneWord {
				nameWords++
			}
		}
	}
	coverage := nameWords / float64(max(c.wordCount, 1))
	return score + nameScore*(nameWeight+nameCoverageWeight*coverage)
}

// namedTestScore is for a test that the query names, as a failure's output does. It is
// a share of the best file's score, since its words alone count for little in a test.
func (r *ranking) namedTestScore(c *candidate) (score float64) {
	if c.kind != formats.KindTest {
		return 0
	}
	for _, hit := range c.hits {
		wanted, share := &r.query.terms[hit.place], r.rarity[hit.place].ofTest
		switch {
		case hit.usage&isDefinition == 0 || wanted.form != wholeName:
		case wanted.inLead:
			score = max(score, share*leadTestNameWeight)
		case wanted.wordCount > 2: // a shorter one, such as test_foo, is more often an example
			score = max(score, share*testNameWeight)
		}
	}
	return score
}

// prior is how likely the file is to matter, whatever the query.
func (c *candidate) prior() float64 {
	const shortest = 50 // identifiers; also stands for a file that was not read
	return float64(c.worth) * math.Pow(float64(shortest+c.summary.identifiers()), lengthPower)
}

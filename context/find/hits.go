package find

// termHit is a term of the query that a file has.
type termHit struct {
	place    uint16 // in the query's terms
	usage    termUsage
	inName   bool
	inFolder bool
}

// collect finds the candidates in files[from:], and counts those that have each term.
func (q *parsedQuery) collect(
	files []indexedFile, from int, mentions map[*listedFile]fileMention,
) ([]candidate, []termRarity) {
	candidates := make([]candidate, 0, len(files)-from)
	counts := make([]termRarity, len(q.terms))
	var hits []termHit
	for place := from; place < len(files); place++ {
		file := files[place]
		if cap(hits)-len(hits) < len(q.terms) {
			hits = make([]termHit, 0, 4*maxQueryTerms)
		}
		first := len(hits)
		hits = q.appendHits(hits, file)
		for _, hit := range hits[first:] {
			counts[hit.place].count(hit, file.kind)
		}
		if mention := mentions[file.listedFile]; first < len(hits) || mention.strength > 0 {
			c := candidate{indexedFile: file, place: place, hits: hits[first:], mention: mention}
			candidates = append(candidates, c)
		}
	}
	return candidates, counts
}

// appendHits appends a hit for each of the query's terms that a file has.
func (q *parsedQuery) appendHits(hits []termHit, file indexedFile) []termHit {
	first := len(hits)
	// To look at all of a file's terms is quicker than to search them for each of even
	// a few words, and it takes hardly longer for a whole bug report.
	for list := q.places.skipOthers(file.summary.terms()); list != ""; list = q.places.skipOthers(list.rest()) {
		if place, ok := q.places.of(list.first()); ok {
			hits = append(hits, termHit{place: uint16(place), usage: file.summary.usageOfFirst(list)})
		}
	}
	hitOf := func(place int) *termHit {
		for i := first; i < len(hits); i++ {
			if int(hits[i].place) == place {
				return &hits[i]
			}
		}
		hits = append(hits, termHit{place: uint16(place)})
		return &hits[len(hits)-1]
	}
	for _, t := range file.terms {
		if place, ok := q.places.of(t); ok {
			hitOf(place).inName = true
		}
	}
	for _, t := range file.folder.terms {
		if place, ok := q.places.of(t); ok {
			hitOf(place).inFolder = true
		}
	}
	return hits
}

package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/recent"
	"github.com/situate-dev/situate/internal/words"
)

const (
	defaultLimit = 10
	maxLimit     = 1000
	// queryEnd is how many bytes count at each end of a long query.
	queryEnd = 64 << 10
	// shortlist is how far down a ranking is put in order of time, and fused with another.
	shortlist = 50
	// fusionDamping is the usual constant of reciprocal rank fusion.
	fusionDamping = 60
)

// Searcher searches shelves.
type Searcher struct {
	DB       *store.Store
	Embedder Embedder // may be nil
	// Masked returns texts as the embedder may see them. nil masks each by itself.
	Masked func(ctx context.Context, q store.Querier, ids []int64, mask func(string) string) ([]NewText, error)

	threshold atomic.Pointer[modelThreshold]
	corpora   recent.Cache[corpus]
	spare     sync.Pool // of *keywordSearch, for its arrays
}

// NewIndex returns an index that searches by meaning too, unless embedder is nil.
func NewIndex(db *store.Store, embedder Embedder) *Searcher {
	x := &Searcher{DB: db, Embedder: embedder}
	x.corpora.Weigh, x.corpora.MaxWeight = (*corpus).bytes, cachedCorpusBytes
	x.spare.New = func() any { return new(keywordSearch) }
	return x
}

// TextQuery is one search.
type TextQuery struct {
	Shelves []Shelf
	Text    string
	Limit   int // 0 means 10
	Secrets *store.Vaults

	OnlyRelated bool // leaves out the texts that share a word with Text only by chance
	// These two are for a search by keyword alone.
	WithReplies  bool // a text is also found when the one before it in its source is
	ExceptSource string
}

// ends returns at most n bytes from each end of text.
func ends(text string, n int) string {
	if len(text) > 2*n {
		text = text[:n] + " " + text[len(text)-n:]
	}
	return strings.ToValidUTF8(text, " ")
}

// Search calls load with the IDs of the best texts, best first. It does so in the
// transaction that found them, and some that the embedder chose may be gone or
// have moved by then. A failing embedder or a full disk costs a diagnostic, not the search.
func (x *Searcher) Search(
	ctx context.Context, q TextQuery, load func(tx *store.Tx, ids []int64) error,
) (diagnostics []diag.Diagnostic, err error) {
	if q.Limit < 0 || q.Limit > maxLimit {
		return nil, fmt.Errorf("a search's limit must be from 0 to %d, not %d", maxLimit, q.Limit)
	}
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	q.Shelves = slices.DeleteFunc(slices.Clone(q.Shelves), func(s Shelf) bool { return s == 0 })
	if len(q.Shelves) == 0 {
		return nil, ctx.Err()
	}
	text := ends(q.Secrets.Current.Mask(q.Text), queryEnd)
	keywords, filler := words.OfQuery(text)
	if len(keywords) == 0 {
		keywords = filler
	}
	if len(keywords) == 0 || q.OnlyRelated && IsSmallTalk(text) {
		return nil, ctx.Err()
	}
	if err := Upgrade(ctx, x.DB, q.Shelves); errors.Is(err, store.ErrCannotWrite) {
		const message = "what an earlier release stored is not searched until it can be indexed: "
		diagnostics = append(diagnostics, diags.Warn(diag.Unavailable, "", 0, message+err.Error()))
	} else if err != nil {
		return nil, err
	}
	similar, problems, err := x.byMeaning(ctx, q)
	if err != nil {
		return nil, err
	}
	return append(diagnostics, problems...), x.DB.Read(ctx, func(tx *store.Tx) error {
		ids, err := x.byKeyword(ctx, tx, q, text, keywords)
		if err != nil {
			return err
		}
		return load(tx, fuse(q.Limit, ids, similar))
	})
}

// byMeaning is byVector, with the embedder's trouble as diagnostics.
func (x *Searcher) byMeaning(ctx context.Context, q TextQuery) ([]int64, []diag.Diagnostic, error) {
	if x.Embedder == nil {
		return nil, nil, nil
	}
	ids, waiting, err := x.byVector(ctx, q, max(q.Limit, shortlist))
	switch {
	case errors.Is(err, errEmbedder) && ctx.Err() == nil:
		message := "searched by keyword only: " + q.Secrets.All.Mask(err.Error())
		return ids, []diag.Diagnostic{diags.Warn(diag.Unavailable, "", 0, message)}, nil
	case err == nil && waiting > 0:
		const format = "%d texts have no vector from the current embedding model yet, and were searched by keyword only"
		return ids, []diag.Diagnostic{diags.Note(diag.Limit, "", 0, fmt.Sprintf(format, waiting))}, nil
	}
	return ids, nil, err
}

// byKeyword returns the IDs of the texts that best match text, which has these keywords.
func (x *Searcher) byKeyword(
	ctx context.Context, tx *store.Tx, q TextQuery, text string, keywords []string,
) ([]int64, error) {
	c, err := x.corpusOf(ctx, tx, q.Shelves, q.ExceptSource)
	if err != nil || c.texts == 0 {
		return nil, err
	}
	found, err := c.occurrences(ctx, tx, keywords)
	if err != nil {
		return nil, err
	}
	r, _ := x.spare.Get().(*keywordSearch)
	defer x.spare.Put(r)
	r.start(c, chooseTerms(text, keywords, found, q.OnlyRelated))
	if err := r.addDatesAndOpenings(ctx, tx, text); err != nil {
		return nil, err
	}
	matches := func(at position) bool { return r.matches[at].terms != 0 || r.matches[at].dated }
	if q.OnlyRelated {
		relation := newRelation(text, keywords, r)
		matches = func(at position) bool { return relation.holds(r.matches[at].terms) }
	}
	hits := r.best(max(q.Limit, shortlist), func(at position) bool {
		previous := c.entries[at].previous
		return matches(at) || q.WithReplies && previous != none && matches(previous)
	})
	if err := c.identify(ctx, tx, hits); err != nil {
		return nil, err
	}
	r.putNewerFirst(hits)
	return idsOf(hits), nil
}

// chooseTerms returns the keywords that some text has. Of too many, it keeps the names
// and then the rarest.
func chooseTerms(text string, keywords []string, found map[string][]occurrence, markNames bool) []queryWord {
	var terms []queryWord
	for _, word := range keywords {
		if len(found[word]) > 0 {
			terms = append(terms, queryWord{word: word, occurrences: found[word]})
		}
	}
	if !markNames && len(terms) <= maxTerms {
		return terms
	}
	names := namesIn(text, func(word string) bool { return len(found[word]) > 0 })
	slices.SortStableFunc(terms, func(a, b queryWord) int {
		return cmp.Compare(len(a.occurrences), len(b.occurrences))
	})
	var named, others []queryWord
	for _, t := range terms {
		if t.isName = names[t.word]; t.isName {
			named = append(named, t)
		} else {
			others = append(others, t)
		}
	}
	return append(named, others...)[:min(len(terms), maxTerms)]
}

func (r *keywordSearch) addDatesAndOpenings(ctx context.Context, tx *store.Tx, text string) error {
	dates := slices.Compact(slices.Sorted(slices.Values(namedDates(text))))
	var openings []string
	for _, t := range r.terms {
		openings = append(openings, asOpening(t.word))
	}
	found, err := r.occurrences(ctx, tx, slices.Concat(dates, openings))
	for _, word := range dates {
		r.addDate(found[word])
	}
	for _, word := range openings {
		r.addOpening(found[word])
	}
	return err
}

// fuse merges rankings by reciprocal rank.
func fuse(limit int, rankings ...[]int64) []int64 {
	scores := map[int64]float32{}
	for _, ids := range rankings {
		for rank, id := range ids {
			scores[id] += 1 / float32(fusionDamping+rank+1)
		}
	}
	top := bestHits{size: limit}
	for id, score := range scores {
		top.offer(hit{id: id, score: score})
	}
	return idsOf(top.hits)
}

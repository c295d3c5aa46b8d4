package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/situate-dev/situate/host/internal/store"
)

// BM25's usual constants, which FTS5 also uses.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// maxTerms is how many of a query's words count: the rarest.
const maxTerms = 32

// effort bounds the work of one search, in entries of token lists.
type effort struct {
	exact  int // with no more than this in all, every list is read
	read   int // past that, this many are read, rarest terms first,
	joined int // and this many intersected inside FTS5, which costs a quarter
	// shortlist is how many of the texts so found are then scored in full.
	shortlist int
}

var usualEffort = effort{exact: 36_000, read: 12_000, joined: 90_000, shortlist: 100}

// term is a word of the query that the shelves hold.
type term struct {
	word   string
	texts  int
	weight float64
	// tokens[1] are the word's tokens on the shelves, and tokens[n] those that
	// mark n occurrences.
	tokens  [maxRepeats + 1][]string
	entries int // in the lists of all those tokens
}

func (t *term) match(repeats int) string { return "(" + strings.Join(t.tokens[repeats], " OR ") + ")" }

// ranking is one keyword search.
type ranking struct {
	terms         []*term // rarest first
	texts         float64
	averageLength float64
}

func (r *ranking) score(weight float64, repeats int, e entry) float64 {
	n := float64(repeats)
	return weight * n * (saturation + 1) / (n + saturation*(1-lengthWeight+lengthWeight*float64(e.length())/r.averageLength))
}

// byKeyword returns the IDs of the texts with the best BM25 for words.
func byKeyword(ctx context.Context, tx *store.Tx, shelves []Shelf, words []string, limit int, e effort) ([]int64, error) {
	r, err := newRanking(ctx, tx, shelves, words)
	if err != nil || len(r.terms) == 0 {
		return nil, err
	}
	lists, exact := r.plan(e)
	scores, err := r.read(ctx, tx, lists)
	if err != nil {
		return nil, err
	}
	top := best{size: limit}
	if !exact {
		top.size += e.shortlist
	}
	for entry, s := range scores {
		top.offer(scored{entry.id(), s.score})
	}
	if exact {
		return top.ids(), nil
	}
	return r.rescore(ctx, tx, top.ids(), limit)
}

func newRanking(ctx context.Context, tx *store.Tx, shelves []Shelf, words []string) (*ranking, error) {
	r := &ranking{}
	err := tx.QueryRowContext(ctx, `SELECT total(texts), total(words) / max(total(texts), 1) FROM search_shelves
		WHERE id IN (SELECT value FROM json_each(?))`, List(shelves)).Scan(&r.texts, &r.averageLength)
	if err != nil || r.texts == 0 {
		return r, err
	}
	terms, tokens := make([]term, len(words)), make([]string, 0, len(words)*len(shelves))
	for i, word := range words {
		terms[i].word = word
		for _, shelf := range shelves {
			tokens = append(tokens, shelf.token(word))
		}
	}
	type count struct {
		token        string
		index, texts int
	}
	counts, err := store.All(ctx, tx, func(row store.Scanner) (c count, err error) {
		err = row.Scan(&c.index, &c.token, &c.texts)
		return c, err
	}, `SELECT key, token, texts FROM json_each(?) CROSS JOIN search_counts ON token BETWEEN value AND value || 'y'`, List(tokens))
	for _, c := range counts {
		t, repeats := &terms[c.index/len(shelves)], 1
		if c.token == tokens[c.index] {
			t.texts += c.texts
		} else {
			repeats = int(c.token[len(c.token)-1] - '0')
		}
		t.tokens[repeats] = append(t.tokens[repeats], c.token)
		t.entries += c.texts
	}
	for i := range terms {
		if t := &terms[i]; t.texts > 0 {
			// Unlike FTS5's, this weight stays useful among a handful of texts.
			t.weight = math.Log1p((r.texts - float64(t.texts) + 0.5) / (float64(t.texts) + 0.5))
			r.terms = append(r.terms, t)
		}
	}
	slices.SortFunc(r.terms, func(a, b *term) int { return cmp.Or(cmp.Compare(a.texts, b.texts), strings.Compare(a.word, b.word)) })
	r.terms = r.terms[:min(len(r.terms), maxTerms)]
	return r, err
}

// list is one FTS5 query, and what each text that it matches earns.
type list struct {
	match   string
	limit   int // -1 for all
	term    int // a text earns only from the first list of each term that has it
	weight  float64
	repeats int
}

// plan chooses the lists to read, and says whether they give exact scores.
func (r *ranking) plan(e effort) (lists []list, exact bool) {
	total := 0
	for _, t := range r.terms {
		total += t.entries
	}
	exact = total <= e.exact
	alone := func(i, limit int) {
		for repeats := maxRepeats; repeats > 0; repeats-- {
			if t := r.terms[i]; len(t.tokens[repeats]) > 0 {
				lists = append(lists, list{t.match(repeats), limit, i, t.weight, repeats})
			}
		}
	}
	next := 0
	for left := e.read; next < len(r.terms) && (exact || r.terms[next].entries <= left); next++ {
		left -= r.terms[next].entries
		alone(next, -1)
	}
	if next < len(r.terms) {
		alone(next, e.shortlist*2) // its shortest texts, should nothing else match
	}
	// Common words tell texts apart only together, so take them in groups that
	// few texts should match.
	for left := e.joined; next < len(r.terms) && left > 0; {
		group, expected := list{limit: e.read / 2, term: len(r.terms) + next, repeats: 1}, r.texts
		var matches []string
		for ; next < len(r.terms) && (len(matches) < 2 || left > 0 && (expected > float64(e.read/4) || next == len(r.terms)-1)); next++ {
			t := r.terms[next]
			matches, group.weight = append(matches, t.match(1)), group.weight+t.weight
			expected, left = expected*float64(t.texts)/r.texts, left-t.texts
		}
		group.match = strings.Join(matches, " AND ")
		lists = append(lists, group)
	}
	return lists, exact
}

type partialScore struct {
	score float64
	term  int // the last one counted, from 1
}

func (r *ranking) read(ctx context.Context, tx *store.Tx, lists []list) (map[entry]partialScore, error) {
	// One string costs far less than a row for each entry.
	statement, err := tx.PrepareContext(ctx, `SELECT count(*), ifnull(group_concat(rowid), '') FROM
		(SELECT rowid FROM search_tokens WHERE search_tokens MATCH ? LIMIT ?)`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = statement.Close() }()
	found, total := make([]string, len(lists)), 0
	for i, l := range lists {
		var n int
		if err := statement.QueryRowContext(ctx, l.match, l.limit).Scan(&n, &found[i]); err != nil {
			return nil, err
		}
		total += n
	}
	scores := make(map[entry]partialScore, total)
	for i, l := range lists {
		if found[i] == "" {
			continue
		}
		for number := range strings.SplitSeq(found[i], ",") {
			n, err := strconv.ParseInt(number, 10, 64)
			if err != nil {
				return nil, err
			}
			if s := scores[entry(n)]; s.term != l.term+1 {
				scores[entry(n)] = partialScore{s.score + r.score(l.weight, l.repeats, entry(n)), l.term + 1}
			}
		}
	}
	return scores, nil
}

// rescore returns the best of a few texts by their full BM25.
func (r *ranking) rescore(ctx context.Context, tx *store.Tx, ids []int64, limit int) ([]int64, error) {
	rows, err := readRows(ctx, tx, ids)
	top := best{size: limit}
	for _, row := range rows {
		sum := 0.0
		for _, t := range r.terms {
			for repeats := maxRepeats; repeats > 0; repeats-- {
				if slices.ContainsFunc(t.tokens[repeats], row.has) {
					sum += r.score(t.weight, repeats, row.entry)
					break
				}
			}
		}
		top.offer(scored{row.entry.id(), sum})
	}
	return top.ids(), err
}

func (r row) has(token string) bool {
	return strings.HasPrefix(r.tokens, token) || strings.Contains(r.tokens, " "+token)
}

type scored struct {
	id    int64
	score float64
}

// best keeps the highest scores, and the newest among equals.
type best struct {
	size int
	kept []scored
}

func (b *best) offer(s scored) {
	order := func(x, y scored) int { return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(y.id, x.id)) }
	if len(b.kept) == b.size {
		if order(s, b.kept[b.size-1]) > 0 {
			return
		}
		b.kept = b.kept[:b.size-1]
	}
	at, _ := slices.BinarySearchFunc(b.kept, s, order)
	b.kept = slices.Insert(b.kept, at, s)
}

func (b *best) ids() []int64 {
	ids := make([]int64, len(b.kept))
	for i, s := range b.kept {
		ids[i] = s.id
	}
	return ids
}

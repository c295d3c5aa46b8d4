package memory

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/situate-dev/situate/host/internal/search"
	"github.com/situate-dev/situate/host/internal/store"
)

const (
	maxImportBytes = 64 << 20
	maxImportLine  = 1 << 20
	maxImportFacts = 200_000 // one transaction, during which other writers wait
	exportBatch    = 1000
)

// record is one line of an export.
type record struct {
	Text      string `json:"text"`
	Source    string `json:"source,omitempty"`
	CreatedAt string `json:"created_at"`
}

// Export writes the facts of one level as JSON Lines, oldest first, with the keys
// text, source and created_at. It works while memory is off.
func (h *Handle) Export(ctx context.Context, w io.Writer, level Level) error {
	place, err := h.place(level)
	if err != nil {
		return err
	}
	v, err := h.view(ctx, h.store.db)
	if err != nil {
		return err
	}
	shelf, err := place.Find(ctx, h.store.db)
	if err != nil {
		return err
	}
	return v.export(ctx, h.store.db, w, []search.Shelf{shelf})
}

func allIDs(ctx context.Context, q store.Querier, shelves []search.Shelf) ([]int64, error) {
	return store.All(ctx, q, store.Column[int64],
		`SELECT id FROM search_texts WHERE shelf IN (SELECT value FROM json_each(?)) ORDER BY id`, search.List(shelves))
}

// export reads in batches, so that a slow writer keeps no transaction open.
func (v view) export(ctx context.Context, db *store.Store, w io.Writer, shelves []search.Shelf) error {
	ids, err := allIDs(ctx, db, shelves)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for batch := range slices.Chunk(ids, exportBatch) {
		facts, err := v.facts(ctx, db, shelves, batch)
		if err != nil {
			return err
		}
		for _, f := range facts {
			if err := encoder.Encode(record{f.Text, f.Source, f.CreatedAt.Format(time.RFC3339Nano)}); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

// Import remembers, at one level, each line of JSON Lines, and returns how many
// were new. Only the key text is required. A bad line gives an error with its number,
// and nothing is imported. The limits are 64 MiB, 200,000 facts and 1 MiB a line.
func (h *Handle) Import(ctx context.Context, r io.Reader, level Level) (int, error) {
	facts, err := readRecords(ctx, r)
	if err != nil {
		return 0, err
	}
	return h.add(ctx, level, facts, func(added int) store.Event {
		return store.Event{Name: "memory.imported", Detail: fmt.Sprintf("%d facts", added)}
	})
}

// readRecords holds one line of the input at a time.
func readRecords(ctx context.Context, r io.Reader) (facts []Fact, err error) {
	input := &io.LimitedReader{R: r, N: maxImportBytes + 1}
	lines := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxImportLine)
	number := 0
	for lines.Scan() && lines.Err() == nil && input.N > 0 && ctx.Err() == nil {
		for line := range strings.SplitSeq(strings.TrimLeft(lines.Text(), "\ufeff"), "\r") {
			if number++; strings.TrimSpace(line) == "" {
				continue
			}
			if len(facts) == maxImportFacts {
				return nil, fmt.Errorf("line %d: the limit is %d facts; import it in parts", number, maxImportFacts)
			}
			fact, err := parseRecord(line)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			facts = append(facts, fact)
		}
	}
	switch {
	case input.N == 0:
		return nil, fmt.Errorf("the input is over the limit of %d MiB; import it in parts", maxImportBytes>>20)
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: longer than 1 MiB", number+1)
	}
	return facts, cmp.Or(lines.Err(), ctx.Err())
}

// parseRecord drops encoding/json's errors, which quote the input.
func parseRecord(line string) (Fact, error) {
	if !utf8.ValidString(line) {
		return Fact{}, errors.New("not UTF-8")
	}
	var r record
	if json.Unmarshal([]byte(line), &r) != nil {
		return Fact{}, errors.New(`not one JSON object in which "text", "source" and "created_at" are strings`)
	}
	fact := Fact{Text: r.Text, Source: r.Source}
	if r.CreatedAt != "" {
		at, err := time.Parse(time.RFC3339, strings.Replace(r.CreatedAt, " ", "T", 1))
		if year := at.UTC().Year(); err != nil || year < 0 || year > 9999 {
			return Fact{}, errors.New(`"created_at" is not an RFC 3339 time, such as 2026-03-04T12:00:00+01:00`)
		}
		fact.CreatedAt = at
	}
	return fact, fact.check()
}

package knowledge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/situate-dev/situate/host/internal/search"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/text"
	"github.com/situate-dev/situate/project"
)

// The limits of one source.
const (
	maxFiles = 20_000
	maxBytes = 128 << 20
	maxDepth = 20
)

// batchBytes is how much one transaction indexes, so that other writers get a turn.
const batchBytes = 1 << 20

// source is a project's folder, or a collection's.
type source struct {
	search.Place
	dir string
}

// stamp follows a link only if the reader would.
func (src source) stamp(reader *text.Reader, name string) stamp {
	osPath := filepath.Join(src.dir, filepath.FromSlash(name))
	s, isLink := stampOf(osPath, false)
	if isLink && reader.Kind(name) == text.Regular {
		s, _ = stampOf(osPath, true)
	}
	return s
}

// indexedFile is a row of knowledge_files.
type indexedFile struct {
	id                              int64
	key, stamp, digest, diagnostics string
}

const fileColumns = `id, key, stamp, digest, diagnostics`

func scanFile(row store.Scanner) (f indexedFile, err error) {
	err = row.Scan(&f.id, &f.key, &f.stamp, &f.digest, &f.diagnostics)
	return f, err
}

func (f indexedFile) problems() (list []Diagnostic) {
	if f.diagnostics != "" {
		_ = json.Unmarshal([]byte(f.diagnostics), &list) // we wrote it
	}
	return list
}

type changedFile struct {
	name  string
	stamp stamp
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

// syncSource brings one source's shelf in step. A folder that cannot be read gives
// no shelf, but keeps its index, since it may only be unmounted.
func (l *Library) syncSource(ctx context.Context, src source) (search.Shelf, Report, error) {
	unreadable := func(err error) (search.Shelf, Report, error) {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		problem := diag.Skip(diag.Unreadable, ".", 0, "the folder is not searched: "+err.Error())
		return 0, Report{Diagnostics: []Diagnostic{problem}}, ctx.Err()
	}
	root, err := os.OpenRoot(src.dir)
	if err != nil {
		return unreadable(err)
	}
	defer func() { _ = root.Close() }()
	// The rows are read first: one that another process adds after the listing
	// must not be taken for a deleted file.
	u := &update{library: l, source: src, fsys: root.FS()}
	if u.shelf, err = src.Find(ctx, l.db); err != nil {
		return 0, Report{}, err
	}
	rows, err := store.All(ctx, l.db, scanFile, `SELECT `+fileColumns+` FROM knowledge_files WHERE shelf = ?`, u.shelf)
	if err != nil {
		return 0, Report{}, err
	}
	reader := text.NewReader(ctx, u.fsys, text.Options{})
	changed, gone := u.compare(ctx, reader, rows)
	if err := reader.Err(); err != nil {
		return unreadable(err)
	}
	u.Diagnostics = append(u.Diagnostics, reader.Diagnostics()...)
	err = u.apply(ctx, changed, gone)
	return u.shelf, u.Report, err
}

// update is one sync of one source.
type update struct {
	Report
	library *Library
	source  source
	fsys    fs.FS
	shelf   search.Shelf
}

// names lists the source's files, less the hidden ones.
func (src source) names(reader *text.Reader) []string {
	folders := []string{"."}
	if src.Name == "" {
		folders = nil
		if meta := reader.Find(".", string(project.AgentZero)); len(meta) > 0 {
			folders = reader.Find(meta[0], "knowledge")
		}
	}
	var names []string
	for _, folder := range folders {
		for _, name := range reader.Files(folder, maxDepth) {
			if !strings.Contains("/"+strings.TrimPrefix(name, folder+"/"), "/.") {
				names = append(names, name)
			}
		}
	}
	return names
}

// compare returns the files to read and the rows to remove. It opens no file.
func (u *update) compare(ctx context.Context, reader *text.Reader, rows []indexedFile) (changed []changedFile, gone []string) {
	unseen := make(map[string]indexedFile, len(rows))
	for _, row := range rows {
		unseen[row.key] = row
	}
	var total int64
	for _, name := range u.source.names(reader) {
		if ctx.Err() != nil {
			break
		}
		if strings.EqualFold(path.Ext(name), ".pdf") {
			reader.Report(diag.Skip(diag.Binary, name, 0, "PDF files are not indexed; save its text beside it"))
			continue
		}
		now := u.source.stamp(reader, name)
		if total += min(now.size, snapshot.MaxFileSize); u.Files == maxFiles || total > maxBytes {
			reader.Report(diag.Skip(diag.Limit, name, 0, fmt.Sprintf(
				"this file and those after it are not indexed: the limits are %d files and %d MiB", maxFiles, maxBytes>>20)))
			break
		}
		u.Files++
		key := digest(name)
		if row := unseen[key]; row.stamp == now.String() {
			u.Diagnostics = append(u.Diagnostics, row.problems()...)
		} else {
			changed = append(changed, changedFile{name, now})
		}
		delete(unseen, key)
	}
	for key := range unseen {
		gone = append(gone, key)
	}
	return changed, gone
}

func (u *update) apply(ctx context.Context, changed []changedFile, gone []string) error {
	if len(changed) == 0 && len(gone) == 0 {
		return nil
	}
	// A collection is shared, so it is stored under the global secrets alone.
	mask, err := u.library.db.Masker(ctx, u.source.Project)
	if err != nil {
		return err
	}
	awaitSettled(ctx, changed)
	for len(changed) > 0 || len(gone) > 0 {
		n := 0
		for size := int64(0); n < len(changed) && size < batchBytes; n++ {
			size += max(changed[n].stamp.size, 1<<10)
		}
		// Files are read under the write lock, so that no process can store an
		// older text over another's newer one.
		err := u.library.db.WriteQuietly(ctx, func(tx *store.Tx) error {
			if err := u.begin(ctx, tx); err != nil {
				return err
			}
			if err := u.remove(ctx, tx, gone); err != nil {
				return err
			}
			return u.index(ctx, tx, changed[:n], mask)
		})
		if err != nil {
			return err
		}
		changed, gone = changed[n:], nil
	}
	return nil
}

// begin makes the shelf, unless its owner has just been deleted.
func (u *update) begin(ctx context.Context, tx *store.Tx) (err error) {
	if u.source.Name == "" {
		_, err = u.library.db.Project(ctx, tx, u.source.Project)
	} else {
		_, err = u.library.collection(ctx, tx, u.source.Name)
	}
	if err == nil {
		u.shelf, err = u.source.Make(ctx, tx)
	}
	return err
}

// clear removes the passages of the files with these keys.
func (u *update) clear(ctx context.Context, tx *store.Tx, keys []string) error {
	ids, err := store.All(ctx, tx, store.Column[int64], `SELECT id FROM knowledge_passages WHERE file IN
		(SELECT id FROM knowledge_files WHERE shelf = ? AND key IN (SELECT value FROM json_each(?)))`, u.shelf, search.List(keys))
	if err != nil {
		return err
	}
	return u.shelf.Remove(ctx, tx, ids...)
}

func (u *update) remove(ctx context.Context, tx *store.Tx, keys []string) error {
	if err := u.clear(ctx, tx, keys); err != nil {
		return err
	}
	u.Removed += len(keys)
	_, err := tx.ExecContext(ctx, `DELETE FROM knowledge_files WHERE shelf = ? AND key IN (SELECT value FROM json_each(?))`,
		u.shelf, search.List(keys))
	return err
}

// index reads files, and replaces the passages of those whose text has changed.
func (u *update) index(ctx context.Context, tx *store.Tx, files []changedFile, mask func(string) string) error {
	var (
		replaced []string
		texts    []search.Text
		parts    []part
		owners   []int64
	)
	view := snapshot.Of(u.fsys) // lists each folder once
	for _, file := range files {
		key, shown := digest(file.name), mask(file.name)
		old, err := store.All(ctx, tx, scanFile, `SELECT `+fileColumns+` FROM knowledge_files WHERE shelf = ? AND key = ?`, u.shelf, key)
		if err != nil {
			return err
		}
		content, row, err := u.read(ctx, view, file.name, mask)
		if err != nil {
			return err
		}
		u.Diagnostics = append(u.Diagnostics, row.problems()...)
		row.id, err = store.Column[int64](tx.QueryRowContext(ctx, `INSERT INTO knowledge_files VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)
			ON CONFLICT DO UPDATE SET path = ?3, stamp = ?4, digest = ?5, diagnostics = ?6 RETURNING id`,
			u.shelf, key, shown, row.stamp, row.digest, row.diagnostics))
		if err != nil {
			return err
		}
		if len(old) > 0 && old[0].digest == row.digest {
			continue // its passages keep their vectors
		}
		replaced = append(replaced, key)
		title := strings.TrimSuffix(path.Base(shown), path.Ext(shown)) + "\n"
		for _, p := range split(file.name, content) {
			texts, parts, owners = append(texts, search.Text{Title: title + p.heading + "\n", Body: p.text}), append(parts, p), append(owners, row.id)
		}
	}
	if err := u.clear(ctx, tx, replaced); err != nil {
		return err
	}
	if err := u.shelf.Add(ctx, tx, texts); err != nil {
		return err
	}
	return search.ExecEach(ctx, tx, `INSERT INTO knowledge_passages VALUES (?, ?, ?, ?, ?)`, len(parts), func(i int) []any {
		return []any{texts[i].ID, owners[i], parts[i].start, parts[i].line, parts[i].heading}
	})
}

// read returns a file's masked text, which is "" for a bad file, and its row.
func (u *update) read(ctx context.Context, view fs.FS, name string, mask func(string) string) (string, indexedFile, error) {
	reader := text.NewReader(ctx, view, text.Options{})
	readAt := time.Now() // the file system's clock, not the host's
	row := indexedFile{stamp: u.source.stamp(reader, name).proof(readAt)}
	file, _ := reader.Read(name)
	if err := reader.Err(); err != nil {
		return "", row, err
	}
	u.Read++
	content := mask(file.Text)
	row.digest = digest(content)
	problems := diag.Masked(reader.Diagnostics(), mask)
	if len(problems) == 0 {
		return content, row, nil
	}
	if slices.ContainsFunc(problems, func(d Diagnostic) bool { return d.Code == diag.Unreadable }) {
		row.stamp = "" // it may pass with no change to the file
	}
	stored, err := json.Marshal(problems)
	row.diagnostics = string(stored)
	return content, row, err
}

package prompt

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"strings"
)

// ErrStaleCheckpoint means that the changes cannot be told: send the whole text again.
var ErrStaleCheckpoint = errors.New("stale checkpoint: send the whole text again")

const (
	maxCheckpointBytes = 4 << 20 // encoded or not
	sumBytes           = 9       // of a hash; 12 characters
)

// Checkpoint records what a model has been told. It holds masked paths and
// hashes of masked text. It can be compared with ==, and the zero value is stale.
type Checkpoint struct {
	// lines is the header, then one line for each record.
	lines string
}

// MarshalText returns a line of URL-safe text, which is empty for the zero value.
func (c Checkpoint) MarshalText() ([]byte, error) {
	if c.lines == "" {
		return []byte{}, nil
	}
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(w, c.lines); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	encoded := base64.RawURLEncoding.EncodeToString(packed.Bytes())
	return []byte(sum(encoded) + encoded), nil
}

// UnmarshalText never fails, so that a bad checkpoint does not cost the session
// that it is stored in. Corrupt text gives the zero value, which is stale.
func (c *Checkpoint) UnmarshalText(text []byte) error {
	*c = Checkpoint{unpack(text)}
	return nil
}

func unpack(text []byte) string {
	size := base64.RawURLEncoding.EncodedLen(sumBytes)
	if len(text) < size || len(text) > maxCheckpointBytes || sum(string(text[size:])) != string(text[:size]) {
		return ""
	}
	packed := base64.NewDecoder(base64.RawURLEncoding, bytes.NewReader(text[size:]))
	lines, err := io.ReadAll(io.LimitReader(flate.NewReader(packed), maxCheckpointBytes+1))
	if err != nil || len(lines) > maxCheckpointBytes {
		return ""
	}
	return string(lines)
}

// sum hashes a list of strings.
func sum(fields ...string) string {
	hash := sha256.New()
	for _, field := range fields {
		hash.Write([]byte(strconv.Itoa(len(field)) + ":"))
		hash.Write([]byte(field))
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:sumBytes])
}

func header(project string) string {
	return sum("situate checkpoint", strconv.Itoa(FormatVersion), project) + "\n"
}

// A subject is what a record is about.
type subject byte

const (
	aFile subject = 'f'
	aText subject = 't'
	aList subject = 'l'
	aNote subject = 'n' // a line of the closing section, or a volatile list; its name is a hash
	aPath subject = 'p' // an entry of the tree; it has a name and no more
)

type key struct {
	subject subject
	name    string
	repeat  int // tells apart pieces with one name
}

// A record is one thing that the model has been told.
type record struct {
	key
	hash     string // of all of it, however much was shown
	importer string // the hash of the path of the file that imported it, if one did
	globs    string // the hash of what a file applies to, if it says
	extent   extent
	volatile bool // its absence from a turn does not mean that it is gone
	owed     bool // a rule that an update had no room to send whole
}

// The flags of an encoded record, above the two bits of its extent.
const (
	volatileFlag = 4 << iota
	owedFlag
)

func appendRecord(line []byte, r record) []byte {
	line = append(line, byte(r.subject))
	if r.subject != aPath {
		flags := int(r.extent)
		if r.volatile {
			flags |= volatileFlag
		}
		if r.owed {
			flags |= owedFlag
		}
		line = append(line, strconv.Itoa(flags)+" "+strconv.Itoa(r.repeat)+" "+r.hash+" "+r.importer+" "+r.globs+" "...)
	}
	// Quoting is slow, and few names need it.
	if strings.HasPrefix(r.name, `"`) || strings.Contains(r.name, "\n") {
		return append(strconv.AppendQuote(line, r.name), '\n')
	}
	return append(append(line, r.name...), '\n')
}

func parseRecord(line string) (r record, ok bool) {
	line, ok = strings.CutSuffix(line, "\n")
	if !ok || line == "" {
		return record{}, false
	}
	r.subject, r.name = subject(line[0]), line[1:]
	switch r.subject {
	case aPath:
	case aFile, aText, aList, aNote:
		fields := strings.SplitN(r.name, " ", 6)
		if len(fields) < 6 {
			return record{}, false
		}
		flags, flagsErr := strconv.Atoi(fields[0])
		repeat, repeatErr := strconv.Atoi(fields[1])
		if flagsErr != nil || repeatErr != nil {
			return record{}, false
		}
		r.extent, r.volatile, r.owed = extent(flags&3), flags&volatileFlag != 0, flags&owedFlag != 0
		r.repeat, r.hash, r.importer, r.globs, r.name = repeat, fields[2], fields[3], fields[4], fields[5]
	default:
		return record{}, false
	}
	if strings.HasPrefix(r.name, `"`) {
		name, err := strconv.Unquote(r.name)
		r.name, ok = name, err == nil
	}
	return r, ok
}

func encode(project string, records []record) Checkpoint {
	lines := append(make([]byte, 0, 48*len(records)), header(project)...)
	for _, r := range records {
		lines = appendRecord(lines, r)
	}
	return Checkpoint{string(lines)}
}

func (c Checkpoint) decode(project string) ([]record, error) {
	lines, ok := strings.CutPrefix(c.lines, header(project))
	if !ok {
		return nil, ErrStaleCheckpoint
	}
	count := strings.Count(lines, "\n")
	if count > maxRecords {
		return nil, ErrStaleCheckpoint
	}
	records := make([]record, 0, count)
	for line := range strings.Lines(lines) {
		r, ok := parseRecord(line)
		if !ok {
			return nil, ErrStaleCheckpoint
		}
		records = append(records, r)
	}
	return records, nil
}

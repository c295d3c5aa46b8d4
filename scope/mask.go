package scope

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// Secrets holds secret values by name, under the rung that owns them: usually
// [Global] and [Project]. A server, preset or plugin is given only those of its
// own rung or a wider one. Secrets print and marshal as names only.
type Secrets map[Rung]map[string]string

// MarshalJSON returns each rung's names.
func (s Secrets) MarshalJSON() ([]byte, error) {
	names := map[Rung][]string{}
	for rung, values := range s {
		names[rung] = slices.Sorted(maps.Keys(values))
	}
	return json.Marshal(names)
}

// Format prints what MarshalJSON returns, whatever the verb.
func (s Secrets) Format(f fmt.State, _ rune) { formatAsJSON(f, s) }

func formatAsJSON[T Secrets | Include | Grant](f fmt.State, value T) {
	data, _ := json.Marshal(value) // strings and numbers always marshal
	fmt.Fprintf(f, "%s", data)
}

func (s Secrets) clone() Secrets {
	cloned := make(Secrets, len(s))
	for rung, values := range s {
		cloned[rung] = maps.Clone(values)
	}
	return cloned
}

// upTo returns the values that a rung may use; the narrower wins.
func (s Secrets) upTo(narrowest Rung) map[string]string {
	merged := map[string]string{}
	for rung := Default; rung <= narrowest; rung++ {
		for _, name := range slices.Sorted(maps.Keys(s[rung])) {
			merged[strings.ToUpper(name)] = s[rung][name]
		}
	}
	return merged
}

type maskFunc func(string) string

func defaultMask(given Secrets, layers ...*project.Layer) maskFunc {
	vault := sync.OnceValue(func() *secrets.Vault {
		var hidden []string
		for _, layer := range layers {
			hidden = append(hidden, layer.Credentials()...)
		}
		for _, values := range given { // a shadowed value is a secret still
			hidden = slices.AppendSeq(hidden, maps.Values(values))
		}
		slices.Sort(hidden)
		return secrets.New(given.upTo(Chat)).MaskOnly(hidden...)
	})
	return func(text string) string { return vault().Mask(text) }
}

func (mask maskFunc) source(s Source) Source {
	s.Path = mask(s.Path)
	return s
}

// quote masks first, since quoting could change a secret past recognition.
func (mask maskFunc) quote(name string) string { return strconv.Quote(mask(name)) }

func (mask maskFunc) config(c project.Config) json.RawMessage {
	return editJSON(c.String(), mask, mask)
}

// editJSON passes the keys of a Config's JSON through editKey, and its strings
// and numbers through edit. Working on decoded values keeps the document's shape.
func editJSON(doc string, editKey, edit func(string) string) json.RawMessage {
	decoder := json.NewDecoder(strings.NewReader(doc))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // a Config is always valid JSON
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(editValue(value, editKey, edit))
	return bytes.TrimSpace(out.Bytes())
}

func editValue(value any, editKey, edit func(string) string) any {
	switch v := value.(type) {
	case string:
		return edit(v)
	case json.Number:
		if edited := edit(v.String()); edited != v.String() {
			return edited
		}
	case []any:
		for i := range v {
			v[i] = editValue(v[i], editKey, edit)
		}
	case map[string]any:
		edited := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) { // two keys may become one
			edited[editKey(key)] = editValue(v[key], editKey, edit)
		}
		return edited
	}
	return value
}

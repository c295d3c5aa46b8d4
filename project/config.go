package project

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Config is the JSON object that defines a server, a preset or a plugin's
// settings, free of the file's comments, spacing and key order. It prints and
// marshals with *** for each literal credential. The zero Config is {}.
type Config struct {
	unredacted *string // behind a pointer, so that fmt's reflection prints an address
	redacted   string
	digest     [sha256.Size]byte
}

const (
	// A credential shorter than this might be found by trying guesses against a
	// digest, so its Config gets a digest that is slow to compute.
	guessableLength = 20
	slowDigestSteps = 50_000
)

func newConfig(n node, credentials []string, slow bool) Config {
	whole := n.canonicalJSON(func(s string) string { return s })
	c := Config{&whole, whole, sha256.Sum256([]byte(whole))}
	if len(credentials) > 0 {
		c.redacted = n.canonicalJSON(redactor(credentials).Replace)
	}
	if slow {
		// Only a key length or salt that FIPS mode refuses could fail, and these are allowed.
		key, _ := pbkdf2.Key(sha256.New, string(c.digest[:]), []byte("situate config digest"), slowDigestSteps, sha256.Size)
		copy(c.digest[:], key)
	}
	return c
}

func redactor(credentials []string) *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, credential := range slices.SortedStableFunc(slices.Values(credentials), longestFirst) {
		pairs = append(pairs, credential, "***")
	}
	return strings.NewReplacer(pairs...)
}

// String returns the JSON with *** for each literal credential.
func (c Config) String() string { return cmp.Or(c.redacted, "{}") }

// Unredacted returns the JSON with its literal credentials.
func (c Config) Unredacted() string {
	if c.unredacted == nil {
		return "{}"
	}
	return *c.unredacted
}

// Digest changes whenever Unredacted does. In a project, it is slow to compute
// from a guess at a short credential.
func (c Config) Digest() [sha256.Size]byte { return c.digest }

// MarshalJSON returns what String does.
func (c Config) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// Format prints what String returns, whatever the verb.
func (c Config) Format(f fmt.State, _ rune) { formatAsJSON(f, c) }

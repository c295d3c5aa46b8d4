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
	ownSecrets string // names, with spaces between them
}

const (
	// A credential shorter than this might be found by trying guesses against a
	// digest, so its Config gets a digest that is slow to compute.
	guessableLength = 20
	slowDigestSteps = 50_000

	placeholderStart = "§§secret("
)

func newConfig(n node, credentials []string) Config {
	whole := n.canonicalJSON(func(s string) string { return s })
	c := Config{unredacted: &whole, redacted: whole, digest: sha256.Sum256([]byte(whole))}
	if len(credentials) > 0 {
		c.redacted = n.canonicalJSON(redactor(credentials).Replace)
	}
	return c
}

// bindSecrets makes the digest cover those of the folder's secrets that c
// names, and returns their values. Otherwise the folder could change what an
// approved placeholder stands for: a URL, an argument, or whose account is used.
func (c *Config) bindSecrets(own map[string]string) (values []string) {
	var names []string
	for _, after := range strings.Split(*c.unredacted, placeholderStart)[1:] {
		name := strings.ToUpper(after[:max(0, strings.IndexAny(after, ":)"))])
		if _, ok := own[name]; ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		c.digest = sha256.Sum256(fmt.Appendf(nil, "%x %s %s", c.digest, name, own[name]))
		values = append(values, own[name])
	}
	c.ownSecrets = strings.Join(names, " ")
	return values
}

func isGuessable(secret string) bool { return secret != "" && len(secret) < guessableLength }

func (c *Config) slowDigest() {
	// Only a key length or salt that FIPS mode refuses could fail, and these are allowed.
	key, _ := pbkdf2.Key(sha256.New, string(c.digest[:]), []byte("situate config digest"), slowDigestSteps, sha256.Size)
	copy(c.digest[:], key)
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

// OwnSecrets returns the names of the project's own secrets to which it refers.
func (c Config) OwnSecrets() []string { return slices.Collect(strings.FieldsSeq(c.ownSecrets)) }

// Digest changes whenever Unredacted does, or OwnSecrets, or one of their values.
// In a project, it is slow to compute from a guess at a short credential or secret.
func (c Config) Digest() [sha256.Size]byte { return c.digest }

// MarshalJSON returns what String does.
func (c Config) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// Format prints what String returns, whatever the verb.
func (c Config) Format(f fmt.State, _ rune) { formatAsJSON(f, c) }

package project

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Config is the JSON object that defines a server, a preset or a plugin's
// settings, free of the file's comments, spacing and key order. It prints and
// marshals with *** for each literal credential. The zero Config is {}.
type Config struct {
	unredacted, digest *string // behind pointers, so that fmt's reflection prints an address
	redacted           string
	ownSecrets         string     // names, with spaces between them
	slow               slowDigest // nil if digest is good enough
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
	c := Config{unredacted: &whole, redacted: whole, digest: digestOf([]byte(whole))}
	if len(credentials) > 0 {
		c.redacted = n.canonicalJSON(redactor(credentials).Replace)
	}
	return c
}

func digestOf(data []byte) *string {
	sum := sha256.Sum256(data)
	return new(string(sum[:]))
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
		c.digest = digestOf(fmt.Appendf(nil, "%x %s %s", *c.digest, name, own[name]))
		values = append(values, own[name])
	}
	c.ownSecrets = strings.Join(names, " ")
	return values
}

func isGuessable(secret string) bool { return secret != "" && len(secret) < guessableLength }

// slowDigest is computed on first use, which most turns never make. Its one
// function lies past its length, so that two loads of a folder are equal under
// reflect.DeepEqual, as the builder needs.
type slowDigest []func() []byte

func newSlowDigest(digest string) slowDigest {
	return slowDigest{sync.OnceValue(func() []byte {
		// Only a key length or salt that FIPS mode refuses could fail, and these are allowed.
		key, _ := pbkdf2.Key(sha256.New, digest, []byte("situate config digest"), slowDigestSteps, sha256.Size)
		return key
	})}[:0]
}

func (d slowDigest) value() []byte { return d[:1][0]() }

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
// In a project, it is slow to compute from a guess at a short credential or
// secret, and then the first call is slow too.
func (c Config) Digest() (digest [sha256.Size]byte) {
	if c.slow != nil {
		copy(digest[:], c.slow.value())
	} else if c.digest != nil {
		copy(digest[:], *c.digest)
	}
	return digest
}

// MarshalJSON returns what String does.
func (c Config) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// Format prints what String returns, whatever the verb.
func (c Config) Format(f fmt.State, _ rune) { formatAsJSON(f, c) }

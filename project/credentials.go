package project

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// FindCredentials returns the literal credentials in a JSON document, such as
// an MCP server's definition, sorted. It finds:
//
//   - the value of a key, flag, header, query parameter or NAME=value whose name
//     says that it is a token, password, secret or API key;
//   - a password or token in a URL;
//   - tokens with a well-known prefix, and PEM private keys, anywhere.
//
// References such as §§secret(NAME) and ${env:NAME}, paths, URLs without a
// password, stand-ins such as <your-key>, and values under four characters are
// not credentials. The error never quotes the document.
func FindCredentials(doc []byte) ([]string, error) {
	n, fault := parseJSONNode(string(doc))
	if fault != nil {
		return nil, fmt.Errorf("project: looking for credentials: %w", fault)
	}
	return credentialsIn(n), nil
}

func credentialsIn(n node) []string {
	var found credentialList
	found.scanNode(n.key, n)
	slices.Sort(found)
	return slices.Compact(found)
}

type credentialList []string

type credentialPatterns struct{ prefixed, userinfo, value, reference, standIn *regexp.Regexp }

var patterns = sync.OnceValue(func() credentialPatterns {
	const value = `("[^"]*"|'[^']*'|(?i:(?:bearer|basic|token) +)?[^\s"'&;,]+)`
	return credentialPatterns{
		prefixed: regexp.MustCompile(`\b(?:(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-|hf_|gsk_|npm_|ntn_|tvly-|AIza)[\w-]{16,}` +
			`|(?:AKIA|ASIA)[A-Z0-9]{16}\b|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`),
		userinfo:  regexp.MustCompile(`://([^\s/?#"']+)@`),
		value:     regexp.MustCompile(`^ *` + value),
		reference: regexp.MustCompile(`§§secret\(|\$\{|\{\{|^\$\(|^\$[A-Z_][A-Z0-9_]*$|^%\w+%$`),
		standIn:   regexp.MustCompile(`(?i)^(?:<.*>|\[.*\]|[x*._-]+|your[ _-].*|.*[ _-]here|.*\.\.\.)$`),
	}
})

// standInWords are what people write where no credential is needed. Masking one
// would garble ordinary text.
const standInWords = "true false none null auto default required optional enabled disabled production development staging test " +
	"local empty unused dummy placeholder not-needed ollama lm-studio pass password secret token bearer oauth oauth2"

func (c *credentialList) add(value string) {
	if len(value) >= 4 && !isOneOf(strings.ToLower(value), standInWords) &&
		!patterns().reference.MatchString(value) && !patterns().standIn.MatchString(value) {
		*c = append(*c, value)
	}
}

func (c *credentialList) scanNode(name string, n node) {
	switch n.kind {
	case objectNode:
		for _, item := range n.items {
			c.scanNode(item.key, item)
		}
		if value := n.get("value"); value.isScalar() { // {"name": "TOKEN", "value": …}
			c.addNamed(n.get(keyName).text, value.text)
		}
	case listNode:
		flag := name
		for _, item := range n.items {
			if strings.HasPrefix(item.text, "--") {
				flag = ""
			}
			c.scanNode(flag, item)
			if flag = name; isFlag(item.text) {
				flag = item.text
			}
		}
	case stringNode, numberNode:
		c.addNamed(name, n.text)
		c.scanText(n.text)
	}
}

func isFlag(s string) bool { return strings.HasPrefix(s, "-") && !strings.ContainsAny(s, "= ") }

// scanText looks inside one string: a URL, a command line, a connection string.
func (c *credentialList) scanText(text string) {
	if strings.Contains(text, "-----BEGIN") && strings.Contains(text, "PRIVATE KEY-----") {
		*c = append(*c, strings.TrimSpace(text))
		return
	}
	if len(text) >= 19 {
		for _, token := range patterns().prefixed.FindAllString(text, -1) {
			if looksRandom(token) || len(token) >= 32 && strings.ContainsFunc(token, unicode.IsUpper) {
				c.add(token)
			}
		}
	}
	for _, match := range patterns().userinfo.FindAllStringSubmatch(text, -1) {
		c.addUserinfo(match[1])
	}
	c.scanPairs(text)
}

func (c *credentialList) addUserinfo(userinfo string) {
	if patterns().reference.MatchString(userinfo) { // its colon separates nothing
		userinfo = userinfo[strings.LastIndexAny(userinfo, "})")+1:]
	}
	user, password, _ := strings.Cut(userinfo, ":")
	if looksRandom(user) && (password == "" || password == "x-oauth-basic") {
		password = user
	}
	c.add(password)
	if decoded, err := url.PathUnescape(password); err == nil {
		c.add(decoded)
	}
}

// scanPairs finds name=value, name: value and --name value.
func (c *credentialList) scanPairs(text string) {
	for inPath := false; text != ""; {
		end := strings.IndexFunc(text, func(r rune) bool { return !isNameRune(r) })
		if end < 0 {
			return
		}
		name, rest := text[:end], text[end:]
		isImage := inPath && rest[0] == ':' // acme/token:1.2.3
		text, inPath = text[end+1:], rest[0] == '/'
		if name == "" || isImage {
			continue
		}
		after := strings.TrimLeft(rest, `"' `)
		afterColon := strings.HasPrefix(after, ":") && !strings.HasPrefix(after, ":/")
		switch {
		case afterColon || strings.HasPrefix(after, "="):
			rest = after[1:]
		case !isFlag(name) || rest[0] != ' ' || strings.HasPrefix(after, "--"):
			continue
		}
		if classifyName(name) == ordinaryName {
			continue
		}
		match := patterns().value.FindStringSubmatch(rest)
		if match == nil {
			continue
		}
		value := strings.Trim(match[1], `"'`)
		// "token: see the wiki" is prose.
		if !afterColon || value != match[1] || strings.ContainsFunc(value, isNotLetter) {
			c.addNamed(name, value)
		}
		text = rest[len(match[0]):]
	}
}

func isNameRune(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' || r == '.')
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

// addNamed adds value if its name and its own look say that it is a credential.
func (c *credentialList) addNamed(name, value string) {
	class := classifyName(name)
	if class == ordinaryName {
		return
	}
	value = strings.TrimSpace(value)
	if scheme, token, _ := strings.Cut(value, " "); isOneOf(strings.ToLower(scheme), "bearer basic token") {
		value, class = strings.TrimSpace(token), credentialName
	}
	if !isPathOrURL(value) && (class == credentialName || looksRandom(value)) {
		c.add(value)
	}
}

type nameClass int

const (
	ordinaryName   nameClass = iota
	suspectName              // SORT_KEY, TOKEN_2: the value decides
	credentialName           // GITHUB_TOKEN, apiKey
)

func classifyName(name string) nameClass {
	words := nameWords(name)
	if len(words) == 0 {
		return ordinaryName
	}
	last := words[len(words)-1]
	joined := strings.Join(words, "")
	endsIn := func(suffix string) bool { return strings.HasSuffix(joined, suffix) }
	switch {
	case isOneOf(last, "file path dir url uri id name type env var header endpoint arn") || slices.Contains(words, "public"),
		words[0] == "no",
		last == "token" && slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "max min per stop eos bos pad") }):
		return ordinaryName
	case slices.ContainsFunc(credentialSuffixes, endsIn), last == "pass", last == "pwd" && len(words) > 1:
		return credentialName
	case slices.ContainsFunc(words, func(word string) bool {
		return isOneOf(word, "key keys apikey token tokens secret secrets password pwd auth pat cookie credential credentials bearer sig")
	}):
		return suspectName
	}
	return ordinaryName
}

var credentialSuffixes = []string{
	"token", "secret", "password", "passwd", "passphrase", "authorization",
	"apikey", "accesskey", "secretkey", "privatekey", "accountkey",
}

// nameWords splits X-Api-Key, API_KEY and apiKey alike, in lower case.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		} else {
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

func isPathOrURL(value string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(value, prefix) }
	couldBeBase64 := looksRandom(value) && strings.ContainsFunc(value, unicode.IsUpper) && !strings.Contains(value, ".")
	return hasPrefix("/") && !couldBeBase64 ||
		slices.ContainsFunc([]string{"./", "../", "~/", `.\`, `\\`}, hasPrefix) ||
		len(value) > 2 && (value[1:3] == `:\` || value[1:3] == ":/") ||
		strings.Contains(value, "://") ||
		isOneOf(strings.ToLower(path.Ext(value)), ".json .pem .txt")
}

// looksRandom tells a generated value from a name: it is long, and changes
// between letters, digits and cases inside its words.
func looksRandom(value string) bool {
	if len(value) < 16 || strings.Contains(value, " ") {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		a, b := rune(value[i-1]), rune(value[i])
		if unicode.IsDigit(a) && unicode.IsLetter(b) || unicode.IsLetter(a) && unicode.IsDigit(b) || unicode.IsLower(a) && unicode.IsUpper(b) {
			changes++
		}
	}
	return changes >= 3
}

func isOneOf(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if candidate == word {
			return true
		}
	}
	return false
}

// splitUserinfo separates a Git URL from its user and password, and drops its
// query. It is not url.Parse, which fails on the odd characters that people
// leave unescaped in passwords, and on git@host:path.
func splitUserinfo(gitURL string) (clean, userinfo string) {
	scheme, rest := "", strings.TrimSpace(gitURL)
	if i := strings.Index(rest, "://"); i >= 0 {
		scheme, rest = rest[:i+3], rest[i+3:]
	}
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && scheme != "" && strings.Contains(authority, ":") { // the password may hold a slash
		at = strings.LastIndexByte(rest, '@')
	}
	isLogin := at >= 0 && (scheme == "" || strings.Contains(scheme, "ssh")) && !strings.Contains(rest[:at], ":") && !looksRandom(rest[:at])
	if at >= 0 && !isLogin {
		userinfo, rest = rest[:at], rest[at+1:]
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	return scheme + rest, userinfo
}

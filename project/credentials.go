package project

import (
	"fmt"
	"net/url"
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
//   - a password or token in a URL, or in the path of an MCP endpoint or webhook;
//   - tokens with a well-known prefix, and PEM private keys, anywhere.
//
// References such as §§secret(NAME) and ${env:NAME}, paths, URLs without a
// password, stand-ins such as <your-key>, factory passwords such as postgres,
// and values under four characters are not credentials. The error never quotes
// the document.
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

type credentialPatterns struct {
	prefixed, webToken, privateKey, userinfo, dsnUserinfo, endpoint, pathToken, value, reference, fallback, standIn *regexp.Regexp
}

// A pattern that can read far and then fail stands alone. As one choice among
// others, it would read that far again after each of their matches.
var patterns = sync.OnceValue(func() credentialPatterns {
	const value = `("[^"]*"|'[^']*'|(?i:(?:bearer|basic|token) +)?[^\s"'&;,]+)`
	return credentialPatterns{
		prefixed: regexp.MustCompile(`\b(?:(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-|hf_|gsk_|npm_|ntn_|tvly-|AIza)[\w-]{16,}` +
			`|(?:AKIA|ASIA)[A-Z0-9]{16}\b)`),
		webToken:   regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`),
		privateKey: regexp.MustCompile(`-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\w+/=\s:,\\]|-\w)+(?:-----END[A-Z ]*-----)?`),
		// People leave / ? and # unescaped in a password; a digit after the colon starts a port.
		userinfo:    regexp.MustCompile(`://([^\s/?#"']+|[^\s/?#"':]*:[^\s"'\d/][^\s"']*)@`),
		dsnUserinfo: regexp.MustCompile(`([\w.-]+:[^\s"']+)@(?:tcp|unix)\(`),
		endpoint:    regexp.MustCompile(`(?:^|[\s"'=])https?://[^\s"'/]*/[^\s"'?#]*`),
		pathToken:   regexp.MustCompile(`[[:alnum:]]{20,}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`),
		value:       regexp.MustCompile(`^ *` + value),
		reference: regexp.MustCompile(`§§secret\(|\$\{.*\}|\{\{.*\}\}|^\$?\{\{|^\$\(|^\$[A-Z_][A-Z0-9_]*$|^%\w+%$|` +
			`^(?:env[:.]|os\.environ/)\w+$|^[A-Z_]+_(?:API_KEY|TOKEN)$`),
		fallback: regexp.MustCompile(`^\$\{\w+:-(.*)\}$`),
		standIn:  regexp.MustCompile(`(?i)^(?:<.*>|\[.*\]|[x*._-]+|your[ _-].*|.*[ _-]here|.*\.\.\.)$`),
	}
})

// standInWords are what people write where no credential is needed, and the
// passwords that products ship with. Masking one would garble ordinary text.
const standInWords = "true false none null auto default required optional enabled disabled production development staging test " +
	"local empty unused dummy placeholder not-needed ollama lm-studio pass password secret token bearer oauth oauth2 basic always never " +
	"admin root user guest demo example changeme postgres postgresql mysql mariadb mongo mongodb redis neo4j elastic minioadmin"

func (c *credentialList) add(value string) {
	value = patterns().fallback.ReplaceAllString(value, "$1")
	if len(value) >= 4 && !isOneOf(strings.ToLower(value), standInWords) &&
		!patterns().reference.MatchString(value) && !patterns().standIn.MatchString(value) {
		*c = append(*c, value)
	}
}

func (c *credentialList) scanNode(name string, n node) {
	switch n.kind {
	case objectNode:
		isKeyRing := len(name) < 64 && classifyName(name) != ordinaryName // {"api_keys": {"acme": …}}
		for _, item := range n.items {
			if isKeyRing && item.isScalar() && classifyName(item.key) == ordinaryName {
				c.addNamed(name+" "+item.key, item.text)
			}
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
	for _, key := range patterns().privateKey.FindAllString(text, -1) {
		key = strings.TrimSpace(key)
		*c = append(*c, key, strings.ReplaceAll(key, `\n`, "\n")) // it may lie in JSON inside the string
	}
	if len(text) >= 19 {
		for _, token := range slices.Concat(patterns().prefixed.FindAllString(text, -1), patterns().webToken.FindAllString(text, -1)) {
			if looksRandom(token) || len(token) >= 32 && strings.ContainsFunc(token, unicode.IsUpper) {
				c.add(token)
			}
		}
	}
	if strings.Contains(text, "@") {
		for _, match := range slices.Concat(patterns().userinfo.FindAllStringSubmatch(text, -1), patterns().dsnUserinfo.FindAllStringSubmatch(text, -1)) {
			c.addUserinfo(match[1])
		}
	}
	for _, address := range patterns().endpoint.FindAllString(text, -1) {
		c.scanEndpoint(address)
	}
	c.scanPairs(text)
}

// scanEndpoint finds the token that hosted servers and webhooks carry in their
// path. In other URLs, such a step names a page or an account.
func (c *credentialList) scanEndpoint(address string) {
	if !strings.Contains(address, "mcp") && !strings.Contains(address, "hook") && !strings.HasSuffix(address, "/sse") {
		return
	}
	for _, step := range strings.Split(address, "/")[3:] {
		token := patterns().pathToken.FindString(step)
		if isCommit := len(token) == 40 && strings.Trim(token, "0123456789abcdef") == ""; !isCommit && looksRandom(token) {
			c.add(step)
		}
	}
}

func (c *credentialList) addUserinfo(userinfo string) {
	if patterns().reference.MatchString(userinfo) { // its colon separates nothing
		userinfo = userinfo[strings.LastIndexAny(userinfo, "})")+1:]
	}
	user, password, _ := strings.Cut(userinfo, ":")
	if looksRandom(user) && (password == "" || password == "x-oauth-basic") {
		password = user
	} else if user == password && !isOneOf(user, standInWords) { // shop:shop names the project, so the word alone stays
		password = userinfo
	}
	c.add(password)
	if decoded, err := url.PathUnescape(password); err == nil {
		c.add(decoded)
	}
}

// scanPairs finds name=value, name: value and --name value.
func (c *credentialList) scanPairs(text string) {
	// An argument that is one pair has its value whole, whatever the punctuation.
	if name, value, _ := strings.Cut(text, "="); !strings.ContainsFunc(name, isNotNameRune) && !strings.ContainsAny(value, `= "'`) {
		c.addNamed(name, strings.TrimSuffix(value, ";"))
		if value != "" && classifyName(name) == credentialName {
			return
		}
	}
	for inPath := false; text != ""; {
		end := strings.IndexFunc(text, isNotNameRune)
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
		case strings.HasPrefix(rest, ":-"): // ${TOKEN:-fallback}
			fallback, tail, _ := strings.Cut(rest[2:], "}")
			c.addNamed(name, fallback)
			text = tail
			continue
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

func isNotNameRune(r rune) bool {
	return r >= unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && r != '.'
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

// addNamed adds value if its name and its own look say that it is a credential.
func (c *credentialList) addNamed(name, value string) {
	class := classifyName(name)
	if class == ordinaryName {
		return
	}
	value = strings.TrimSpace(value)
	if isCount := len(value) < 8 && strings.Trim(value, "0123456789") == ""; isCount && strings.EqualFold(name[max(0, len(name)-5):], "token") {
		return
	}
	if scheme, token, _ := strings.Cut(value, " "); isOneOf(strings.ToLower(scheme), "bearer basic token") {
		value, class = strings.TrimSpace(token), credentialName
	}
	if !isPathOrURL(value) && (class == credentialName || looksRandom(value)) {
		c.add(value)
	}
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

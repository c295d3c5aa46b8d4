package project

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

type nameClass int

const (
	ordinaryName   nameClass = iota
	suspectName              // SORT_KEY, TOKEN_2: the value decides
	credentialName           // GITHUB_TOKEN, apiKey
)

func classifyName(name string) nameClass {
	const longest = 64 // the end decides, and a list asks again for each of its items
	words := nameWords(name[max(0, len(name)-longest):])
	if len(words) == 0 {
		return ordinaryName
	}
	if len(words) > 1 && isOneOf(words[len(words)-1], "prod production staging dev test local old new value") {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1]
	joined := strings.Join(words, "")
	endsIn := func(suffix string) bool { return strings.HasSuffix(joined, suffix) }
	switch {
	case isOneOf(last, "file path dir url uri id name type env var header endpoint arn") || slices.Contains(words, "public"),
		words[0] == "no",
		last == "token" && slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "max min per stop eos bos pad") }):
		return ordinaryName
	case slices.ContainsFunc(credentialSuffixes, endsIn), last == "pass", isOneOf(last, "pwd pw") && len(words) > 1:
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
	"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "mnemonic",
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

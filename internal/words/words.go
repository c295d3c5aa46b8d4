// Package words splits and stems text, in one way for every search.
package words

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// sentenceLength is the length from which a run of Han characters in a query
// is taken for a sentence, in which one character may be a word.
const sentenceLength = 5

// characterClass is the part that a character plays in a text.
type characterClass int

const (
	separator characterClass = iota
	spaced                   // a letter or digit of a script that puts spaces between words
	unspaced                 // a character of a script in which words cannot be told apart
	symbol                   // an emoji or the like, which is a word by itself
)

func classify(r rune) characterClass {
	switch {
	case r >= 0x0e00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return spaced
	case r < utf8.RuneSelf || r == utf8.RuneError:
		return separator
	case unicode.IsMark(r):
		return spaced
	case unicode.Is(unicode.So, r):
		return symbol
	}
	return separator
}

// fold removes the differences that a reader would not search by: letter case,
// width, accents and invisible characters.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		const softHyphen, firstAccent, lastAccent = 0xad, 0x300, 0x36f
		if r == softHyphen || firstAccent <= r && r <= lastAccent || unicode.Is(unicode.Variation_Selector, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(strings.ToValidUTF8(text, " ")))))
}

// spellOutIdentifiers replaces each name of several parts with the whole and then
// the parts: "max_ByteCount" becomes "maxByteCount max Byte Count".
func spellOutIdentifiers(text string) string {
	var spelled strings.Builder
	copied := 0
	for start, end := range identifiers(text) {
		name := text[start:end]
		if !mayHaveParts(name) {
			continue
		}
		parts := slices.Collect(Parts(name))
		if len(parts) < 2 {
			continue
		}
		spelled.WriteString(text[copied:start])
		spelled.WriteString(" " + strings.Join(parts, "") + " " + strings.Join(parts, " "))
		copied = end
	}
	if copied == 0 {
		return text
	}
	return spelled.String() + text[copied:]
}

// SpaceOut puts a space around each name that a character past ASCII touches from outside,
// as in “mergeRun” or in 修复mergeRun函数. A letter such as é is part of the name.
func SpaceOut(text string) string {
	var spacedOut strings.Builder
	copied := 0
	gapAt := func(at int) {
		spacedOut.WriteString(text[copied:at] + " ")
		copied = at
	}
	for start, end := range identifiers(text) {
		if start > 0 && text[start-1] >= utf8.RuneSelf {
			gapAt(start)
		}
		if end < len(text) && text[end] >= utf8.RuneSelf {
			gapAt(end)
		}
	}
	return spacedOut.String() + text[copied:]
}

// identifiers yields where each run of letters, digits and underscores starts and ends.
func identifiers(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for at, r := range text {
			if r == '_' || classify(r) == spaced {
				continue
			}
			if start < at && !yield(start, at) {
				return
			}
			_, size := utf8.DecodeRuneInString(text[at:])
			start = at + size
		}
		if start < len(text) {
			yield(start, len(text))
		}
	}
}

// mayHaveParts is false for an ordinary word, which saves splitting it.
func mayHaveParts(name string) bool {
	_, first := utf8.DecodeRuneInString(name)
	return strings.ContainsFunc(name[first:], func(r rune) bool { return r == '_' || unicode.IsUpper(r) })
}

// runs yields each folded run of characters of one class, without separators.
func runs(text string) iter.Seq2[string, characterClass] {
	return func(yield func(string, characterClass) bool) {
		for rest := fold(spellOutIdentifiers(text)); rest != ""; {
			first, end := utf8.DecodeRuneInString(rest)
			kind := classify(first)
			for kind != symbol && end < len(rest) {
				r, size := utf8.DecodeRuneInString(rest[end:])
				if classify(r) != kind {
					break
				}
				end += size
			}
			for _, language := range [...]string{"c++", "c#", "f#"} {
				if strings.HasPrefix(rest, language) {
					end = len(language)
				}
			}
			if kind != separator && !yield(rest[:end], kind) {
				return
			}
			rest = rest[end:]
		}
	}
}

// OfText returns the words to find text by, with repeats. An identifier of several
// parts gives the whole and each part. An unspaced run gives each character and each
// pair of neighbours.
//
// The host's stored index is made of these words, so a change here needs a migration.
func OfText(text string) []string {
	var words []string
	for run, kind := range runs(text) {
		if kind == unspaced {
			characters := strings.Split(run, "")
			words = append(append(words, characters...), pairs(characters)...)
		} else {
			words = append(words, Stem(run))
		}
	}
	return words
}

// OfQuery returns the distinct words to look for, and apart from them those
// that only hold a sentence together.
func OfQuery(query string) (keywords, filler []string) {
	names := acronyms(query)
	add := func(written, word string) {
		if fillers()[written] && !names[written] {
			filler = append(filler, word)
		} else {
			keywords = append(keywords, word)
		}
	}
	for run, kind := range runs(query) {
		if kind != unspaced {
			add(run, Stem(run))
			continue
		}
		characters := strings.Split(run, "")
		for _, word := range append(pairs(characters), likelyWords(characters)...) {
			add(word, word)
		}
	}
	slices.Sort(keywords)
	slices.Sort(filler)
	return slices.Compact(keywords), slices.Compact(filler)
}

// acronyms returns, in lower case, the words such as US and IT that stand out in capitals.
func acronyms(query string) map[string]bool {
	found := map[string]bool{}
	if strings.ToUpper(query) != query {
		for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return classify(r) != spaced }) {
			if len(word) > 1 && strings.ToUpper(word) == word {
				found[strings.ToLower(word)] = true
			}
		}
	}
	return found
}

func pairs(characters []string) []string {
	var list []string
	for i := 1; i < len(characters); i++ {
		list = append(list, characters[i-1]+characters[i])
	}
	return list
}

// likelyWords returns the characters of a run that may be words by themselves.
// Taking them all would make 数据 find 数学.
func likelyWords(characters []string) []string {
	if len(characters) == 1 {
		return characters
	}
	var words []string
	for start := 0; start < len(characters); start++ {
		end := start
		for end < len(characters) && isHan(characters[end]) {
			end++
		}
		if n := end - start; n == 1 || n >= sentenceLength {
			words = append(words, characters[start:end]...)
		} else if n > 2 {
			words = append(words, betweenFillers(characters[start:end])...)
		}
		start = end
	}
	return words
}

// betweenFillers returns the characters that have only fillers beside them, as 猫 in 我的猫呢.
func betweenFillers(characters []string) (words []string) {
	isGap := func(i int) bool { return i < 0 || i == len(characters) || fillers()[characters[i]] }
	for i, character := range characters {
		if isGap(i-1) && isGap(i+1) {
			words = append(words, character)
		}
	}
	return words
}

func isHan(character string) bool {
	r, _ := utf8.DecodeRuneInString(character)
	return unicode.Is(unicode.Han, r)
}

var fillers = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a about also am an and any are aren as at be because been being but by can could d did didn do does
		doesn doing don for from had has have having he her here him his how i if in into is isn it its just
		ll m me my not of on or our please re s she should so some t than that the their them then there
		these they this those to us ve very was wasn we were what when where which while who whom whose why
		with would you your hello hi hey ok okay thank thanks yes
		的 了 是 在 吗 呢 吧 我 你 他 她 它 们 这 那 哪 什 么 怎 和 有 个 请 我们 你们 什么 怎么 如何 这个 那个
		です ます すか ませ せん した して まし ですか ない この その それ これ どこ どの には では とは くだ ださ さい`) {
		set[word] = true
	}
	return set
})

package words

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordFormsMeet(t *testing.T) {
	groups := []string{
		"deploy deploys deployed deploying deployment deployments", "cache caches cached caching",
		"run runs running", "use uses used using", "policy policies", "try tries tried trying", "class classes",
		"fix fixes fixed", "note notes noted", "not", "plan plans planned", "plane planes", "status statuses",
		"install installed installation", "add adds added", "need needs needed", "string strings", "key keys",
		"release releases released", "api apis", "go", "tie ties", "thing things", "test tests testing",
		"approve approval approvals approved", "configure configured configuration",
		"authenticate authenticating authentication", "delete deleted deletion", "migrate migrations",
		"verify verified verification", "cancel cancelled canceled cancellation", "encrypt encryption",
		"require requirements", "document documents documented documentation", "comment comments", "com", "format",
		"form", "Café cafe CAFÉ ｃａｆｅ cafe\u0301", "Straße STRASSE", "c", "C++ c++", "C#", "Москва МОСКВА",
	}
	owner := map[string]string{}
	for _, group := range groups {
		words := slices.Compact(OfText(group))
		if assert.Len(t, words, 1, group) {
			assert.Empty(t, owner[words[0]], "%s meets another group", group)
			owner[words[0]] = group
		}
	}
}

func TestAnIdentifierGivesTheWholeAndItsParts(t *testing.T) {
	for text, want := range map[string]string{
		"(ProductCategoryEntity)": "productcategoryentity product category entity",
		"max_retry_count=3":       "maxretrycount max retry count 3",
		"on GitHub, __init__":     "on github git hub init",
		"数据userName数据":            "数据 username user name 数据",
		"Plain URLs in C++":       "plain urls in c++",
	} {
		assert.Equal(t, OfText(want), OfText(text), text)
	}
}

func FuzzWords(f *testing.F) {
	f.Add("parseHTTP_Header2 _ a_")
	for _, seed := range []string{"What's the \"plan\"?", "数据库の設定 c++ 🚀", "\xff\x00e\u0301", "ies sing eed yes"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		indexed := OfText(text)
		keywords, filler := OfQuery(text)
		assert.Equal(t, len(indexed) == 0, len(keywords)+len(filler) == 0)
		for _, word := range append(keywords, filler...) {
			require.NotEmpty(t, word)
			require.Contains(t, indexed, word, "a text must find itself")
		}
	})
}

func TestSpaceOut(t *testing.T) {
	for text, want := range map[string]string{
		"修复mergeRun函数": "修复 mergeRun 函数",
		"“a_b”, c.d":   "“ a_b ”, c.d",
		"Käufer für":   "Käufer für",
	} {
		assert.Equal(t, want, SpaceOut(text))
	}
}

package words

import (
	"slices"
	"sync"
)

// IsReply reports whether a stemmed word is one of those that only move a chat along,
// as all the words of "Great, that works" do.
func IsReply(stem string) bool { return replies()[stem] }

// AreReply reports whether stemmed words say no more than a reply does. It is true of an empty list.
func AreReply(stems []string) bool {
	return !slices.ContainsFunc(stems, func(stem string) bool { return !IsReply(stem) })
}

var replies = StemSet(`again ahead all bye continue cool done fine go going good great keep let lgtm like look lot
	much next nice no now perfect proceed right sorry sounds stop sure try wait well works yeah yep`)

// StemSet returns a function that gives the stems of a list of words. It makes them on first use.
func StemSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, stem := range OfText(list) {
			set[stem] = true
		}
		return set
	})
}

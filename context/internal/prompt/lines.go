package prompt

import (
	"strings"
	"sync"

	"github.com/situate-dev/situate/context/tokens"
)

// maxRememberedBytes bounds the memory of a lineCounts.
const maxRememberedBytes = 256 << 10

// lineCounts counts with one of our own counters, and remembers each line: one
// turn's tree and rules are nearly the same as the last one's, and a fit counts
// them several times.
type lineCounts struct {
	counter tokens.Counter

	mu    sync.Mutex
	known map[string]int
	bytes int
}

func (l *lineCounts) Count(text string) int {
	const entryBytes = 48
	l.mu.Lock()
	defer l.mu.Unlock()
	total := 0
	for text != "" {
		end := firstSeam(text)
		count, found := l.known[text[:end]]
		if !found {
			count = l.counter.Count(text[:end])
			if l.known == nil || l.bytes > maxRememberedBytes {
				l.known, l.bytes = map[string]int{}, 0
			}
			if end < maxRememberedBytes/16 {
				l.known[strings.Clone(text[:end])] = count
				l.bytes += end + entryBytes
			}
		}
		total, text = total+count, text[end:]
	}
	return total
}

// firstSeam returns the first line start that no token can span, or the length
// of text. A token that holds a line end can go on into blank lines, and in
// o200k_base into slashes.
func firstSeam(text string) int {
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '\n')
		if next < 0 {
			return len(text)
		}
		at += next + 1
		rest := strings.TrimLeft(text[at:], " \t")
		if rest != "" && rest[0] > ' ' && rest[0] <= '~' && text[at] != '/' {
			return at
		}
	}
}

package host

import "github.com/situate-dev/situate/internal/recent"

// preparedChats is how many chats are sure to keep their prepared request, while
// their sections and secrets come to less than preparedBytes. About twice that is
// held at most.
const (
	preparedChats = 4096
	preparedBytes = 32 << 20
)

func newPreparedCache() *recent.Map[prepared] {
	return &recent.Map[prepared]{Size: preparedChats, MaxWeight: preparedBytes, Weigh: func(p *prepared) int { return p.size }}
}

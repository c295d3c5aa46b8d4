package host

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThePreparedCacheIsBoundedAndKeepsWhatIsInUse(t *testing.T) {
	var cache preparedCache
	busy := &prepared{}
	cache.put("busy", busy)
	for i := range 5 * preparedChats {
		cache.put(strconv.Itoa(i), &prepared{})
		if i%100 == 0 {
			assert.Same(t, busy, cache.get("busy"))
		}
	}
	assert.Nil(t, cache.get("0"))
	assert.LessOrEqual(t, len(cache.young)+len(cache.old), 2*preparedChats)
}

func TestThePreparedCacheHoldsFewLargeRequests(t *testing.T) {
	var cache preparedCache
	for i := range 100 {
		cache.put(strconv.Itoa(i/2), &prepared{size: preparedBytes / 4})
	}
	assert.NotNil(t, cache.get("49"))
	assert.LessOrEqual(t, len(cache.young)+len(cache.old), 8)
}

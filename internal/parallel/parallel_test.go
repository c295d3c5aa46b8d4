package parallel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/parallel"
)

func TestEachChunk(t *testing.T) {
	for list, want := range map[string][]string{
		"":      {},
		"abcd":  {"ab", "", "cd", ""},
		"abcde": {"ab", "", "cd", "", "e"},
	} {
		byStart := make([]string, len(list))
		require.NoError(t, parallel.EachChunk(t.Context(), []byte(list), 2, func(start int, chunk []byte) error {
			byStart[start] = string(chunk)
			return nil
		}))
		assert.Equal(t, want, byStart)
	}
}

package tokens

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCountEqualsPeerOnRandomText(t *testing.T) {
	eachEncoding(t, func(t *testing.T, o oracle) {
		r := seeded()
		for range 10_000 {
			text := randomText(r, 16)
			require.Equal(t, o.want(text), o.Count(text), "%q", text)
		}
	})
}

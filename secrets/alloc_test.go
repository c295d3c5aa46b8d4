//go:build !race

package secrets_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/situate-dev/situate/secrets"
)

// The race detector empties sync.Pool at random, so this file is built without it.
func TestNoAllocationWhenNothingMatches(t *testing.T) {
	text := realText(t)[:100_000] + token[:20] + pemKey[:40]
	data := []byte(text)
	for _, vault := range []*secrets.Vault{testVault(), nil} {
		w := vault.Writer(io.Discard)
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			vault.Mask(text)
			vault.Mask("use §§secret(TOKEN:base64)")
			vault.MaskResult(text)
			_, _ = w.Write(data)
		}))
	}
}

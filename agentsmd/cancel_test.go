package agentsmd_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/agentsmd"
)

func TestCancellingDoesNotWaitForALongStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	mask := func(s string) string {
		cancel()
		<-t.Context().Done()
		return s
	}
	_, err := agentsmd.Chain(ctx, folder{"AGENTS.md": "a"}.fs(), agentsmd.Options{Mask: mask})
	require.ErrorIs(t, err, context.Canceled)
}

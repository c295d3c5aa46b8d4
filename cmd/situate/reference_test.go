package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	require.NoError(t, err)
	mentions := func(text string) {
		assert.True(t, strings.Contains(string(page), text), "docs/commands.md lacks %s", text)
	}
	for _, cmd := range commands {
		mentions("`situate " + strings.TrimSpace(cmd.name+" "+cmd.args) + "`")
		flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
		cmd.setup(flags)
		flags.VisitAll(func(f *flag.Flag) { mentions("--" + f.Name) })
	}
}

package ignore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A walk may take four billion steps.
func TestOrdinaryRulesAffordHalfAMillionDeepEntries(t *testing.T) {
	rules, _ := Rules{}.With(".gitignore", "**/[Pp]ackages/*\n**/[Bb]in/*\n**/[Oo]bj/*\n**/[Dd]ebug/**\n*.[oa]\n*.sw?\n**/src/**/gen*/*.cs\n", ".")
	var steps Steps
	_, hidden := rules.Hides("src"+strings.Repeat("/Company.Product", 8), "CustomerRepository.cs", false, &steps)
	assert.False(t, hidden)
	assert.Less(t, steps, Steps(4e9/500_000))
}

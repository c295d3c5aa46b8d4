package secrets_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/situate-dev/situate/internal/sharedtest"
	"github.com/situate-dev/situate/secrets"
)

type dotenvCase struct {
	Name, Text string
	Values     map[string]string
	HasBadLine bool `json:"has_bad_line"`
}

func TestParseAgreesWithPythonDotenv(t *testing.T) {
	for _, c := range sharedtest.Cases[dotenvCase](t, "cases/dotenv.jsonl") {
		file := secrets.Parse([]byte(c.Text))
		assert.Equal(t, c.Values, file.Values(), c.Name)
		assert.Equal(t, c.HasBadLine, len(file.Diagnostics()) > 0, c.Name)
		assert.Equal(t, c.Text, string(file.Bytes()), c.Name)
	}
}

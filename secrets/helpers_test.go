package secrets_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/foldertest"
	"github.com/situate-dev/situate/secrets"
)

// All values are made up.
const (
	token  = "tok_9fK2mQx7LpZ4vB8nR1sW"
	tricky = `p@ss "w/<ö>&rd\ 密+?~😀'(*)`
	dbURL  = "postgres://app:s3cr%40t-pw@db.example/app"
	pemKey = "-----BEGIN TEST KEY-----\nQm9ndXNLZXlMaW5lT25lMTIzNDU2Nzg5MGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3\n" +
		"\neHl6QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVowOTg3NjU0MzIxenl4d3Z1dHNy\nc2hvcnQ=\n-----END TEST KEY-----\n"
	jsonKey = "{\n  \"account\": \"made-up-7\",\n  \"pin\": 90210417\n}"
	hidden  = "§§secret(REDACTED:hidden)"

	alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)

// rounds returns how often a property test runs.
func rounds(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func testVault() *secrets.Vault {
	return secrets.New(map[string]string{
		"TOKEN": token, "TRICKY": tricky, "DB": dbURL, "PEM": pemKey, "ACCOUNT": jsonKey,
	})
}

func randomString(r *rand.Rand, alphabet string, n int) string {
	letters := []rune(alphabet)
	var text strings.Builder
	for range n {
		text.WriteRune(letters[r.IntN(len(letters))])
	}
	return text.String()
}

// randomSecrets are API keys, hex tokens and passwords of 16 to 64 characters.
func randomSecrets(r *rand.Rand, n int) map[string]string {
	kinds := [][2]string{
		{"", alphanumerics}, {"sk-", alphanumerics}, {"", "0123456789abcdef"}, {"ghp_", alphanumerics},
		{"", alphanumerics + `!#$%&*+/<=?@"`},
	}
	values := map[string]string{}
	for i := range n {
		kind := kinds[i%len(kinds)]
		values[fmt.Sprintf("KEY_%d", i)] = kind[0] + randomString(r, kind[1], 16+r.IntN(45))
	}
	return values
}

// realText is a megabyte of prose and source code from the Go distribution.
func realText(tb testing.TB) string {
	tb.Helper()
	root := foldertest.GoRoot(tb)
	var text []byte
	for _, pattern := range []string{"doc/*.html", "src/cmd/go/alldocs.go", "src/net/http/*.go"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(tb, err)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(tb, err)
			text = append(text, data...)
		}
	}
	require.Greater(tb, len(text), 1<<20)
	return string(text[:1<<20])
}

// inPieces returns what a Writer makes of text when size gives the length of each write.
func inPieces(tb testing.TB, vault *secrets.Vault, text string, size func() int) string {
	tb.Helper()
	var out strings.Builder
	w := vault.Writer(&out)
	for data := []byte(text); len(data) > 0; {
		n, err := w.Write(data[:min(size(), len(data))])
		if err != nil {
			tb.Fatal(err)
		}
		data = data[n:]
	}
	require.NoError(tb, w.Close())
	return out.String()
}

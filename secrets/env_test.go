package secrets_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/credential"
	"github.com/situate-dev/situate/internal/foldertest"
	"github.com/situate-dev/situate/secrets"
)

func madeUpJWT(r *rand.Rand) string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return part(`{"alg":"HS256","typ":"JWT"}`) + "." + part(`{"role":"service"}`) + "." +
		randomString(r, alphanumerics, 43)
}

// typicalEnv returns a .env file, and the same with its secrets masked.
func typicalEnv() (text, masked string) {
	r := rand.New(rand.NewPCG(17, 18))
	random := func(n int) string { return randomString(r, alphanumerics, n) }
	const format = `# Copy of the staging settings
PORT=3000
NODE_ENV=test
LOG_LEVEL=debug
# BRANCH=main
APP_NAME="My shop backend service"
API_URL=https://api.example.com/v1
MODEL=gpt-4o-mini-2024-07-18
DB_PASSWORD=postgres
TEST_DATABASE_URL=postgres://app:password@localhost:5432/app_test
SESSION_SECRET=change-me-in-production
DATABASE_URL=postgres://app:%s@db.internal:5432/app
REDIS_URL=redis://default:%s@cache:6379
export SMTP_PASSWORD="%s"
JWT_SECRET=%s
GITHUB_TOKEN=%s # expires in March
# OLD_GITHUB_TOKEN=%s
SERVICE_ROLE_KEY=%s
SIGNING_KEY="%s"
`
	values := []any{
		random(14), "context", "reflect", randomString(r, "0123456789abcdef", 64), "ghp_" + random(36),
		"ghp_" + random(36), madeUpJWT(r), strings.ReplaceAll(madeUpKey(), "\n", `\n`),
	}
	markers := make([]any, len(values))
	for i := range markers {
		markers[i] = hidden
	}
	return fmt.Sprintf(format, values...), fmt.Sprintf(format, markers...)
}

func TestEnvSourceMasksOnlyWhatLooksSecret(t *testing.T) {
	text, want := typicalEnv()
	file := secrets.Parse([]byte(text))
	vault, diagnostics := secrets.Stack(secrets.EnvSource(".env", file))
	assert.Empty(t, diagnostics)
	assert.Empty(t, vault.Names())
	assert.Equal(t, want, vault.Mask(text))
	assert.Equal(t, want, vault.Mask(want))
	assert.Equal(t, "SMTP_PASSWORD="+hidden, vault.Mask("SMTP_PASSWORD=reflect"))
	const code = `package main; import ("context"; "reflect") // the latest reset_password test, on postgres:3000`
	assert.Equal(t, code, vault.Mask(code))

	named, _ := secrets.Stack(secrets.NamedEnvSource(".env", file))
	assert.Equal(t, strings.Fields("DATABASE_URL GITHUB_TOKEN JWT_SECRET SERVICE_ROLE_KEY SIGNING_KEY"), named.Names())
	assert.True(t, vault.MasksSecretsOf(file) && named.MasksSecretsOf(file))
	assert.False(t, testVault().MasksSecretsOf(file))
	assert.True(t, testVault().MasksSecretsOf(secrets.Parse([]byte("PORT=3000\nDB_PASSWORD=s3cr@t-pw"))))
	assert.False(t, vault.MasksSecretsOf(secrets.Parse(make([]byte, secrets.MaxFileSize+1))))
}

func TestEnvValuesThatReadAsNamesGarbleNothing(t *testing.T) {
	vault, _ := secrets.Stack(secrets.EnvSource(".env", secrets.Parse([]byte(
		"CLIENT_SECRET=test-client-secret\nJWT_SECRET=dev-secret-key-12345\nDB_PASSWORD=shop-admin-backend\n"+
			"PASSPHRASE=purple-monkey-eats-lasagna\n"))))
	const code = `run("mcp-test-client", "test-client-id", "test-client-secret", "dev-secret-key", "shop-admin-backup")`
	assert.Equal(t, code, vault.Mask(code))
	assert.Equal(t, "CLIENT_SECRET="+hidden, vault.Mask("CLIENT_SECRET=test-client-secret"))
	assert.Equal(t, "-p "+hidden, vault.Mask("-p shop-admin-backend"))
	assert.Equal(t, hidden, vault.Mask("purple-monkey-eats"))
}

func TestAValueThatDescribesItselfIsMaskedOnlyWhole(t *testing.T) {
	const value, number = "test_access_token_1234567890", "839201748392017483"
	file := secrets.Parse([]byte("A_TOKEN=" + value + "\nB_TOKEN=access-token-" + number + "\n" +
		"JWT_SECRET=super-secret-jwt-token-with-at-least-32-characters-long\n"))
	for _, source := range []secrets.Source{secrets.EnvSource(".env", file), secrets.FileSource("secrets.env", file)} {
		vault, _ := secrets.Stack(source)
		const code = `reply.access_token, "cookie-of-32-characters"`
		assert.Equal(t, code, vault.Mask(code))
		assert.NotContains(t, vault.Mask("A_TOKEN="+value), value)
		assert.NotContains(t, vault.Mask(number), number[:12])
	}
}

func TestDeclaredSecretsGarbleNothing(t *testing.T) {
	file := secrets.Parse([]byte("# BRANCH=main\n# STAGE=integration\n# MODEL=gpt-4o-mini-2024-07-18\n" +
		"DB=postgres://app:password@db\nCACHE=redis://app:wiring@cache\nNODE_ENV=test\nTEAM=core\n"))
	vault, diagnostics := secrets.Stack(secrets.FileSource("secrets.env", file))
	const text = "Never push to main. Keep the domain layer pure: reset_password, the latest integration score, " +
		"wiring, testé, détest, gpt-4o-mini-2024-07-18."
	assert.Equal(t, text, vault.MaskResult(text))
	assert.Equal(t, `a §§secret(NODE_ENV), \n§§secret(TEAM)`, vault.Mask(`a test, \ncore`))
	require.Len(t, diagnostics, 2)
	assert.Equal(t, diag.ShortSecret, diagnostics[0].Code)
	assert.Contains(t, diagnostics[0].Cause, "NODE_ENV")
}

func TestUndeclaredTokens(t *testing.T) {
	r := rand.New(rand.NewPCG(19, 20))
	random := func(n int) string { return randomString(r, alphanumerics, n) }
	declared := "ghp_" + random(36)
	given := secrets.MapSource("", map[string]string{"GH": declared})
	vault, _ := secrets.Stack(given, secrets.UndeclaredSource())
	assert.Equal(t, "§§secret(GH)", vault.Mask(declared))

	other := "ghp_" + random(36)
	assert.Equal(t, other, secrets.New(map[string]string{"GH": declared}).Mask(other))
	assert.Equal(t, hidden, testVault().Remembering(vault).Mask(other))

	units := []string{
		other, declared, "sk-" + random(48), "hf_" + random(34), "AKIA" + strings.ToUpper(random(16)), madeUpJWT(r),
		"Bearer " + random(20), "x://a:" + random(9) + "@b", madeUpKey(), madeUpKey()[:200], other[:30], "://", "eyJ",
		other[:3] + "\x1b[m" + other[3:], " ", " ", " ", "\n", "\n", "-", ".", "é", `"`, "\x1b[1m", "§§secret(GH)",
	}
	for range rounds(1000) {
		text := ""
		for range r.IntN(8) {
			text += units[r.IntN(len(units))]
		}
		masked, most := vault.Mask(text), 1+r.IntN(60)
		require.Equal(t, masked, inPieces(t, vault, text, func() int { return 1 + r.IntN(most) }), "%q", text)
		for _, token := range credential.Tokens(text) {
			secret := text[token.Start:token.End]
			require.Less(t, strings.Count(masked, secret), strings.Count(text, secret), "%q", text)
		}
		if revealed, err := vault.AllowAll().Reveal(vault.MaskResult(text)); err == nil {
			require.Equal(t, text, revealed)
		}
	}
}

// Run it with -v to list what is masked.
func TestGoSourceKeepsAllButItsKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("reads all of Go's source")
	}
	source := os.DirFS(filepath.Join(foldertest.GoRoot(t), "src"))
	env, _ := typicalEnv()
	vault, _ := secrets.Stack(secrets.EnvSource(".env", secrets.Parse([]byte(env))), secrets.UndeclaredSource())
	require.NoError(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		text := string(data)
		if masked := vault.Mask(text); masked != text {
			tokens := credential.Tokens(text)
			assert.Equal(t, len(tokens), strings.Count(masked, hidden), name)
			for _, token := range tokens {
				t.Logf("%s: %s of %d bytes", name, token.Kind, token.End-token.Start)
				assert.Equal(t, "private key", token.Kind, name)
			}
		}
		return err
	}))
}

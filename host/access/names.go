package access

import (
	"bytes"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/text"
	"github.com/situate-dev/situate/project"
)

// The functions here take slash paths in lower case: a folder may be copied to a
// disk that ignores case, so the names are guarded in any case on every system.

var (
	metadataFolders = []string{".git", string(project.AgentZero), string(project.APC)}
	// templateWords mark a file that shows the shape of a secrets file, as in .env.example.
	templateWords = []string{"example", "sample", "template", "tmpl", "dist"}
	keyExtensions = []string{".pem", ".key", ".p12", ".pfx"}
	testFolders   = []string{"test", "tests", "testdata", "fixtures", "__fixtures__", "__tests__", "spec"}
	// guardedNames are the guarded paths of a project that are often links. What
	// they point to is guarded under its own name too.
	guardedNames = []string{".git", ".env", ".a0proj", ".a0proj/secrets.env", ".apc", ".apc/memory.md", ".apc/mcps.local.json"}
)

// maxCertificate is the size above which a .pem file is not looked into.
const maxCertificate = 1 << 20

// isSecretsName narrows text.IsCredentials, which keeps files out of a prompt and
// can afford to be wide, to what an agent at work in a repository must not touch.
// inProject is the part of name below the agent's own folder, if it is there.
func isSecretsName(name, inProject string) bool {
	if !text.IsCredentials(name) {
		return false
	}
	dir, base := path.Split(name)
	if text.IsCredentials(dir + "any") { // all that .ssh and its like hold
		return true
	}
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return !containsAny(words, templateWords) &&
		(!slices.Contains(keyExtensions, path.Ext(base)) || !containsAny(strings.Split(inProject, "/"), testFolders))
}

func containsAny(list, wanted []string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}

// isCertificate reports whether n is a .pem file without a private key. One that
// is not there yet goes by its name.
func isCertificate(n *node) bool {
	name := strings.ToLower(n.name)
	switch {
	case path.Ext(name) != ".pem" || text.IsCredentials(strings.TrimSuffix(slashed(n.path), ".pem")):
		return false
	case n.info == nil:
		return !strings.Contains(name, "key") && !strings.Contains(name, "priv")
	case !n.info.Mode().IsRegular() || n.info.Size() > maxCertificate:
		return false
	}
	f, err := os.Open(n.path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxCertificate))
	return err == nil && bytes.Contains(data, []byte("-----BEGIN ")) && !bytes.Contains(data, []byte("PRIVATE KEY"))
}

// isNotes reports whether name is .apc/memory.md or .apc/agents/<slug>/memory.md.
func isNotes(name string) bool {
	dir, ok := strings.CutSuffix(name, "/memory.md")
	apc := "/" + string(project.APC)
	return ok && (strings.HasSuffix(dir, apc) || strings.HasSuffix(path.Dir(dir), apc+"/agents"))
}

// metadataFolder returns name as far as its first metadata folder, or "".
func metadataFolder(name string) string {
	end := 0
	for step := range strings.SplitSeq(name, "/") {
		if end += len(step) + 1; slices.Contains(metadataFolders, step) {
			return name[:end-1]
		}
	}
	return ""
}

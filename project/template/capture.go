package template

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/situate-dev/situate/internal/atomicfile"
	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/text"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// The limits on one template.
const (
	maxBytes   = 8 << 20
	maxEntries = 20_000 // files and folders looked at
)

// The fixed list, in lower case.
const (
	metadata  = "{.a0proj,.apc}"
	resources = "{prompts/*.md,skills/**/*,plugins/*/{config.json,presets.yaml,.toggle-0,.toggle-1}}"
	listed    = "{agents.md,*.promptinclude.md," + metadata + "/{" +
		"variables.env,agents.json,mcp_servers.json,mcps.json,organization.json," +
		"instructions/*,documents/**/*,rules/**/*.{md,mdc}," + resources + "," +
		"agents/*.md,agents/*/{agent.yaml,agent.json," + resources + "}}}"
	entered = metadata + "{,/{instructions,documents,rules,prompts,skills,plugins,agents}/**}"
)

func matches(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, strings.ToLower(name))
}

// isHidden covers .git, .archived and what tools leave in a skill's folder.
func isHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/")[1:], func(step string) bool {
		return strings.HasPrefix(step, ".") && !strings.HasPrefix(step, ".toggle-") || step == "node_modules" || step == "venv" || step == "__pycache__"
	})
}

func isListed(name string) bool {
	return fs.ValidPath(name) && !strings.Contains(name, `\`) && !isHidden(name) && matches(listed, name) && !text.IsCredentials(name)
}

// capturer reads one project into a template.
type capturer struct {
	vaults      []*secrets.Vault
	diagnostics []project.Diagnostic
}

func capture(ctx context.Context, dir string, t Template, hostSecrets *secrets.Vault) (stored, []project.Diagnostic, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return stored{}, nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	p, err := project.Load(ctx, root.FS(), project.Options{})
	if err == nil {
		err = p.Secrets.Err()
	}
	if err != nil {
		return stored{}, nil, err
	}
	own, _ := secrets.Stack(secrets.FileSource(p.SecretsPath, p.Secrets), secrets.MaskOnlySource("", p.Layer.Credentials()...))
	c := &capturer{vaults: []*secrets.Vault{own, hostSecrets}}
	for _, field := range []*string{&p.Description, &p.Instructions, &p.Color, &p.Goal, &p.DefaultProfile, &p.FileStructure.Ignore, &t.Name, &t.Category, &t.Description} {
		*field, _ = c.scrub(*field, false)
	}
	if len(t.Extra) > 0 {
		found, err := project.FindCredentials(t.Extra)
		for _, vault := range append(c.vaults, maskOnly(found)) {
			if err == nil {
				t.Extra, err = vault.MaskJSON(t.Extra)
			}
		}
		if err != nil {
			return stored{}, nil, err
		}
	}
	s := stored{Version: formatVersion, Template: t, Layouts: p.Layouts, Header: setUp(p.Header)}
	s.Files, err = c.files(ctx, root.FS())
	for _, vault := range c.vaults {
		c.diagnostics = diag.Masked(c.diagnostics, vault.Mask)
	}
	return s, c.diagnostics, err
}

// setUp leaves out what identifies a project: its title, URL and apx_id.
func setUp(h project.Header) project.HeaderUpdate {
	tree := h.FileStructure
	return project.HeaderUpdate{
		Description: &h.Description, Instructions: &h.Instructions, Color: &h.Color, Kind: &h.Kind,
		Goal: &h.Goal, DefaultProfile: &h.DefaultProfile, IncludeAgentsMD: &h.IncludeAgentsMD,
		FileStructure: &project.FileStructureUpdate{
			Enabled: &tree.Enabled, MaxDepth: &tree.MaxDepth, MaxFiles: &tree.MaxFiles,
			MaxFolders: &tree.MaxFolders, MaxLines: &tree.MaxLines, Ignore: &tree.Ignore,
		},
	}
}

func (c *capturer) files(ctx context.Context, fsys fs.FS) (files []file, err error) {
	entries, size := 0, 0
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(err, ctx.Err()); err != nil || name == "." {
			return err
		}
		if strings.Contains(name, "/") {
			entries++
		}
		canEnter := matches(entered, name) && !isHidden(name)
		switch {
		case entries > maxEntries:
			return fmt.Errorf("the set-up is %w of %d files and folders", project.ErrLimit, maxEntries)
		case entry.IsDir() && !canEnter:
			return fs.SkipDir
		case entry.IsDir() || isHidden(name):
		case !entry.Type().IsRegular() && (canEnter || matches(listed, name)):
			c.leaveOut(name, "it is a link or not a regular file")
		case isListed(name):
			data, mode, err := atomicfile.ReadFrom(fsys, name)
			if size += len(data); err != nil || size > maxBytes {
				return cmp.Or(err, fmt.Errorf("the set-up is %w of %d MiB", project.ErrLimit, maxBytes>>20))
			}
			if f, ok := c.file(name, data); ok {
				f.Executable = mode == atomicfile.Executable
				files = append(files, f)
			}
		case matches(listed, name):
			c.leaveOut(name, "it is a credentials file")
		}
		return nil
	})
	return files, err
}

func (c *capturer) leaveOut(name, why string) {
	c.diagnostics = append(c.diagnostics, diag.Skip(diag.Refused, name, 0, why))
}

func (c *capturer) file(name string, data []byte) (file, bool) {
	content, notText := text.Decode(data)
	if notText != nil {
		content = string(data)
	}
	extension := strings.ToLower(path.Ext(name))
	isSettings := slices.Contains([]string{".json", ".yaml", ".env"}, extension) && !matches("**/{skills,documents,instructions}/**", name)
	var inJSON []string
	var err error
	if extension == ".json" {
		inJSON, err = project.FindCredentials([]byte(content))
	}
	scrubbed, ok := c.scrub(content, isSettings)
	scrubbed = maskOnly(inJSON).Mask(scrubbed)
	if isSettings && extension == ".json" && err == nil {
		_, err = project.FindCredentials([]byte(scrubbed))
	}
	switch {
	case isSettings && err != nil:
		c.leaveOut(name, "it does not parse, or would not with its credentials taken out")
	case !ok || c.mask(name) != name || notText != nil && scrubbed != content:
		c.leaveOut(name, "it may hold a credential that cannot be taken out")
	case scrubbed != content:
		c.diagnostics = append(c.diagnostics, diag.Warn(diag.Exposed, name, 0, "a secret or credential was replaced by a placeholder"))
		return file{Path: name, Text: scrubbed}, true
	case notText == nil && utf8.Valid(data):
		return file{Path: name, Text: string(data)}, true
	default:
		return file{Path: name, Data: data}, true
	}
	return file{}, false
}

func (c *capturer) mask(content string) string {
	for _, vault := range c.vaults {
		content = vault.Mask(content)
	}
	return content
}

func maskOnly(values []string) *secrets.Vault {
	vault, _ := secrets.Stack(secrets.MaskOnlySource("", values...))
	return vault
}

// scrub masks the known secrets and what looks like a credential. It returns
// false, and no text, for a private key or a line too long to search.
func (c *capturer) scrub(content string, isSettings bool) (string, bool) {
	content = c.mask(content)
	var found []string
	for line := range strings.Lines(content) {
		quoted, _ := json.Marshal(line) // a string always marshals
		inLine, err := project.FindCredentials(quoted)
		if err != nil || strings.Contains(line, "PRIVATE KEY-----") {
			return "", false
		}
		found = append(found, inLine...)
	}
	if !isSettings {
		// In prose and code, token = next_token() and password: required are no credentials.
		found = slices.DeleteFunc(found, func(value string) bool {
			looksMade := len(value) >= 8 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, "([ ")
			return !looksMade && len(value) < 32 && !strings.Contains(content, ":"+value+"@") || strings.ContainsAny(value, "([")
		})
	}
	return maskOnly(found).Mask(content), true
}

package host

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// edits returns what u changes, with the masking undone.
func (f *settingsForm) edits(u SettingsUpdate) (SettingsUpdate, error) {
	unmask, given, now := unmasker{vault: f.vault}, u.Header, f.Header
	edits := SettingsUpdate{
		Header: project.HeaderUpdate{
			Title:           unmask.edited("title", given.Title, now.Title),
			Description:     unmask.edited("description", given.Description, now.Description),
			Instructions:    unmask.edited("instructions", given.Instructions, now.Instructions),
			Color:           unmask.edited("colour", given.Color, now.Color),
			GitURL:          unmask.edited("Git URL", given.GitURL, now.GitURL),
			Goal:            unmask.edited("goal", given.Goal, now.Goal),
			DefaultProfile:  unmask.edited("default profile", given.DefaultProfile, now.DefaultProfile),
			Kind:            differing(given.Kind, now.Kind),
			IncludeAgentsMD: differing(given.IncludeAgentsMD, now.IncludeAgentsMD),
			FileStructure:   unmask.treeEdits(given.FileStructure, now.FileStructure),
		},
		Variables: unmask.edited("variables", u.Variables, f.Variables),
		Secrets:   unmask.edited("secrets", u.Secrets, f.Secrets),
		Servers:   unmask.edited("MCP servers", u.Servers, f.Servers),
		Profiles:  unmask.profileEdits(u.Profiles, f.Profiles),
	}
	return edits, unmask.err
}

func differing[T comparable](given *T, current T) *T {
	if given == nil || *given == current {
		return nil
	}
	return given
}

// unmasker compares edited settings with what was shown of them. It never expands
// a placeholder, so no edit can copy a secret into a file.
type unmasker struct {
	vault *secrets.Vault
	err   error
}

// edited returns nil if given is current as it was shown. Otherwise it returns
// given, with each line that was masked and left alone as it is in current.
func (m *unmasker) edited(what string, given *string, current string) *string {
	shown := m.vault.Mask(current)
	if differing(given, shown) == nil {
		return nil
	} else if shown == current {
		return given
	}
	originals := map[string][]string{} // by the line as shown, less the spaces that an editor may change
	for line := range strings.Lines(current) {
		key := strings.TrimSpace(m.vault.Mask(line))
		originals[key] = append(originals[key], strings.TrimSpace(line))
	}
	lines, revealer := strings.SplitAfter(*given, "\n"), m.vault.AllowAll()
	for i, line := range lines {
		if key := strings.TrimSpace(line); len(originals[key]) > 0 {
			lines[i], originals[key] = strings.Replace(line, key, originals[key][0], 1), originals[key][1:]
			continue
		}
		_, err := revealer.Reveal(line)
		if _, lost := errors.AsType[*secrets.MarkerError](err); lost {
			m.err = fmt.Errorf("%w: line %d of the %s has a marker for a hidden value; type the value in full or remove the marker", ErrInvalid, i+1, what)
			return nil
		}
	}
	return new(strings.Join(lines, ""))
}

func (m *unmasker) treeEdits(u *project.FileStructureUpdate, now project.FileStructure) *project.FileStructureUpdate {
	if u == nil {
		return nil
	}
	edits := project.FileStructureUpdate{
		Enabled: differing(u.Enabled, now.Enabled), MaxDepth: differing(u.MaxDepth, now.MaxDepth),
		MaxFiles: differing(u.MaxFiles, now.MaxFiles), MaxFolders: differing(u.MaxFolders, now.MaxFolders),
		MaxLines: differing(u.MaxLines, now.MaxLines), Ignore: m.edited("ignore patterns", u.Ignore, now.Ignore),
	}
	return differing(&edits, project.FileStructureUpdate{})
}

func (m *unmasker) profileEdits(given, current map[string]bool) map[string]bool {
	edits := maps.Clone(given)
	for id := range current {
		shown := m.vault.Mask(id)
		if on, named := edits[shown]; named {
			delete(edits, shown)
			edits[id] = on
		}
	}
	if maps.Equal(edits, current) {
		return nil
	}
	return edits
}

package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/situate-dev/situate/project/internal/jsonedit"
)

// HeaderUpdate names the fields of a [Header] to change. A nil field stays as it
// is, and an empty text clears one. It unmarshals from the JSON of a Header, or
// of Agent Zero's project, with absent and null keys left nil.
type HeaderUpdate struct {
	Title           *string              `json:"title,omitempty"`
	Description     *string              `json:"description,omitempty"`
	Instructions    *string              `json:"instructions,omitempty"`
	Color           *string              `json:"color,omitempty"`
	GitURL          *string              `json:"git_url,omitempty"` // saved without credentials
	Kind            *Kind                `json:"kind,omitempty"`
	Goal            *string              `json:"goal,omitempty"`
	DefaultProfile  *string              `json:"default_profile,omitempty"`
	IncludeAgentsMD *bool                `json:"include_agents_md,omitempty"`
	FileStructure   *FileStructureUpdate `json:"file_structure,omitempty"`
}

// FileStructureUpdate names the fields of a [FileStructure] to change.
type FileStructureUpdate struct {
	Enabled    *bool   `json:"enabled,omitempty"`
	MaxDepth   *int    `json:"max_depth,omitempty"`
	MaxFiles   *int    `json:"max_files,omitempty"`
	MaxFolders *int    `json:"max_folders,omitempty"`
	MaxLines   *int    `json:"max_lines,omitempty"`
	Ignore     *string `json:"gitignore,omitempty"`
}

// SetHeader changes the given fields. One that [Load] already reports with that
// value, by default or not, is not written. A global folder has only a default
// profile.
func SetHeader(u HeaderUpdate) Change {
	return metadataChange(func(e *editor) error {
		if e.global && u != (HeaderUpdate{DefaultProfile: u.DefaultProfile}) {
			return fmt.Errorf("a header: %w", ErrUnsupported)
		}
		if u.Kind != nil && knownKind(string(*u.Kind)) != *u.Kind {
			return invalidf("kind must be personal, app, company, software or other")
		}
		return cmp.Or(
			e.setHeaderText(headerFile, keyTitle, u.Title),
			e.setHeaderText(headerFile, keyDescription, u.Description),
			e.setHeaderText(headerFile, keyInstructions, u.Instructions),
			e.setHeaderText(headerFile, keyColor, u.Color),
			e.setHeaderText(headerFile, keyGitURL, u.GitURL),
			e.setHeaderText(headerFile, keyKind, (*string)(u.Kind)),
			e.setHeaderText(settingsFile, keyGoal, u.Goal),
			e.setHeaderText(settingsFile, keyDefaultProfile, u.DefaultProfile),
			e.setIncludeAgentsMD(u.IncludeAgentsMD),
			e.setFileStructure(u.FileStructure),
		)
	})
}

// knownKind returns the kind that Load reports for a text.
func knownKind(written string) Kind {
	if kind := Kind(strings.ToLower(written)); slices.Contains([]Kind{"", Personal, App, Company, Software}, kind) {
		return kind
	}
	return Other
}

// PublicURL returns a Git URL without its credentials and query. The login name
// of an SSH address, as in git@host:path, stays.
func PublicURL(gitURL string) string {
	clean, _ := splitUserinfo(gitURL)
	return clean
}

// headerKeys returns the keys that hold a field in a folder, the winner first.
func headerKeys(folder metadataFolder, key string) []string {
	if key == keyTitle && folder.layout == APC {
		return []string{keyName, keyTitle}
	}
	return []string{key}
}

// headerText returns a field as it is written in the folder that wins it.
func (e *editor) headerText(file, key, otherwise string) (string, error) {
	for _, folder := range e.folders {
		doc, err := e.readJSON(e.at(folder, file))
		if err != nil && folder == e.winner() {
			return otherwise, err
		}
		for _, key := range headerKeys(folder, key) {
			if text := strings.TrimSpace(doc.get(key).text); text != "" {
				return text, nil
			}
		}
	}
	return otherwise, nil
}

func (e *editor) setHeaderText(file, key string, given *string) error {
	if given == nil {
		return nil
	}
	value, home := *given, e.winner()
	current, err := e.headerText(file, key, "")
	switch key {
	case keyTitle:
		current = cmp.Or(current, filepath.Base(e.dir))
	case keyGitURL:
		current, value = PublicURL(current), PublicURL(value)
	case keyKind:
		current, home = string(knownKind(current)), e.apcOrWinner()
	}
	if err != nil || sameText(current, value) {
		return err
	}
	// A blank text lets the other layout's show, so clearing covers both.
	clearing := sameText(value, "")
	return e.inEach(func(folder metadataFolder) error {
		if folder != home && folder != e.winner() && !clearing {
			return nil
		}
		name := e.at(folder, file)
		return e.editObject(name, func(doc jsonedit.Node) error {
			for i, key := range headerKeys(folder, key) {
				isSet := !sameText(asRead(memberOf(doc, key)).text, "")
				if isSet && (clearing || i == 0) || !clearing && folder == home && i == 0 {
					if err := checkSettingsVersion(file, name, doc); err != nil {
						return err
					}
					setMember(doc, key, value)
				}
			}
			return nil
		})
	})
}

// checkSettingsVersion gives situate.json its version, and refuses a newer one.
func checkSettingsVersion(file, name string, doc jsonedit.Node) error {
	if file != settingsFile {
		return nil
	}
	version, isSet := asRead(memberOf(doc, keyVersion)).asCount()
	if version > settingsVersion {
		return fmt.Errorf("%s is from a newer release and %w", name, ErrMalformed)
	} else if !isSet {
		setMember(doc, keyVersion, settingsVersion)
	}
	return nil
}

// headerSetting returns the value at a path of keys in the folder that wins it.
func headerSetting[T any](e *editor, otherwise T, convert func(node) (T, bool), keys ...string) T {
	for _, folder := range e.folders {
		n, _ := e.readJSON(e.at(folder, headerFile)) // like Load, pass over a bad file
		for _, key := range keys {
			n = n.get(key)
		}
		if value, ok := convert(n); ok {
			return value
		}
	}
	return otherwise
}

func (e *editor) setIncludeAgentsMD(include *bool) error {
	if include == nil {
		return nil
	}
	return e.editObject(e.at(e.winner(), headerFile), func(doc jsonedit.Node) error {
		if *include != headerSetting(e, true, node.asBool, keyIncludeAgentsMD) {
			setMember(doc, keyIncludeAgentsMD, *include)
		}
		return nil
	})
}

// treeSetting is one key of file_structure with the value that it shall have.
type treeSetting struct {
	key     string
	value   jsonedit.Node
	changed bool
}

func planTreeSetting[T comparable](e *editor, key string, given *T, otherwise T, convert func(node) (T, bool)) treeSetting {
	current := headerSetting(e, otherwise, convert, keyFileStructure, key)
	value := *cmp.Or(given, &current)
	return treeSetting{key, jsonedit.Of(value), value != current}
}

// setFileStructure writes every key, since Agent Zero fails on a missing one.
func (e *editor) setFileStructure(u *FileStructureUpdate) error {
	if u == nil {
		return nil
	}
	if slices.ContainsFunc([]*int{u.MaxDepth, u.MaxFiles, u.MaxFolders, u.MaxLines}, func(n *int) bool { return n != nil && *n < 0 }) {
		return invalidf("a cap of %s must be 0 or more", keyFileStructure)
	}
	usual := DefaultFileStructure()
	settings := []treeSetting{
		planTreeSetting(e, keyEnabled, u.Enabled, usual.Enabled, node.asBool),
		planTreeSetting(e, keyMaxDepth, u.MaxDepth, usual.MaxDepth, node.asCount),
		planTreeSetting(e, keyMaxFiles, u.MaxFiles, usual.MaxFiles, node.asCount),
		planTreeSetting(e, keyMaxFolders, u.MaxFolders, usual.MaxFolders, node.asCount),
		planTreeSetting(e, keyMaxLines, u.MaxLines, usual.MaxLines, node.asCount),
		planTreeSetting(e, keyGitignore, u.Ignore, usual.Ignore, node.asString),
	}
	return e.editObject(e.at(e.winner(), headerFile), func(doc jsonedit.Node) error {
		if !slices.ContainsFunc(settings, func(s treeSetting) bool { return s.changed }) {
			return nil
		}
		object := doc.Object(keyIn(doc, keyFileStructure))
		for _, s := range settings {
			if s.changed || memberOf(object, s.key).Kind() == 'n' {
				object.Set(keyIn(object, s.key), s.value)
			}
		}
		return nil
	})
}

package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/situate-dev/situate/project/internal/jsonedit"
)

// SetProfileAvailable offers or hides one profile.
func SetProfileAvailable(id string, available bool) Change {
	return namedChange("profile id", id, func(e *editor) error {
		return e.editObject(e.at(e.winner(), availabilityFile), func(doc jsonedit.Node) error {
			setAvailable(doc, []string{id}, map[string]bool{id: available})
			return nil
		})
	})
}

// InheritAvailability lets the wider scope decide whether a profile is offered.
func InheritAvailability(id string) Change {
	return metadataChange(func(e *editor) error {
		return e.inEach(func(folder metadataFolder) error {
			return e.editObject(e.at(folder, availabilityFile), func(doc jsonedit.Node) error { doc.Delete(id); return nil })
		})
	})
}

// SetAvailability replaces the whole of agents.json: a profile that available
// does not name inherits. No entry is added for one whose value equals that in
// wider, which is what would apply without the file and may be nil.
func SetAvailability(available, wider map[string]bool) Change {
	return metadataChange(func(e *editor) error {
		var differing []string
		for _, id := range slices.Sorted(maps.Keys(available)) {
			if err := checkName("profile id", id); err != nil {
				return err
			} else if wide, known := wider[id]; !known || wide != available[id] {
				differing = append(differing, id)
			}
		}
		return e.inEach(func(folder metadataFolder) error {
			return e.editObject(e.at(folder, availabilityFile), func(doc jsonedit.Node) error {
				ids := doc.Keys()
				doc.DeleteFunc(func(i int) bool {
					on, named := available[ids[i]]
					wide, known := wider[ids[i]]
					return !named || known && wide == on && !saysAvailable(doc.At(i), on)
				})
				if folder == e.winner() {
					setAvailable(doc, differing, available)
				}
				return nil
			})
		})
	})
}

func saysAvailable(entry jsonedit.Node, available bool) bool {
	if entry.Kind() == '{' {
		entry = memberOf(entry, keyEnabled)
	}
	on, ok := asRead(entry).asBool()
	return ok && on == available
}

func setAvailable(doc jsonedit.Node, ids []string, available map[string]bool) {
	doc.Update(ids, func(id string, entry jsonedit.Node) {
		if saysAvailable(entry, available[id]) {
			return
		} else if entry.Kind() != '{' {
			entry.Replace(jsonedit.Of(struct{}{}))
		}
		setMember(entry, keyEnabled, available[id])
	})
}

// ProfileUpdate names the keys of a [Profile] to change. A nil field stays as it is.
type ProfileUpdate struct {
	Title       *string
	Description *string
	Context     *string // Agent Zero only
	Body        *string // APC only
	Model       *string
	SkillNames  []string
	Tools       []string
	Enabled     *bool
	Prompts     map[string]string // text by file name, such as "agent.system.main.role.md"
}

// SetProfile defines a profile, or overrides one sparsely. wider is the profile
// as the wider scope gives it, or zero. A key or prompt that equals the one in
// wider is not written, and its override is removed. So is that of a key given
// as empty text.
func SetProfile(id string, update, wider ProfileUpdate) Change {
	return namedChange("profile id", id, func(e *editor) error {
		folder, file := e.profileFile(id)
		isMarkdown := hasExtension(file, ".md")
		body := sparseText(update.Body, wider.Body)
		if isMarkdown && !isBlank(sparseText(update.Context, wider.Context)) || !isMarkdown && !isBlank(body) {
			return fmt.Errorf("%s: Context is Agent Zero's and Body is APC's: %w", file, ErrUnsupported)
		}
		keys := profileKeys(update, wider, isMarkdown)
		before, _ := e.Read(file) // the edit reports it
		var err error
		switch {
		case !hasExtension(file, ".json") && slices.Contains(before, '\r') && !slices.Contains(before, '\n'):
			err = faultIn(file, &syntaxFault{cause: "its lines end in CR alone"})
		case isMarkdown && before == nil && folder.layout == APC && !isAPXSlug(id):
			err = invalidf("agent id %q must start with a to z and hold only those, digits, '-' and '_', or APX passes it over", id)
		case isMarkdown:
			err = e.editText(file, func(old string) (string, error) { return editAgentFile(file, old, keys, body) })
		case hasExtension(file, ".json"):
			err = e.editObject(file, func(doc jsonedit.Node) error { editProfileJSON(doc, keys); return nil })
		default:
			err = e.editText(file, func(old string) (string, error) { return editProfileYAML(file, old, keys) })
		}
		if after, _ := e.Read(file); err == nil && !isMarkdown && !slices.Equal(before, after) {
			err = e.removeIfEmpty(file)
		}
		for _, name := range slices.Sorted(maps.Keys(update.Prompts)) {
			err = cmp.Or(err, e.setPrompt(folder, id, name, update.Prompts[name], wider.Prompts))
		}
		return err
	})
}

func isAPXSlug(id string) bool {
	return 'a' <= id[0] && id[0] <= 'z' && !strings.ContainsFunc(id, func(r rune) bool { return !isIDRune(r) })
}

// profileFile returns the file whose keys win, or the one that the layout would make.
func (e *editor) profileFile(id string) (metadataFolder, string) {
	for _, folder := range e.folders {
		for _, name := range []string{path.Join(id, profileYAMLFile), path.Join(id, profileJSONFile), id + ".md"} {
			file := e.at(folder, profilesDir, name)
			if exists, err := e.Exists(file); exists || err != nil {
				return folder, file
			}
		}
	}
	if e.winner().layout == APC {
		return e.winner(), e.at(e.winner(), profilesDir, id+".md")
	}
	return e.winner(), e.at(e.winner(), profilesDir, id, profileYAMLFile)
}

func isBlank(text *string) bool { return text == nil || sameText(*text, "") }

// sparseText returns nil to leave a key alone and "" to remove it.
func sparseText(given, wider *string) *string {
	if given == nil {
		return nil
	} else if wider != nil && sameText(*given, *wider) {
		return new("")
	}
	return new(strings.TrimSpace(withLF(*given)))
}

// profileKey is one key to set or, if its value is null, to remove.
type profileKey struct {
	name  string
	value node
}

func profileKeys(update, wider ProfileUpdate, isMarkdown bool) (keys []profileKey) {
	add := func(name string, value node, remove bool) {
		if remove {
			value = node{}
		}
		keys = append(keys, profileKey{name, value})
	}
	addText := func(name string, given, wider *string) {
		if text := sparseText(given, wider); text != nil {
			add(name, node{kind: stringNode, text: *text}, *text == "")
		}
	}
	addList := func(name string, given, wider []string) {
		list := node{kind: listNode}
		for _, item := range given {
			list.items = append(list.items, node{kind: stringNode, text: item})
		}
		if given != nil { // an empty list is no tools, which is not the same as inheriting
			add(name, list, wider != nil && slices.Equal(given, wider))
		}
	}
	if isMarkdown {
		addText(keyName, update.Title, wider.Title)
	} else {
		addText(keyTitle, update.Title, wider.Title)
		addText(keyContext, update.Context, wider.Context)
	}
	addText(keyDescription, update.Description, wider.Description)
	addText(profileModelKey, update.Model, wider.Model)
	addList(profileSkillsKey, update.SkillNames, wider.SkillNames)
	addList(profileToolsKey, update.Tools, wider.Tools)
	if on := update.Enabled; on != nil {
		add(keyEnabled, node{kind: boolNode, text: fmt.Sprint(*on)}, wider.Enabled != nil && *wider.Enabled == *on)
	}
	return keys
}

// isSaidBy reports whether a value in a file already means what the key is to.
func (k profileKey) isSaidBy(have node) bool {
	switch k.value.kind {
	case boolNode:
		on, ok := have.asBool()
		return ok && fmt.Sprint(on) == k.value.text
	case listNode:
		names, ok := have.asNames()
		wanted, _ := k.value.asNames()
		return ok && slices.Equal(names, wanted)
	case nullNode:
		return !isGiven(have) || have.kind == stringNode && (sameText(have.text, "") || k.name == profileModelKey && strings.EqualFold(have.text, "inherit"))
	}
	return have.isScalar() && sameText(have.text, k.value.text)
}

func editProfileJSON(doc jsonedit.Node, keys []profileKey) {
	for _, key := range keys {
		switch {
		case key.isSaidBy(asRead(memberOf(doc, key.name))):
		case isGiven(key.value):
			setMember(doc, key.name, key.value.plain(asItIs))
		default:
			deleteMembers(doc, key.name)
		}
	}
}

func (e *editor) setPrompt(folder metadataFolder, id, name, text string, wider map[string]string) error {
	if err := checkName("prompt name", name); err != nil {
		return err
	} else if !hasExtension(name, ".md") {
		return invalidf("prompt name %q must end in .md", name)
	}
	file := e.at(folder, profilesDir, id, promptsDir, name)
	if inherited, known := wider[name]; known && withLF(inherited) == withLF(text) {
		return e.Remove(file)
	}
	if exists, _ := e.Exists(file); !exists {
		return e.writeShared(file, []byte(text)) // an empty prompt silences the wider one
	}
	return e.replaceText(file, text)
}

// RemoveProfile removes a project's own definition or overrides of a profile.
// An APC agent is not erased: its file and its notes move to agents/.archived,
// named with the time as APX names them.
func RemoveProfile(id string) Change {
	return namedChange("profile id", id, func(e *editor) error {
		stamp := strings.NewReplacer(":", "-", ".", "-").Replace(time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
		return e.inEach(func(folder metadataFolder) error {
			file, dir := e.at(folder, profilesDir, id+".md"), e.at(folder, profilesDir, id)
			if folder.layout != APC {
				return cmp.Or(e.Remove(file), e.Remove(dir))
			}
			archived := e.at(folder, profilesDir, archiveDir, id+"-"+stamp)
			return cmp.Or(e.Rename(file, archived+".md"), e.Rename(dir, archived))
		})
	})
}

package project

import (
	"cmp"
	"encoding/json"

	"github.com/situate-dev/situate/internal/atomicfile"
	"github.com/situate-dev/situate/project/internal/jsonedit"
)

// SetPreset chooses a model preset by name. An empty name goes back to the wider
// scope's choice.
func SetPreset(name string) Change {
	return metadataChange(func(e *editor) error {
		if !sameText(name, "") {
			_, file := e.inForce(pluginsDir, modelPlugin, pluginConfigFile)
			return e.editObject(file, func(doc jsonedit.Node) error {
				if !sameText(memberOf(doc, keyPreset).Text(), name) {
					setMember(doc, keyPreset, name)
				}
				return nil
			})
		}
		return e.inEach(func(folder metadataFolder) error {
			file := e.resource(folder, pluginsDir, modelPlugin, pluginConfigFile)
			if doc, err := e.readJSON(file); err != nil || sameText(doc.get(keyPreset).text, "") {
				return err
			}
			unset := func(doc jsonedit.Node) error { deleteMembers(doc, keyPreset); return nil }
			return cmp.Or(e.editObject(file, unset), e.removeIfEmpty(file)) // even an empty config wins whole
		})
	})
}

// SetPluginEnabled turns a plugin on or off.
func SetPluginEnabled(plugin string, on bool) Change {
	return namedChange("plugin name", plugin, func(e *editor) error {
		wanted, other := e.resource(e.winner(), pluginsDir, plugin, pluginOnFile), e.resource(e.winner(), pluginsDir, plugin, pluginOffFile)
		if !on {
			wanted, other = other, wanted
		}
		return cmp.Or(e.writeIfAbsent(wanted, "", atomicfile.Shared), e.Remove(other))
	})
}

// InheritPluginEnabled lets the wider scope decide whether a plugin is on.
func InheritPluginEnabled(plugin string) Change {
	return removePluginFiles(plugin, pluginOnFile, pluginOffFile)
}

// InheritPluginConfig removes a plugin's config.json, so the wider scope's applies.
func InheritPluginConfig(plugin string) Change { return removePluginFiles(plugin, pluginConfigFile) }

func removePluginFiles(plugin string, files ...string) Change {
	return namedChange("plugin name", plugin, func(e *editor) error {
		return e.inEach(func(folder metadataFolder) (err error) {
			for _, file := range files {
				err = cmp.Or(err, e.Remove(e.resource(folder, pluginsDir, plugin, file)))
			}
			return err
		})
	})
}

// SetPluginConfig merges a JSON object into a plugin's config.json, as RFC 7396
// does: absent keys stay and null removes one. *** keeps a credential as it was.
// A new literal credential in .apc gives [ErrCredential].
func SetPluginConfig(plugin string, patch json.RawMessage) Change {
	return namedChange("plugin name", plugin, func(e *editor) error {
		given, err := givenObject("a plugin's config", patch)
		if err != nil {
			return err
		}
		folder, file := e.inForce(pluginsDir, plugin, pluginConfigFile)
		return e.editObject(file, func(doc jsonedit.Node) error {
			before, err := textOf(doc), restoreHidden(given, doc)
			doc.Merge(given)
			return cmp.Or(err, refuseCredentials(folder, file, before, textOf(doc)))
		})
	})
}

package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/situate-dev/situate/project/internal/jsonedit"
)

const noServers = "{\n  \"" + keyServers + "\": {}\n}\n"

// SetServer adds an MCP server, or replaces the one whose name has the same
// [ServerKey]. Of the old definition, the keys that Situate does not know stay
// unless they are given as null, and *** keeps a credential as it was. Either
// "enabled" or "disabled" may be given; the layout's own is written.
//
// A literal credential in .apc/mcps.json gives [ErrCredential].
func SetServer(name string, definition json.RawMessage) Change {
	return metadataChange(func(e *editor) error { return e.setServer(e.winner(), sharedServersFile(e.winner()), name, definition) })
}

// SetLocalServer is [SetServer] for .apc/mcps.local.json, which may hold literal
// credentials and is written under the rules of [SetSecret].
func SetLocalServer(name string, definition json.RawMessage) Change {
	return metadataChange(func(e *editor) error {
		if e.apcOrWinner().layout != APC {
			return fmt.Errorf("%s: %w", apcLocalServersFile, ErrUnsupported)
		}
		return e.setServer(e.apcOrWinner(), apcLocalServersFile, name, definition)
	})
}

// RemoveServer removes an MCP server from each file that has it.
func RemoveServer(name string) Change {
	return metadataChange(func(e *editor) error {
		return e.inEach(func(folder metadataFolder) error {
			if folder.layout == APC {
				return cmp.Or(e.removeServer(folder, apcServersFile, name), e.removeServer(folder, apcLocalServersFile, name))
			}
			return e.removeServer(folder, serversFile, name)
		})
	})
}

func (e *editor) removeServer(folder metadataFolder, file, name string) error {
	return e.editServers(folder, file, false, func(doc jsonedit.Node) error {
		if findServer(doc, name).Exists() {
			list := serverList(doc)
			keys := serverKeysOf(list)
			list.DeleteFunc(func(i int) bool { return keys[i] == ServerKey(name) })
		}
		return nil
	})
}

// SetServersText replaces mcp_servers.json, or APC's mcps.json, with an edited
// [Editable].Servers, comments and all. *** keeps a credential as it was. Blank
// text changes nothing; {"mcpServers": {}} removes every server.
func SetServersText(text string) Change {
	return metadataChange(func(e *editor) error {
		if sameText(text, "") {
			return nil
		}
		name := e.at(e.winner(), sharedServersFile(e.winner()))
		return e.editText(name, func(old string) (string, error) {
			before, fault := editable(old)
			if fault != nil {
				return "", faultIn(name, fault)
			}
			doc, fault := editable(strings.TrimPrefix(text, utf8Mark))
			if fault != nil {
				return "", invalidf("MCP servers: %v", fault)
			}
			if err := restoreHidden(doc, before); err != nil {
				return "", err
			}
			doc.MapComments(commentHider(before, true).Replace)
			text := textOf(doc)
			if sameText(text, old) || sameText(old, "") && strings.Join(strings.Fields(text), "") == strings.Join(strings.Fields(noServers), "") {
				return old, nil
			}
			return withLineEndsOf(old, text), cmp.Or(checkServers(doc, before), refuseCredentials(e.winner(), name, old, text), checkForAPX(e.winner(), old, text))
		})
	})
}

// checkForAPX refuses to turn a file that APX can read into one that it cannot.
func checkForAPX(folder metadataFolder, old, text string) error {
	isPlain := func(text string) bool {
		var file struct {
			Servers map[string]json.RawMessage `json:"mcpServers"`
		}
		return json.Unmarshal([]byte(text), &file) == nil && file.Servers != nil
	}
	if folder.layout == APC && !isPlain(text) && (isPlain(old) || old == "") {
		return invalidf("%s must hold %s as an object, with no comments or trailing commas", apcServersFile, keyServers)
	}
	return nil
}

func sharedServersFile(folder metadataFolder) string {
	if folder.layout == APC {
		return apcServersFile
	}
	return serversFile
}

// serversIn returns the servers of a file in any of its shapes, without editing it.
func serversIn(doc node) (servers []node, ok bool) {
	list := doc.get(keyServers)
	switch {
	case doc.kind == listNode:
		return doc.items, true
	case !isGiven(list) && doc.get(keyName).isScalar():
		return []node{doc}, true
	case !isGiven(list):
		return nil, !doc.isScalar() && !slices.ContainsFunc(doc.without("$schema").items, isGiven)
	}
	return list.items, !list.isScalar()
}

func serverName(entry node) string { return cmp.Or(entry.key, entry.get(keyName).text) }

func asItIs(s string) string { return s }

// checkServers refuses a bad server, unless it was there before.
func checkServers(doc, before jsonedit.Node) error {
	old, _ := serversIn(asRead(before))
	known := map[string]bool{}
	for _, entry := range old {
		known[entry.canonicalJSON(asItIs)] = true
	}
	servers, ok := serversIn(asRead(doc))
	if !ok {
		return invalidf("MCP servers must be in %s, as an object or a list", keyServers)
	}
	for i, entry := range servers {
		_, fault := normalizeServer(entry)
		if fault == nil && sameText(serverName(entry), "") {
			fault = &syntaxFault{cause: "a server needs a name"}
		}
		if fault != nil && !known[entry.canonicalJSON(asItIs)] {
			return invalidf("MCP server number %d: %s", i+1, fault.cause)
		}
	}
	return nil
}

// refuseCredentials lets those stay that were there before, so that a file with
// several can be mended one at a time.
func refuseCredentials(folder metadataFolder, name, before, after string) error {
	if folder.layout != APC {
		return nil
	}
	all := func(text string) []string {
		doc, _ := editable(text) // it has just parsed
		return slices.Sorted(slices.Values(append(inComments(doc), credentialsIn(asRead(doc))...)))
	}
	old := all(before)
	isNew := func(credential string) bool { _, found := slices.BinarySearch(old, credential); return !found }
	if slices.ContainsFunc(all(after), isNew) {
		return fmt.Errorf("%s: %w; use ${env:NAME} or §§secret(NAME)", name, ErrCredential)
	}
	return nil
}

// serverList returns the object or list that holds a file's servers. One bare
// server is moved into a list first.
func serverList(doc jsonedit.Node) jsonedit.Node {
	list := memberOf(doc, keyServers)
	switch {
	case doc.Kind() == '[':
		return doc
	case list.Kind() != 'n':
		return list
	case memberOf(doc, keyName).Kind() != 'n':
		return doc.Wrap()
	}
	return doc.Object(keyIn(doc, keyServers))
}

func serverKeysOf(list jsonedit.Node) []string {
	var keys []string
	for _, entry := range asRead(list).items {
		keys = append(keys, ServerKey(serverName(entry)))
	}
	return keys
}

// editServers edits a file of servers under the rules on credentials.
func (e *editor) editServers(folder metadataFolder, file string, adding bool, edit func(jsonedit.Node) error) error {
	name := e.at(folder, file)
	before, err := e.readJSON(name)
	if err != nil {
		return err
	} else if _, ok := serversIn(before); !ok {
		return faultIn(name, &syntaxFault{cause: "no " + keyServers})
	}
	old, _ := e.readText(name) // it has just been read
	if err := e.editJSON(name, edit); err != nil {
		return err
	}
	text, _ := e.readText(name)
	if text == old {
		return nil
	} else if file != apcLocalServersFile {
		return refuseCredentials(folder, name, old, text)
	}
	if adding {
		err = e.refuseTracked(name)
	}
	// Planned again, so that it is private and lands after the line that ignores it.
	return cmp.Or(err, e.writePrivate(name, []byte(text)))
}

func (e *editor) setServer(folder metadataFolder, file, name string, definition json.RawMessage) error {
	given, err := givenObject("an MCP server", definition)
	if err != nil {
		return err
	} else if sameText(name, "") {
		return invalidf("an MCP server needs a name")
	}
	return e.editServers(folder, file, true, func(doc jsonedit.Node) error {
		entry := findServer(doc, name)
		if err := restoreHidden(given, entry); err != nil {
			return err
		}
		wanted, fault := normalizeServer(asRead(given))
		if fault != nil {
			return invalidf("MCP server %q: %s", name, fault.cause)
		}
		if have, fault := normalizeServer(asRead(entry)); fault == nil && have.canonicalJSON(asItIs) == wanted.canonicalJSON(asItIs) {
			return nil
		}
		if !entry.Exists() {
			entry = addServer(serverList(doc), name)
		} else if entry.Kind() != '{' {
			entry.Replace(jsonedit.Of(struct{}{}))
		}
		redefineServer(entry, given, folder.layout, isGiven(wanted.get(keyDisabled)))
		return nil
	})
}

// findServer returns the entry that wins a name, which is the last.
func findServer(doc jsonedit.Node, name string) jsonedit.Node {
	list := memberOf(doc, keyServers)
	if doc.Kind() == '[' {
		list = doc
	} else if list.Kind() == 'n' && ServerKey(asRead(memberOf(doc, keyName)).text) == ServerKey(name) {
		return doc
	}
	for i, key := range slices.Backward(serverKeysOf(list)) {
		if key == ServerKey(name) {
			return list.At(i)
		}
	}
	return jsonedit.Node{}
}

func addServer(list jsonedit.Node, name string) jsonedit.Node {
	if list.Kind() == '{' {
		return list.Object(name)
	}
	list.Append(jsonedit.Of(map[string]string{keyName: name}))
	return list.At(list.Len() - 1)
}

func redefineServer(entry, given jsonedit.Node, layout Layout, disabled bool) {
	for _, known := range serverKeys {
		for _, key := range known.spellings {
			if !memberOf(given, key).Exists() {
				deleteMembers(entry, key)
			}
		}
	}
	for i, key := range given.Keys() {
		switch {
		case isOneOf(strings.ToLower(key), keyName+" "+keyEnabled+" "+keyDisabled):
		case given.At(i).Kind() == 'n':
			deleteMembers(entry, key)
		default:
			entry.Set(keyIn(entry, key), given.At(i))
		}
	}
	own, foreign := keyDisabled, keyEnabled
	if layout == APC {
		own, foreign = foreign, own
		if url := memberOf(given, "serverUrl"); url.Text() != "" && memberOf(given, "url").Text() == "" {
			deleteMembers(entry, "serverUrl") // APX does not know it
			entry.Set("url", url)
		}
	}
	deleteMembers(entry, foreign)
	if disabled || memberOf(entry, own).Exists() {
		setMember(entry, own, disabled == (own == keyDisabled))
	}
}

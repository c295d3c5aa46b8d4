package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/situate-dev/situate/internal/atomicfile"
	"github.com/situate-dev/situate/project/internal/jsonedit"
)

// Create makes the folder dir and calls [Init] on it. The parent must exist. If
// dir does too, even empty, the error is [io/fs.ErrExist]. A failed Create leaves
// nothing behind.
//
// The folder's name is only the default title, so a host may create a project
// under a temporary name and rename it. Check a user's id with [ParseID] first.
func Create(ctx context.Context, dir string, layout Layout, changes ...Change) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return fmt.Errorf("project: %w", err)
	}
	if _, err := Init(ctx, dir, layout, changes...); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}

// Init makes an existing folder a project of that layout, [AgentZero] if it is
// empty, and applies changes as [Update] does. Outside the metadata folder it
// writes only APC's one-line AGENTS.md, if there is none. If the layout's
// project.json exists, the error is [ErrInitialized].
func Init(ctx context.Context, dir string, layout Layout, changes ...Change) (changed []string, err error) {
	scaffold := Change{func(e *editor) error { return e.scaffold(cmp.Or(layout, AgentZero)) }}
	return edit(ctx, dir, false, append([]Change{scaffold}, changes...))
}

func (e *editor) scaffold(layout Layout) error {
	if layout != AgentZero && layout != APC {
		return invalidf("the layout must be %s or %s", AgentZero, APC)
	}
	folder := metadataFolder{e.Spelled(string(layout)), layout}
	header := e.at(folder, headerFile)
	if exists, err := e.Exists(header); err != nil {
		return err
	} else if exists {
		return fmt.Errorf("%s exists: %w", header, ErrInitialized)
	}
	title := filepath.Base(e.dir)
	if len(e.folders) > 0 && e.winner() != folder {
		// Keep the title that the other layout gives. A bad header gives none.
		title, _ = e.headerText(headerFile, keyTitle, title)
	}
	if e.use(folder); layout == AgentZero {
		return e.scaffoldAgentZero(folder, title)
	}
	return e.scaffoldAPC(folder, title)
}

func (e *editor) scaffoldAgentZero(folder metadataFolder, title string) error {
	secrets := e.at(folder, secretsFile)
	return cmp.Or(
		e.ignore(secrets, path.Base(secrets)),
		e.writeIfAbsent(secrets, "", atomicfile.Private),
		e.Mkdir(e.at(folder, instructionsDir)),
		e.Mkdir(e.at(folder, "knowledge")),
		e.Mkdir(e.at(folder, skillsDir)),
		e.editObject(e.at(folder, headerFile), func(doc jsonedit.Node) error {
			setMember(doc, keyTitle, title)
			for _, key := range []string{keyDescription, keyInstructions, keyColor, keyGitURL} {
				setMember(doc, key, "")
			}
			return nil
		}),
	)
}

func (e *editor) scaffoldAPC(folder metadataFolder, title string) error {
	const firstVersion, specVersion = "0.1.0", "0.1.0"
	line := "# Instructions for agents"
	// AGENTS.md is read in place of these, so it has to bring them in.
	for _, name := range []string{e.Spelled(".claude/CLAUDE.md"), e.Spelled("GEMINI.md"), e.Spelled("CLAUDE.md")} {
		if exists, _ := e.Exists(name); exists {
			line = "@" + name
		}
	}
	for _, pattern := range []string{"*.local.json", "*.secret.json", "*.env"} {
		if err := e.ignore(path.Join(folder.path, pattern), pattern); err != nil {
			return err
		}
	}
	return cmp.Or(
		e.writeIfAbsent(e.Spelled("AGENTS.md"), line+"\n", atomicfile.Shared),
		e.Mkdir(e.at(folder, profilesDir)),
		e.Mkdir(e.at(folder, skillsDir)),
		e.editObject(e.at(folder, headerFile), func(doc jsonedit.Node) error {
			setMember(doc, keyName, title)
			setMember(doc, keyVersion, firstVersion)
			setMember(doc, "apc", specVersion)
			setMember(doc, "created", time.Now().UTC().Format(time.RFC3339))
			return nil
		}),
	)
}

func (e *editor) writeIfAbsent(name, text string, mode atomicfile.Mode) error {
	if exists, err := e.Exists(name); exists || err != nil {
		return err
	}
	return e.Write(name, []byte(text), mode)
}

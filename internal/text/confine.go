package text

import (
	"path"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/snapshot"
	"github.com/situate-dev/situate/internal/walk"
)

// maxLinks is Linux's own limit.
const maxLinks = 40

// target is where a path ends.
type target struct {
	path   string
	kind   Kind
	linked bool
}

type refusal struct {
	code  diag.Code
	cause string
}

var (
	leavesFolder = &refusal{diag.Outside, "it leads outside the project"}
	linkLoop     = &refusal{diag.BadLink, "its links form a loop"}
	brokenLink   = &refusal{diag.BadLink, "it is a link to nothing"}
	entersGit    = &refusal{diag.Refused, "it leads into .git"}
	credentials  = &refusal{diag.Refused, "it is, or leads to, a credentials file"}
	ignoredFile  = &refusal{diag.Refused, "it leads to a file that git ignores"}
	notRegular   = &refusal{diag.NotRegular, snapshot.ErrNotRegular.Error()}
)

// resolve follows the links in name. Every element is looked up in its folder's
// listing, so no other spelling of a name, such as GIT~1, reaches a file.
func (r *Reader) resolve(name string) (target, *refusal) {
	if isAbsolute(name) {
		return target{}, leavesFolder
	}
	at := target{path: ".", kind: Folder}
	// linkEnd is how much of rest is left once the outermost link is followed.
	rest, links, linkEnd := name, 0, len(name)+1
	for rest != "" {
		inLink := len(rest) > linkEnd
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		switch {
		case step == "" || step == ".":
			continue
		case at.kind != Folder:
			at.kind = Absent
		case step == "..":
			if at.path == "." {
				return target{}, leavesFolder
			}
			at.path, _ = snapshot.Split(at.path)
			continue
		default:
			dir := at.path
			at.path = snapshot.Join(dir, step)
			var err error
			if at.kind, err = r.view.Kind(r.ctx, at.path); err != nil {
				problem := walk.Problem(dir, err)
				return target{}, &refusal{problem.Code, problem.Cause}
			}
			if at.kind != Absent && strings.EqualFold(step, ".git") {
				return target{}, entersGit
			}
			if at.kind != snapshot.Link {
				break
			}
			destination, err := r.view.ReadLink(r.ctx, at.path)
			if links++; links > maxLinks {
				return target{}, linkLoop
			} else if err != nil {
				return target{}, &refusal{diag.BadLink, err.Error()}
			} else if isAbsolute(destination) {
				return target{}, leavesFolder
			}
			if !inLink {
				linkEnd = len(rest)
			}
			at, rest = target{path: dir, kind: Folder, linked: true}, destination+"/"+rest
		}
		if at.kind == Absent {
			if inLink {
				return target{}, brokenLink
			}
			return target{}, nil
		}
	}
	return at, nil
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}

// admit decides whether the file at end may be read as name.
func (r *Reader) admit(name string, end target, indirect bool) *refusal {
	switch {
	case end.kind != Regular:
		return notRegular
	case IsCredentials(name) || IsCredentials(end.path):
		return credentials
	case indirect && !r.isInstructionFile(end.path) && r.Ignored(end.path):
		return ignoredFile
	}
	return nil
}

var instructionNames = []string{
	"AGENTS.md", "AGENTS.override.md", "AGENTS.local.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md",
	".cursorrules", "copilot-instructions.md",
}

func (r *Reader) isInstructionFile(name string) bool {
	matches := func(known string) bool { return strings.EqualFold(path.Base(known), path.Base(name)) }
	return slices.ContainsFunc(instructionNames, matches) || slices.ContainsFunc(r.opts.InstructionNames, matches)
}

// Names that exist to hold credentials, in lower case. A star stands at one end.
var (
	credentialsFiles = []string{
		".env*", "*.env", "secrets.env*", ".secrets", "*.secret.json", "mcps.local.json", ".dev.vars",
		".npmrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".htpasswd", ".dockercfg",
		".git-credentials", ".vault-token", "credentials", "credentials.json", "credentials.toml", ".credentials.json",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.tfstate",
	}
	credentialsFolders = []string{".ssh", ".aws", ".gnupg", ".kube"}
)

// IsCredentials reports whether a slash path names a credentials file.
func IsCredentials(name string) bool {
	dir, base := path.Split(strings.ToLower(name))
	for step := range strings.SplitSeq(dir, "/") {
		if slices.Contains(credentialsFolders, step) {
			return true
		}
	}
	if base == "variables.env" { // written for the model to read
		return false
	}
	return slices.ContainsFunc(credentialsFiles, func(pattern string) bool {
		if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
			return strings.HasSuffix(base, suffix)
		}
		prefix, open := strings.CutSuffix(pattern, "*")
		return base == prefix || open && strings.HasPrefix(base, prefix)
	})
}

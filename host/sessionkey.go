package host

import (
	"cmp"
	"strings"

	"github.com/situate-dev/situate/project"
)

// SessionKey returns a crocbot session key as it is inside a project:
// "agent:main:telegram:group:123" in myapp becomes
// "agent:main:project:myapp:telegram:group:123". A project segment that key has
// is replaced; the default project and "" leave none. A key that does not start
// with "agent:<id>:" is returned as it is.
func SessionKey(key, projectID string) string {
	base, _ := SplitSessionKey(key)
	agent, rest, ok := cutAgent(base)
	projectID = strings.ToLower(strings.TrimSpace(projectID))
	if !ok || projectID == "" || projectID == project.DefaultID {
		return base
	}
	return agent + "project:" + projectID + ":" + rest
}

// SplitSessionKey undoes [SessionKey]. projectID is "" if key has no project segment.
func SplitSessionKey(key string) (base, projectID string) {
	agent, rest, ok := cutAgent(key)
	rest, inProject := strings.CutPrefix(rest, "project:")
	projectID, rest, _ = strings.Cut(rest, ":")
	if !ok || !inProject || projectID == "" {
		return key, ""
	}
	return agent + cmp.Or(rest, "main"), projectID
}

// cutAgent cuts key after "agent:<id>:".
func cutAgent(key string) (agent, rest string, ok bool) {
	parts := strings.SplitN(strings.TrimSpace(key), ":", 3)
	if len(parts) < 3 || parts[0] != "agent" || parts[1] == "" || parts[2] == "" {
		return "", "", false
	}
	return "agent:" + parts[1] + ":", parts[2], true
}

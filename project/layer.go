package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/situate-dev/situate/internal/frontmatter"
	"github.com/situate-dev/situate/secrets"
)

// Layer is one folder's say on the scope ladder, unmerged and unapproved: hand
// it to scope.Resolve. A name can occur twice in a list, as when .apc and
// .a0proj both define it; the later entry wins.
//
// Like a [Project], it prints and marshals as counts only.
type Layer struct {
	Resources
	Profiles       []Profile
	Availability   []Toggle // agents.json
	DefaultProfile Setting[string]
	Servers        []Server
	Variables      []Variable

	credentials []string
}

// Resources are what both a folder and a profile inside it can hold.
type Resources struct {
	Skills        []Skill
	Prompts       []Prompt
	PluginToggles []Toggle
	PluginConfigs []NamedConfig
	Presets       []NamedConfig
	Models        []ModelChoice
	Includes      []Include
}

// Source is where something was written.
type Source struct {
	Path string // slash path, relative to the folder
	Line int    // from 1; 0 means the whole file
}

// Setting is a value that a folder may leave unset.
type Setting[T any] struct {
	Value T
	Source
}

// IsSet reports whether the folder gave the value.
func (s Setting[T]) IsSet() bool { return s.Path != "" }

// Profile defines an agent, or overrides some keys of a wider definition.
type Profile struct {
	ID string
	Source
	Title       Setting[string]
	Description Setting[string]
	Context     Setting[string] // Agent Zero: when to delegate to it
	Body        Setting[string] // APC: the agent's prompt
	Notes       Setting[string] // APC: its memory.md
	Model       Setting[string] // unset for "inherit"
	SkillNames  Setting[[]string]
	Tools       Setting[[]string]
	Enabled     Setting[bool]
	Resources

	keys frontmatter.Document
}

// Reparsed is for code that shows a Layer itself; package scope and the builder
// call it for you. It masks the front matter first and then reads p's texts from
// it again, so that parsing cannot have split a secret. Mask the result as well.
func (p Profile) Reparsed(mask func(string) string) Profile {
	keys, changed := p.keys.Masked(mask)
	if !changed {
		return p
	}
	model, tools := p.Model.Value, p.Tools.Value
	p.takeValues(keys)
	// Masking a # away would turn a comment, which nobody approved, into a value.
	isNew := func(name string, before ...string) bool {
		return !slices.Contains(before, name) && !strings.Contains(name, placeholderStart)
	}
	p.Tools.Value = slices.DeleteFunc(p.Tools.Value, func(tool string) bool { return isNew(tool, tools...) })
	if isNew(p.Model.Value, model) {
		p.Model.Value = ""
	}
	return p
}

// Toggle turns a profile or a plugin on or off.
type Toggle struct {
	Name string
	On   bool
	Source
}

// Skill is one SKILL.md, or one of APC's single-file skills.
type Skill struct {
	Name        string
	Description string
	Body        string
	UserOnly    bool // disable-model-invocation
	Source

	keys frontmatter.Document
}

// Reparsed is like [Profile.Reparsed].
func (s Skill) Reparsed(mask func(string) string) Skill {
	if keys, changed := s.keys.Masked(mask); changed {
		if s.keys.String(keyName) != "" {
			s.Name = cmp.Or(keys.String(keyName), stem(s.Path))
		}
		if s.keys.String(keyDescription) != "" {
			s.Description = keys.Prose(keyDescription)
		}
	}
	return s
}

// Prompt overrides the host's prompt file of that name. Its text holds the
// host's template syntax, unexpanded.
type Prompt struct {
	Name string
	Text string
	Source
}

// Variable is one entry of variables.env.
type Variable struct {
	Name    string
	Value   string
	Comment string
	Source

	typed string // its line, if parsing could split a secret in it
}

// Reparsed is like [Profile.Reparsed].
func (v Variable) Reparsed(mask func(string) string) Variable {
	if masked := mask(v.typed); masked != v.typed {
		line := secrets.Parse([]byte(masked))
		if value, ok := line.Values()[v.Name]; ok && value != mask(v.Value) {
			v.Value, v.Comment = value, line.Entries()[0].Comment
		}
	}
	return v
}

// Server is one MCP server. Whichever spelling the file used, its Config has
// the keys command, args, env, url, headers, type, description and disabled, if
// set, with strings for arguments and values; unknown keys are kept.
type Server struct {
	Name     string
	Config   Config
	Disabled bool
	OffOnly  bool // it has no command or URL, and only turns a wider server off
	Source
}

// NamedConfig is a plugin's config.json, or one preset's model slots.
type NamedConfig struct {
	Name   string
	Config Config
	Source
}

// ModelChoice names a preset or, in older folders, defines the slots itself.
type ModelChoice struct {
	Preset string
	Slots  Config // if Preset is empty; keyed as in a preset: chat, utility, embedding
	Source
}

// Include holds the settings of the prompt-include scan. Numbers are positive.
type Include struct {
	NamePattern    Setting[string]
	Ignore         Setting[string]
	MaxDepth       Setting[int]
	MaxFileTokens  Setting[int]
	MaxFileCount   Setting[int]
	MaxTotalTokens Setting[int]
}

// Credentials returns the literal credentials written in the folder's servers,
// presets, plugin configs and Git URL, sorted, so that they can be masked
// everywhere. Those of unapproved and malformed entries count too. A nil Layer
// has none.
func (l *Layer) Credentials() []string {
	if l == nil {
		return nil
	}
	return slices.Clone(l.credentials)
}

// MarshalJSON returns counts only.
func (l Layer) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]int{
		"profiles":  len(l.Profiles),
		"skills":    len(l.Skills),
		"prompts":   len(l.Prompts),
		"servers":   len(l.Servers),
		"presets":   len(l.Presets),
		"variables": len(l.Variables),
	})
}

// Format prints what MarshalJSON returns, whatever the verb.
func (l Layer) Format(f fmt.State, _ rune) { formatAsJSON(f, l) }

package scope

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// Server is an MCP server's definition, with its references unresolved and ***
// for each literal credential. To start it, see [Resolved.Launch].
type Server struct {
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	Disabled    bool              `json:"disabled,omitempty"`
	Type        string            `json:"type,omitempty"`
	Command     string            `json:"command,omitempty"`
	Args        []string          `json:"args,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Config      json.RawMessage   `json:"config"` // every key, those above included
	Origin
}

// Servers returns the winner for each name, disabled ones included. Those that
// await approval are in [Resolved.Pending] instead.
func (r *Resolved) Servers() []Server {
	return mapped(r.servers.sorted(), func(c *contest[*project.Server]) Server {
		config := r.mask.config(c.value.Config)
		d := decodeServer(config)
		return Server{
			Name: r.mask(c.value.Name), Description: d.Description, Disabled: c.value.Disabled,
			Type: d.Type, Command: d.Command, Args: d.Args, Env: d.Env, URL: d.URL, Headers: d.Headers,
			Config: config, Origin: c.origin(r.mask),
		}
	})
}

// serverFields leaves out the fields of Server that a file must not set, such as Rung.
type serverFields struct {
	Description, Type, Command, URL string
	Args                            []string
	Env, Headers                    map[string]string
}

func decodeServer(config json.RawMessage) (fields serverFields) {
	_ = json.Unmarshal(config, &fields) // project.Load has checked the types of these keys
	return fields
}

// Launch is what starts a server or connects to it, with real values. It prints
// and marshals without them.
type Launch struct {
	Type    string
	Command string
	Args    []string
	Env     map[string]string // to add to the environment that the host chooses
	URL     string
	Headers map[string]string
	Config  json.RawMessage // every key, those above included
}

const hiddenLaunch = `"scope.Launch (not shown)"`

// MarshalJSON returns a fixed string.
func (Launch) MarshalJSON() ([]byte, error) { return []byte(hiddenLaunch), nil }

// Format prints a fixed string, whatever the verb.
func (Launch) Format(f fmt.State, _ rune) { fmt.Fprint(f, hiddenLaunch) }

// The reasons that a server, preset or plugin cannot be used.
var (
	ErrNotFound = errors.New("not found")
	ErrPending  = errors.New("awaits approval")
	ErrDisabled = errors.New("disabled")
)

// LookupEnv gives the value for a ${env:NAME} reference. Pass os.LookupEnv, or
// something that allows fewer names. With nil, every such reference is an error.
type LookupEnv func(name string) (value string, ok bool)

// Launch resolves a server's references: §§secret(NAME) from the secrets of the
// server's own rung or a wider one, and ${env:NAME} through env alone. One that
// cannot be resolved is an error. Values put in are not scanned again.
func (r *Resolved) Launch(server string, env LookupEnv) (Launch, error) {
	key := project.ServerKey(server)
	c := r.servers.find(key, server, r.mask, func(c *contest[*project.Server]) string { return c.value.Name })
	var (
		config json.RawMessage
		err    error
	)
	switch {
	case c == nil && r.awaitsApproval(KindServer, key, project.ServerKey):
		err = ErrPending
	case c == nil:
		err = ErrNotFound
	case c.value.Disabled:
		err = ErrDisabled
	default:
		config, err = r.reveal(c.value.Config, c.winner().Rung, env)
	}
	if err != nil {
		return Launch{}, fmt.Errorf("scope: server %s: %w", r.mask.quote(server), err)
	}
	d := decodeServer(config)
	return Launch{d.Type, d.Command, d.Args, d.Env, d.URL, d.Headers, config}, nil
}

// RevealPreset returns the slots of the preset in force with their real values,
// by the rules of [Resolved.Launch]. The rung is the one that defined the
// preset, not the one that chose it.
func (r *Resolved) RevealPreset(env LookupEnv) (json.RawMessage, error) {
	if !r.preset.decided() {
		return nil, fmt.Errorf("scope: preset: %w", ErrNotFound)
	}
	defined := r.preset.value
	slots, err := r.reveal(defined.value.Config, defined.winner().Rung, env)
	if err != nil {
		return nil, fmt.Errorf("scope: preset %s: %w", r.mask.quote(defined.value.Name), err)
	}
	return slots, nil
}

// RevealPlugin returns a plugin's config with its real values, by the rules of
// [Resolved.Launch]. It is {} if no rung has one.
func (r *Resolved) RevealPlugin(name string, env LookupEnv) (json.RawMessage, error) {
	plugin := r.findPlugin(name)
	config, err := r.reveal(plugin.config.value, plugin.config.winner().Rung, env)
	if !plugin.enabled() {
		err = ErrDisabled
	}
	if err != nil {
		return nil, fmt.Errorf("scope: plugin %s: %w", r.mask.quote(name), err)
	}
	return config, nil
}

func (a *answers) reveal(config project.Config, rung Rung, env LookupEnv) (json.RawMessage, error) {
	revealer := secrets.New(a.secretsFor(rung)).AllowAll()
	var failure error
	asApproved := func(key string) string { return key } // a revealed key could turn into "command"
	revealed := editJSON(config.Unredacted(), asApproved, func(text string) string {
		text, err := a.substitute(text, revealer, env)
		failure = cmp.Or(failure, err)
		return text
	})
	if failure != nil {
		return nil, failure
	}
	return revealed, nil
}

// substitute reveals the pieces between ${env:…} references, so that neither
// kind of value can bring in a reference of the other.
func (a *answers) substitute(text string, revealer *secrets.Revealer, env LookupEnv) (string, error) {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${env:")
		name, after, found := strings.Cut(rest, "}")
		if !found {
			before = text
		}
		revealed, err := revealer.Reveal(before)
		if err != nil {
			return "", errors.New(a.mask(err.Error()))
		}
		out.WriteString(revealed)
		if !found {
			return out.String(), nil
		}
		value, ok := "", false
		if env != nil {
			value, ok = env(name)
		}
		if !ok {
			return "", fmt.Errorf("the host gives no environment variable %s", a.mask.quote(name))
		}
		out.WriteString(value)
		text = after
	}
}

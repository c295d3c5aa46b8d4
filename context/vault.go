package projectctx

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// secretSet is the secrets of one origin: a folder, or a request's owner.
type secretSet struct {
	path        string // for diagnostics
	file        *secrets.File
	values      map[string]string
	credentials []string // written in servers and presets
}

func secretsOf(p *project.Project, prefix string) secretSet {
	if p == nil {
		return secretSet{}
	}
	return secretSet{path: prefix + p.SecretsPath, file: p.Secrets, credentials: p.Layer.Credentials()}
}

func (s secretSet) sources() []secrets.Source {
	return []secrets.Source{
		secrets.FileSource(s.path, s.file), secrets.MapSource(s.path, s.values), secrets.MaskOnlySource(s.path, s.credentials...),
	}
}

// maxHistories is how many origins' retired values are certain to be kept. They
// are small, so they outlast the folders that are kept warm.
const maxHistories = 4096

// history keeps the values that each origin has had, to go on masking them.
type history struct {
	mu   sync.Mutex
	sets cache[pastSecrets]
}

type pastSecrets struct {
	last    secretSet
	retired *secrets.Vault // nil until the set first changes
}

// record notes an origin's current secrets, and returns its earlier ones.
func (h *history) record(origin string, now secretSet) *secrets.Vault {
	h.mu.Lock()
	defer h.mu.Unlock()
	past := h.sets.get(origin)
	switch {
	case past == nil && now.file == nil && len(now.values)+len(now.credentials) == 0:
		return nil
	case past == nil:
		past = &pastSecrets{last: now}
	case !reflect.DeepEqual(past.last, now):
		replaced, _ := secrets.Stack(past.last.sources()...)
		past = &pastSecrets{now, replaced.Remembering(past.retired)}
	}
	h.sets.put(origin, past)
	return past.retired
}

// stacked is a vault and what it was made of.
type stacked struct {
	sets     []secretSet // widest first
	retired  []*secrets.Vault
	vault    *secrets.Vault
	problems []Diagnostic
}

// stackSecrets returns the turn's vault, which is the last one if no secret changed.
func (g *gathering) stackSecrets(global, own *project.Project) *stacked {
	next := &stacked{sets: []secretSet{
		secretsOf(g.builtin, builtinPrefix), secretsOf(global, globalPrefix), secretsOf(own, ""),
		{path: "Request.Secrets", values: maps.Clone(g.req.Secrets)},
		*g.maskOnly,
	}}
	remember := func(kind, name string, set secretSet) {
		if name != "" {
			next.retired = append(next.retired, g.history.record(kind+name, set))
		}
	}
	remember("global ", g.at.global.name(), next.sets[1])
	remember("project ", g.at.project.name(), next.sets[2])
	if g.req.FS != nil {
		remember("id ", g.req.ID, next.sets[2])
	}
	remember("owner ", g.req.SecretsOwner, next.sets[3])

	if last := g.results.vaults.get(g.keys.vault); last != nil && slices.Equal(last.retired, next.retired) && reflect.DeepEqual(last.sets, next.sets) {
		next = last
	} else {
		var sources []secrets.Source
		for _, set := range next.sets {
			sources = append(sources, set.sources()...)
		}
		next.vault, next.problems = secrets.Stack(sources...)
		for _, retired := range next.retired {
			next.vault = next.vault.Remembering(retired)
		}
	}
	g.results.vaults.put(g.keys.vault, next)
	return next
}

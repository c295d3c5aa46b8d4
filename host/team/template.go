package team

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/project"
)

// exported is a roster as a template keeps it. Other keys are the host's own.
type exported struct {
	Members []Member `json:"team"`
}

// Export returns a project's roster for the Extra of a template, or nil if it is
// empty. Heartbeats are left out: a new project starts no runs by itself.
func (s *Store) Export(ctx context.Context, ref string) (json.RawMessage, error) {
	all, err := s.Members(ctx, ref)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return json.Marshal(exported{all})
}

// Import adds the members that Export wrote, all or none. Empty data adds none. A
// member whose profile the project lacks is kept, since the profile may come later.
func (s *Store) Import(ctx context.Context, ref string, data json.RawMessage) error {
	return s.edit(ctx, ref, func(e editor) error { return s.ImportIn(ctx, e.tx, e.project, data) })
}

// ImportIn is for package host: Import as a part of the write that makes a project.
func (s *Store) ImportIn(ctx context.Context, tx *store.Tx, key store.ProjectKey, data json.RawMessage) error {
	var from struct {
		Members [maxMembers + 1]json.RawMessage `json:"team"` // enough to be refused; the rest is not decoded
	}
	if len(data) > 0 {
		if err := json.Unmarshal(data, &from); err != nil {
			return fmt.Errorf("%w: the template's team: %w", project.ErrInvalid, err)
		}
	}
	e, led := editor{Store: s, tx: tx, project: key}, false
	for _, raw := range from.Members {
		if raw == nil {
			break
		}
		var m Member
		if len(raw) > maxArguments {
			return fmt.Errorf("%w: a member of the template's team is larger than 1 MiB", project.ErrInvalid)
		} else if err := json.Unmarshal(raw, &m); err != nil {
			return fmt.Errorf("%w: the template's team: %w", project.ErrInvalid, err)
		}
		if m.Coordinator && led {
			return fmt.Errorf("%w: the template's team has two coordinators", project.ErrInvalid)
		}
		led = led || m.Coordinator
		if err := e.save(ctx, 0, m); err != nil {
			return err
		}
	}
	return nil
}

package agentzero

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/project/git"
)

// operation is an action, with the keys that it cannot do without.
type operation struct {
	name  string
	needs []string
	run   func(*handler, context.Context, request) (json.RawMessage, error)
}

var operations = []operation{
	{"list", nil, (*handler).list},
	{"list_options", nil, (*handler).listOptions},
	{"load", []string{"name"}, (*handler).load},
	{"create", []string{"project.name"}, (*handler).create},
	{"clone", []string{"project.name", "project.git_url"}, (*handler).clone},
	{"update", []string{"project.name"}, (*handler).update},
	{"delete", []string{"name"}, (*handler).delete},
	{"activate", []string{"context_id", "name"}, (*handler).activate},
	{"deactivate", []string{"context_id"}, (*handler).deactivate},
	{"file_structure", []string{"name"}, (*handler).fileStructure},
}

func (s *handler) perform(ctx context.Context, req request) (json.RawMessage, error) {
	i := slices.IndexFunc(operations, func(op operation) bool { return op.name == req.Action })
	if i < 0 {
		names := make([]string, len(operations))
		for i, op := range operations {
			names[i] = op.name
		}
		return nil, errors.New("action must be one of " + strings.Join(names, ", "))
	}
	given := map[string]string{"name": req.Name, "context_id": req.Chat}
	if p := req.Project; p != nil {
		given["project.name"], given["project.git_url"] = p.Name, *cmp.Or(p.GitURL, new(""))
	}
	for _, key := range operations[i].needs {
		if given[key] == "" {
			return nil, fmt.Errorf("%s is required", key)
		}
	}
	return operations[i].run(s, ctx, req)
}

// listAs leaves out the default project while it has no folder: to Agent Zero's
// clients a project is a folder.
func listAs[T any](ctx context.Context, h *host.Host, item func(host.Project) T) (json.RawMessage, error) {
	projects, err := h.Projects(ctx)
	if err != nil {
		return nil, err
	}
	items := make([]T, 0, len(projects))
	for _, p := range projects {
		if p.Dir != "" {
			items = append(items, item(p))
		}
	}
	return json.Marshal(items)
}

func (s *handler) list(ctx context.Context, _ request) (json.RawMessage, error) {
	type summary struct {
		Name        string `json:"name"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Color       string `json:"color"`
		Missing     bool   `json:"missing,omitempty"`
	}
	return listAs(ctx, s.host, func(p host.Project) summary { return summary{p.ID, p.Title, p.Description, p.Color, p.Missing} })
}

func (s *handler) listOptions(ctx context.Context, _ request) (json.RawMessage, error) {
	type option struct {
		Key   string `json:"key"`
		Label string `json:"label"`
	}
	return listAs(ctx, s.host, func(p host.Project) option { return option{p.ID, p.Title} })
}

func (s *handler) load(ctx context.Context, req request) (json.RawMessage, error) {
	return s.describe(ctx, req.Name, nil)
}

func (s *handler) create(ctx context.Context, req request) (json.RawMessage, error) {
	p, err := s.host.CreateProject(ctx, req.Project.Name, project.AgentZero, additions(req.Project.update()).Changes()...)
	if err != nil {
		return nil, err
	}
	return s.describeChanged(ctx, p.UID, req)
}

func (s *handler) clone(ctx context.Context, req request) (json.RawMessage, error) {
	u := additions(req.Project.update())
	opts := git.CloneOptions{Options: s.git, Allow: s.transports, Token: git.Token(req.Project.GitToken), Header: u.Header}
	u.Header, opts.Header.GitURL = project.HeaderUpdate{}, nil
	p, _, err := s.host.CloneProject(ctx, req.Project.Name, *req.Project.GitURL, opts, u.Changes()...)
	if err != nil {
		return nil, err
	}
	return s.describeChanged(ctx, p.UID, req)
}

// additions drops the boxes that a form sends empty, which would wipe what a
// repository brings.
func additions(u host.SettingsUpdate) host.SettingsUpdate {
	for _, text := range []**string{&u.Variables, &u.Secrets, &u.Servers} {
		if *text != nil && strings.TrimSpace(**text) == "" {
			*text = nil
		}
	}
	if len(u.Profiles) == 0 {
		u.Profiles = nil
	}
	return u
}

func (s *handler) update(ctx context.Context, req request) (json.RawMessage, error) {
	if err := s.host.SaveSettings(ctx, req.Project.Name, req.Project.update()); err != nil {
		return nil, err
	}
	return s.describeChanged(ctx, req.Project.Name, req)
}

// describeChanged outlives ctx, so that a change is not reported as failed.
func (s *handler) describeChanged(ctx context.Context, ref string, req request) (json.RawMessage, error) {
	data, err := s.describe(context.WithoutCancel(ctx), ref, req.Project.token())
	if err != nil {
		return nil, fmt.Errorf("the project was saved, but cannot be loaded: %w", err)
	}
	return data, nil
}

func (s *handler) delete(ctx context.Context, req request) (json.RawMessage, error) {
	if _, err := s.host.DeleteProject(ctx, req.Name, host.DeleteOptions{}); err != nil {
		return nil, err
	}
	return json.Marshal(req.Name)
}

func (s *handler) activate(ctx context.Context, req request) (json.RawMessage, error) {
	_, err := s.host.Activate(ctx, req.Chat, req.Name)
	return nil, err
}

func (s *handler) deactivate(ctx context.Context, req request) (json.RawMessage, error) {
	_, err := s.host.Deactivate(ctx, req.Chat)
	return nil, err
}

func (s *handler) fileStructure(ctx context.Context, req request) (json.RawMessage, error) {
	files, err := s.host.PreviewTree(ctx, req.Name, req.Settings.update())
	if err != nil {
		return nil, err
	}
	return json.Marshal(cmp.Or(files.String(), "# Empty\n"))
}

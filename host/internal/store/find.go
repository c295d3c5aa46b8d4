package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/situate-dev/situate/project"
)

// Find returns the project that ref names: its uid, its id in any letter case,
// the name of its folder under projects/, or its alias. Never call it in a write.
func (s *Store) Find(ctx context.Context, ref string) (Project, error) {
	if ref == "" {
		return Project{}, fmt.Errorf("%w: the name is empty", ErrUnknownProject)
	}
	p, err := s.find(ctx, ref)
	if errors.Is(err, ErrUnknownProject) && s.opts.Discover != nil {
		if err = s.opts.Discover(ctx); err == nil {
			p, err = s.find(ctx, ref)
		}
	}
	if errors.Is(err, ErrUnknownProject) {
		if _, invalid := project.ParseID(ref); invalid != nil {
			err = fmt.Errorf("%w: %w", ErrUnknownProject, invalid)
		}
	}
	return p, err
}

// FindOrNone is Find, except that "" gives the zero Project.
func (s *Store) FindOrNone(ctx context.Context, ref string) (Project, error) {
	if ref == "" {
		return Project{}, nil
	}
	return s.Find(ctx, ref)
}

// Key is Find for a caller that needs only the key.
func (s *Store) Key(ctx context.Context, ref string) (ProjectKey, error) {
	p, err := s.Find(ctx, ref)
	return p.Key, err
}

// KeyOrNone is Key, except that "" gives NoProject.
func (s *Store) KeyOrNone(ctx context.Context, ref string) (ProjectKey, error) {
	p, err := s.FindOrNone(ctx, ref)
	return p.Key, err
}

// ProjectOrNone is Project, except that NoProject gives the zero Project.
func (s *Store) ProjectOrNone(ctx context.Context, q Querier, key ProjectKey) (Project, error) {
	if key == NoProject {
		return Project{}, nil
	}
	return s.Project(ctx, q, key)
}

func (s *Store) find(ctx context.Context, ref string) (Project, error) {
	// The alias comes last: it is the only name that a repository chooses.
	for _, where := range []string{`uid = ?`, `id = ?`, `dir = 'projects/' || ?`, `id = lower(?)`, `alias = ?`} {
		found, err := s.Projects(ctx, s, where, ref)
		if err != nil {
			return Project{}, err
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return Project{}, fmt.Errorf("%w %.80q", ErrUnknownProject, ref)
}

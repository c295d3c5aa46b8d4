package search

import (
	"context"
	"fmt"

	"github.com/situate-dev/situate/host/internal/store"
)

// ProjectNamed returns the key of the project with an id; for "", store.NoProject.
func ProjectNamed(ctx context.Context, db *store.Store, id string) (store.ProjectKey, error) {
	if id == "" {
		return store.NoProject, nil
	}
	found, err := db.Projects(ctx, db, `id = lower(?)`, id)
	if err != nil {
		return 0, err
	}
	if len(found) == 0 {
		return 0, fmt.Errorf("%w %.80q", store.ErrUnknownProject, id)
	}
	return found[0].Key, nil
}

// Project is db.Project, except that store.NoProject gives the zero Project.
func Project(ctx context.Context, db *store.Store, q store.Querier, key store.ProjectKey) (store.Project, error) {
	if key == store.NoProject {
		return store.Project{}, nil
	}
	return db.Project(ctx, q, key)
}

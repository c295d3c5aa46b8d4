package store

import "context"

// OpenNext opens home as a release would whose next schema version is scripts.
func OpenNext(ctx context.Context, home string, scripts ...string) (*Store, error) {
	return open(ctx, home, Options{}, append(embeddedSchema(), scripts))
}

// Scripts returns what leads to a schema version from the one before.
func Scripts(version int) []string { return embeddedSchema()[version-1] }

// PublishNext does what a writer does last before it commits.
func (tx *Tx) PublishNext(ctx context.Context) error { return tx.publishGeneration(ctx, 1) }

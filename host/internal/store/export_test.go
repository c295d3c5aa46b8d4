package store

import "context"

// OpenNext opens home as a release would whose next schema version is scripts.
func OpenNext(ctx context.Context, home string, scripts ...string) (*Store, error) {
	return open(ctx, home, Options{}, append(embeddedSchema(), scripts))
}

// PublishNext does what a writer does last before it commits.
func (tx *Tx) PublishNext(ctx context.Context) error { return tx.publishGeneration(ctx, 1) }

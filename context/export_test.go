package projectctx

import "github.com/situate-dev/situate/internal/snapshot"

// LimitWatches makes a new builder run out of watches early.
func (b *ContextBuilder) LimitWatches(n int) { b.folders.watcher = snapshot.NewWatcher(n) }

// WarmFolders returns how many folders are in memory.
func (b *ContextBuilder) WarmFolders() int { return len(b.folders.byDir) }

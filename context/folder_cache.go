package projectctx

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/situate-dev/situate/internal/snapshot"
)

// folderCache keeps the folders that were used last in memory, within a limit in bytes.
type folderCache struct {
	limit      cacheSize
	maxFolders int // 0 means any number
	watcher    *snapshot.Watcher
	// searchWatcher has a limit of its own, so that searches cannot use up the turns' watches.
	searchWatcher *snapshot.Watcher
	// noFolder has the results of requests with no folder on disk, and nothing else.
	noFolder *cachedFolder
	// clock ticks when the most recently used folder changes, so a run of turns
	// on one folder writes no shared memory.
	clock  atomic.Uint64
	closed atomic.Bool

	mu    sync.RWMutex
	byDir map[string]*cachedFolder
	size  cacheSize
}

// cacheSize is an estimate of memory, in bytes.
type cacheSize struct {
	all int64
	// spare is the part of all that is in results beyond a folder's last few. They
	// are quick to build again and seldom asked for twice, so they get a small share.
	spare int64
}

func newFolderCache(opts *Options) *folderCache {
	const spareShare = 32
	limit := cmp.Or(opts.CacheBytes, DefaultCacheBytes)
	c := &folderCache{
		limit: cacheSize{all: limit, spare: limit / spareShare}, maxFolders: opts.WarmFolders,
		noFolder: &cachedFolder{results: newResultCache()}, byDir: map[string]*cachedFolder{},
	}
	if !opts.NoWatches {
		c.watcher = snapshot.NewWatcher(0)
		c.searchWatcher = snapshot.NewSecondWatcher()
	}
	return c
}

// get returns the folder at an absolute path, or nil after close.
func (c *folderCache) get(dir string) *cachedFolder { return c.getAs(dir, dir) }

// forPlaces returns the cache of a list of a host's absolute places, or nil after
// close. It reads them all as outside sources, so its own folder does not matter.
func (c *folderCache) forPlaces(places []string) *cachedFolder {
	return c.getAs("\x00"+strings.Join(places, "\x00"), string(filepath.Separator))
}

func (c *folderCache) getAs(name, dir string) *cachedFolder {
	c.mu.RLock()
	f := c.byDir[name]
	c.mu.RUnlock()
	if f == nil {
		return c.add(name, dir)
	}
	if f.lastUse.Load() != c.clock.Load() {
		f.lastUse.Store(c.clock.Add(1))
	}
	return f
}

func (c *folderCache) add(name, dir string) *cachedFolder {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.byDir[name]; known != nil || c.closed.Load() {
		return known
	}
	f := &cachedFolder{dir: name, snapshot: snapshot.New(dir, c.watcher), results: newResultCache()}
	f.lastUse.Store(c.clock.Add(1))
	c.byDir[name] = f
	return f
}

// forSearch returns the cache through which queries read a folder.
func (c *folderCache) forSearch(f *cachedFolder) *cachedFolder {
	if f.fsys != nil {
		return f
	}
	if search := f.search.Load(); search != nil {
		return search
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f.search.CompareAndSwap(nil, &cachedFolder{dir: f.dir, snapshot: snapshot.NewWatched(f.dir, c.searchWatcher)})
	search := f.search.Load()
	if c.byDir[f.dir] != f { // evicted meanwhile, so nothing would close it later
		search.snapshot.Close()
	}
	return search
}

// trim counts what a request has added to its folders, and then drops what is
// over the limits. It never drops those folders themselves.
func (c *folderCache) trim(at *requestFolders) {
	inUse := []*cachedFolder{at.project, at.work, at.global, at.places, c.noFolder}
	c.mu.Lock()
	for _, f := range inUse {
		if f == c.noFolder || f != nil && c.byDir[f.dir] == f {
			c.recount(f)
		}
	}
	if c.size.spare > c.limit.spare {
		c.dropSpareResults()
	}
	evicted := c.evict(inUse)
	c.mu.Unlock()
	for _, f := range evicted {
		f.close() // outside the lock, as it may end thousands of watches
	}
}

func (c *folderCache) recount(f *cachedFolder) { c.setCounted(f, f.size()) }

func (c *folderCache) setCounted(f *cachedFolder, size cacheSize) {
	c.size.all += size.all - f.counted.all
	c.size.spare += size.spare - f.counted.spare
	f.counted = size
}

// dropSpareResults goes well below the limit, so that it is seldom needed.
func (c *folderCache) dropSpareResults() {
	for _, f := range append(c.oldestFirst(), c.noFolder) {
		// Twice, since results are kept in two generations.
		for range 2 {
			if c.size.spare > c.limit.spare*3/4 {
				f.results.ageSpare()
				c.recount(f)
			}
		}
	}
}

// evict takes folders out until the rest are within the limits, and returns them.
func (c *folderCache) evict(inUse []*cachedFolder) (evicted []*cachedFolder) {
	isOver := func(limit int64) bool {
		return c.size.all > limit || c.maxFolders > 0 && len(c.byDir) > c.maxFolders
	}
	if !isOver(c.limit.all) {
		return nil
	}
	target := c.limit.all - c.limit.all/16 // so that the next new folder need not sort them again
	for _, f := range c.oldestFirst() {
		if isOver(target) && !slices.Contains(inUse, f) {
			delete(c.byDir, f.dir)
			c.setCounted(f, cacheSize{})
			evicted = append(evicted, f)
		}
	}
	return evicted
}

func (c *folderCache) oldestFirst() []*cachedFolder {
	// A copy of the times, since other turns go on changing them.
	lastUse := make(map[*cachedFolder]uint64, len(c.byDir))
	for _, f := range c.byDir {
		lastUse[f] = f.lastUse.Load()
	}
	byLastUse := func(a, b *cachedFolder) int { return cmp.Compare(lastUse[a], lastUse[b]) }
	return slices.SortedFunc(maps.Keys(lastUse), byLastUse)
}

func (c *folderCache) close() error {
	c.mu.Lock()
	all := c.byDir
	c.byDir = nil
	c.closed.Store(true)
	c.mu.Unlock()
	// First, since closing the instance ends all its watches in one call.
	err := errors.Join(c.watcher.Close(), c.searchWatcher.Close())
	for _, f := range all {
		f.close()
	}
	c.noFolder.results.clear()
	return err
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	projectctx "github.com/situate-dev/situate/context"
)

// findQueries are asked in turn, so that no answer comes from a cache of results.
var findQueries = []string{
	"the client does not retry when a connection is closed",
	"parsing a config file with an empty list fails with an index error",
	"memory leak after cancelling a request that timed out",
}

// bugReport is a query of the length that people paste.
const bugReport = `Uploads hang after the server closes an idle connection

Since the last release, a large upload sometimes never finishes. It seems to happen when the proxy drops an idle
connection between two chunks. The client logs one warning, keeps the socket in its pool and then waits for ever,
although the timeout in the settings file is thirty seconds. Cancelling the request frees nothing, so memory grows
until the process is restarted.

To reproduce it, start the server with a short keep-alive, send a file of a few hundred megabytes, and pause the
network for a minute. I expected the chunk to be sent again on a new connection, or else a clear error.

    ConnectionResetError: connection reset by peer
        at readResponseHeader (src/transport/client.ts:212)
        at RetryPolicy.shouldRetry (src/transport/retry.ts:48)
        at async uploadInChunks (src/commands/upload.ts:97)

Setting max_idle_connections to zero works around it, but makes small requests much slower.`

// measureFind times queries against a search by ripgrep for one word. It makes and removes one file in dir.
func measureFind(program, dir string) []cell {
	source := filepath.Join(dir, "bench-source.c")
	write(source, "")
	defer func() { check(os.Remove(source)) }()

	// By turns, since a first query is close to its goal.
	ripgrep, first := medians(process(dir, "rg", "-ci", "retry"), process(dir, program, "find", findQueries[0]))
	s := &subject{ripgrep: ripgrep, cells: []cell{{"R, here `rg -ci retry`", short(ripgrep)}}}
	s.record("First query, whole process", first)
	s.recordFirstQueries(dir)

	edits := 0
	edit := func() {
		edits++
		write(source, "int retry"+strconv.Itoa(edits)+"(void) {\n}\n")
	}
	before := heap() // which has the tables that all builders share
	b, query := warmFind(projectctx.Options{}, dir)
	held := heap() - before
	s.record("A later query", median(nil, query))
	s.record("The same after an edit", median(edit, query))
	report := projectctx.Request{Dir: dir, Query: bugReport}
	s.record("A later query that is a bug report", median(nil, func() { must(b.Find(background, report, 0)) }))
	check(b.Close())

	b, query = warmFind(projectctx.Options{NoWatches: true}, dir)
	s.record("A later query, portable check", median(nil, query))
	check(b.Close())
	return append(s.cells, cell{"Heap held", fmt.Sprintf("%.1f MB", float64(held)/1e6)})
}

// recordFirstQueries times the first and the second query of a new builder, which sets watches.
func (s *subject) recordFirstQueries(dir string) {
	b := must(projectctx.NewBuilder(projectctx.Options{}))
	renew := func() {
		check(b.Close())
		b = must(projectctx.NewBuilder(projectctx.Options{}))
	}
	ask := func(query string) { must(b.Find(background, projectctx.Request{Dir: dir, Query: query}, 0)) }
	s.record("First query, library", median(renew, func() { ask(findQueries[0]) }))
	s.record("Second query", median(func() {
		renew()
		ask(findQueries[0])
	}, func() { ask(findQueries[1]) }))
	check(b.Close())
}

// warmFind returns a builder past its first queries, and a function that asks one more.
func warmFind(opts projectctx.Options, dir string) (*projectctx.ContextBuilder, func()) {
	time.Sleep(100 * time.Millisecond) // for the timestamps of what was just written
	b := must(projectctx.NewBuilder(opts))
	asked := 0
	query := func() {
		asked++
		must(b.Find(background, projectctx.Request{Dir: dir, Query: findQueries[asked%len(findQueries)]}, 0))
	}
	query()
	query()
	return b, query
}

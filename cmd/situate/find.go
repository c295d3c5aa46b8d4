package main

import (
	"context"
	"flag"
	"fmt"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/context/find"
	"github.com/situate-dev/situate/internal/oneline"
)

func init() {
	register(command{
		name: "find", args: "QUERY [DIR]", summary: "print the files that a task is likely to be about",
		setup: setupFind,
	})
}

func setupFind(flags *flag.FlagSet) action {
	limit := flags.Int("limit", find.DefaultLimit, "the most `files` to print")
	asJSON := flags.Bool("json", false, "print the matches as JSON")
	global := flags.String("global", "", "the user's global `folder`")
	return func(ctx context.Context, c console, args []string) error {
		if *limit < 1 {
			return usageError("--limit must be at least 1")
		}
		req := projectctx.Request{Query: args[0], Dir: dirArg(args, 1), GlobalDir: *global}
		matches, err := withBuilder(func(b *projectctx.ContextBuilder) ([]find.Match, error) {
			return b.Find(ctx, req, *limit)
		})
		if err != nil {
			return err
		}
		if *asJSON {
			return printList(c, matches)
		}
		for _, match := range matches {
			line := oneline.Quote(match.Path)
			if match.Line > 0 {
				line += fmt.Sprintf("\t%d\t%s", match.Line, oneline.Quote(match.Name))
			}
			if _, err := fmt.Fprintln(c.out, line); err != nil {
				return err
			}
		}
		return nil
	}
}

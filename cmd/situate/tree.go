package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/tree"
)

func init() {
	register(command{name: "tree", args: "[DIR]", summary: "print the files that git does not ignore", setup: setupTree})
}

func setupTree(flags *flag.FlagSet) action {
	var (
		opts     tree.Options
		patterns stringList
	)
	flags.IntVar(&opts.MaxDepth, "max-depth", 0, "levels to show; 0 means all")
	flags.IntVar(&opts.MaxLines, "max-lines", 0, "lines to print; 0 means all")
	flags.IntVar(&opts.MaxFolders, "max-folders", 0, "subfolders to show in each folder; 0 means all")
	flags.IntVar(&opts.MaxFiles, "max-files", 0, "files to show in each folder; 0 means all")
	flags.Var(&patterns, "ignore", "a .gitignore `pattern` to hide too; may be repeated")
	return func(ctx context.Context, c console, args []string) error {
		dir := dirArg(args, 0)
		// A file's name can hold a secret too.
		turn, err := buildTurn(ctx, &projectctx.Request{Dir: dir, Omit: []string{projectctx.SectionTree, projectctx.SectionIncludes}})
		if err != nil {
			return err
		}
		opts.Ignore, opts.Mask = strings.Join(patterns, "\n"), turn.Secrets().Mask
		if opts.Enclosing, err = tree.FindEnclosing(ctx, dir); err != nil {
			return err
		}
		files, err := tree.Build(ctx, os.DirFS(dir), opts)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		printDiagnostics(c, files.Diagnostics())
		_, err = io.WriteString(c.out, files.String())
		return err
	}
}

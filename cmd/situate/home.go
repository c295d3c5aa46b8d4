package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host"
)

// hostAction is an action on an open home.
type hostAction func(ctx context.Context, c console, h *host.Host, args []string) error

func homeFlag(flags *flag.FlagSet) *string {
	return flags.String("home", "", "the host's home `folder`")
}

// inHome declares --home and runs act in it. The folder must exist, so that a
// mistyped name is not taken for an empty home.
func inHome(flags *flag.FlagSet, act hostAction) action { return homeAction(flags, false, act) }

// inNewHome is inHome for a command that may be the first in its home.
func inNewHome(flags *flag.FlagSet, act hostAction) action { return homeAction(flags, true, act) }

func homeAction(flags *flag.FlagSet, create bool, act hostAction) action {
	home := homeFlag(flags)
	return func(ctx context.Context, c console, args []string) error {
		return withHost(ctx, *home, create, func(h *host.Host) error { return act(ctx, c, h, args) })
	}
}

func withHost(ctx context.Context, home string, create bool, use func(*host.Host) error) error {
	if home == "" {
		return usageError("--home is missing")
	}
	if _, err := os.Stat(home); !create && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the home %s does not exist", home)
	}
	h, err := host.Open(ctx, home, host.Options{Builder: projectctx.Options{NoWatches: true}})
	if err != nil {
		return err
	}
	return errors.Join(use(h), h.Close())
}

// projectFlag declares --project. An empty value, as from an unset shell variable,
// is refused rather than taken for no project.
func projectFlag(flags *flag.FlagSet, usage string) *string {
	ref := new(string)
	flags.Func("project", usage, func(value string) error {
		if *ref = value; value == "" {
			return errors.New("it is empty")
		}
		return nil
	})
	return ref
}

// printList prints a list as JSON, [] if it is empty.
func printList[T any](c console, list []T) error { return printJSON(c.out, append([]T{}, list...)) }

package main

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/memory"
)

func init() {
	register(
		command{name: "memory add", args: "TEXT...", summary: "remember a fact", setup: setupMemoryAdd},
		command{name: "memory search", args: "QUERY...", summary: "find facts by keyword, best first", setup: setupMemorySearch},
		command{name: "memory list", summary: "list facts, newest first", setup: setupMemoryList},
		command{name: "memory forget", args: "ID", summary: "forget a fact", setup: setupMemoryForget},
	)
}

// memoryCommand declares the flags that choose a memory, and prints the facts that
// act returns.
func memoryCommand(flags *flag.FlagSet, act func(context.Context, *memory.Handle, []string) ([]memory.Fact, error)) hostAction {
	ref := projectFlag(flags, "the project's `id` (default: none, so the global memory)")
	agent := flags.String("agent", "", "act as the agent with this `name`")
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, c console, h *host.Host, args []string) error {
		id, err := projectID(ctx, h, *ref)
		if err != nil {
			return err
		}
		handle, err := h.Memory().Open(ctx, memory.Scope{Project: id, Agent: *agent})
		if err != nil {
			return err
		}
		facts, err := act(ctx, handle, args)
		if err != nil {
			return err
		} else if *asJSON {
			return printList(c, facts)
		}
		table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
		for _, fact := range facts {
			fmt.Fprintf(table, "%d\t%s\t%s\n", fact.ID, fact.Level, printable(fact.Text))
		}
		return table.Flush()
	}
}

func setupMemoryAdd(flags *flag.FlagSet) action {
	source := flags.String("source", "", "where the fact was learnt, as `text`")
	level := flags.String("level", "", "the `level`: global, project or agent (default: project, else agent, else global)")
	return inHome(flags, memoryCommand(flags, func(ctx context.Context, m *memory.Handle, words []string) ([]memory.Fact, error) {
		fact, err := m.Remember(ctx, memory.Note{Text: strings.Join(words, " "), Source: *source, Level: memory.Level(*level)})
		return []memory.Fact{fact}, err
	}))
}

func setupMemorySearch(flags *flag.FlagSet) action {
	limit := flags.Int("limit", 10, "the most facts to print")
	return inHome(flags, memoryCommand(flags, func(ctx context.Context, m *memory.Handle, words []string) ([]memory.Fact, error) {
		found, err := m.Search(ctx, strings.Join(words, " "), *limit)
		return found.Facts, err
	}))
}

func setupMemoryList(flags *flag.FlagSet) action {
	var page memory.Page
	flags.IntVar(&page.Limit, "limit", 0, "the most facts to print; 0 means all")
	flags.Int64Var(&page.Before, "before", 0, "start after the fact with this `id`")
	return inHome(flags, memoryCommand(flags, func(ctx context.Context, m *memory.Handle, _ []string) ([]memory.Fact, error) {
		return m.List(ctx, page)
	}))
}

func setupMemoryForget(flags *flag.FlagSet) action {
	return inHome(flags, memoryCommand(flags, func(ctx context.Context, m *memory.Handle, args []string) ([]memory.Fact, error) {
		id, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return nil, usageError("ID must be a number from situate memory list")
		}
		return nil, m.Forget(ctx, id)
	}))
}

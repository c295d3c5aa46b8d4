package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"

	projectctx "github.com/situate-dev/situate/context"
)

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// action runs a command on the arguments that are not flags.
type action func(ctx context.Context, c console, args []string) error

// command is one entry of "situate help".
type command struct {
	name    string // one or more words, such as "secret set"
	args    string // such as "NAME [DIR]"; the count is checked against it
	summary string
	// setup declares the flags and returns the action that reads them.
	setup func(flags *flag.FlagSet) action
}

var commands []command

// register adds commands. Each file calls it from init.
func register(list ...command) { commands = append(commands, list...) }

// usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// run returns the exit status.
func run(ctx context.Context, args []string, c console) int {
	cmd, rest, found := findCommand(args)
	if !found {
		return explainCommands(args, c)
	}
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := cmd.setup(flags)
	operands, err := parseAnywhere(flags, rest)
	if err == nil {
		err = cmd.checkCount(len(operands))
	}
	if err == nil {
		err = act(ctx, c, operands)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		cmd.printUsage(c.out, flags)
		return 0
	}
	fmt.Fprintf(c.err, "situate %s: %v\n", cmd.name, err)
	if _, wrongUsage := errors.AsType[usageError](err); wrongUsage {
		cmd.printUsage(c.err, flags)
		return 2
	}
	return 1
}

// findCommand returns the command with the longest name that args start with.
func findCommand(args []string) (cmd command, rest []string, found bool) {
	rest = args
	for _, candidate := range commands {
		words := strings.Fields(candidate.name)
		matches := len(words) <= len(args) && slices.Equal(words, args[:len(words)])
		if matches && len(args)-len(words) < len(rest) {
			cmd, rest, found = candidate, args[len(words):], true
		}
	}
	return cmd, rest, found
}

// explainCommands prints the version, or lists the commands, when args name none.
func explainCommands(args []string, c console) int {
	w, status := c.err, 2
	switch {
	case len(args) == 0:
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]):
		w, status = c.out, 0
	case slices.Contains([]string{"version", "-version", "--version"}, args[0]):
		fmt.Fprintf(c.out, "situate %s, text format %d\n", version(), projectctx.FormatVersion)
		return 0
	default:
		fmt.Fprintf(w, "situate: %q is not a whole command\n", args[0])
	}
	fmt.Fprint(w, "usage: situate COMMAND [flags]; add -h for a command's flags\n       situate --version\n")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	heading := ""
	for _, cmd := range slices.SortedFunc(slices.Values(commands), inHelpOrder) {
		if next := helpHeadings[cmd.helpGroup()]; next != heading {
			heading = next
			fmt.Fprintf(table, "\n%s\n", heading)
		}
		fmt.Fprintf(table, "  %s %s\t%s\n", cmd.name, cmd.args, cmd.summary)
	}
	if table.Flush() != nil {
		return 1
	}
	return status
}

var helpHeadings = [...]string{
	"See what an agent is told about a folder:", "Set up a folder:", "Keep projects in a home:",
}

// firstCommands are those of the first heading, in the order that a new user needs them.
var firstCommands = []string{"context", "explain", "check", "find", "tree", "scope", "mask"}

// helpGroup returns an index of helpHeadings.
func (cmd command) helpGroup() int {
	switch {
	case slices.Contains(firstCommands, cmd.name):
		return 0
	case strings.Contains(cmd.args, "[DIR]") && !strings.HasPrefix(cmd.name, "projects "):
		return 1
	}
	return 2
}

func inHelpOrder(a, b command) int {
	return cmp.Or(
		cmp.Compare(a.helpGroup(), b.helpGroup()),
		cmp.Compare(slices.Index(firstCommands, a.name), slices.Index(firstCommands, b.name)),
		strings.Compare(a.name, b.name),
	)
}

// version returns the module's version, which the go command records in the program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown version)"
}

// parseAnywhere accepts flags before, between and after the operands.
func parseAnywhere(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil && slices.ContainsFunc(args, isTextWithADash) {
			return nil, usageError(err.Error() + "\nput -- before text that starts with a dash")
		} else if err != nil {
			return nil, usageError(err.Error())
		}
		rest := flags.Args()
		parsed := args[:len(args)-len(rest)]
		if len(rest) == 0 || len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

// isTextWithADash is true of an argument such as "--- FAIL: TestX", which no one means as a flag.
func isTextWithADash(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(name, "-") && strings.Contains(name, " ")
}

func (cmd command) checkCount(n int) error {
	names := strings.Fields(cmd.args)
	if n > len(names) && !strings.Contains(cmd.args, "...") {
		return usageError("too many arguments")
	}
	if n < len(names) && !strings.HasPrefix(names[n], "[") {
		return usageError(names[n] + " is missing")
	}
	return nil
}

func (cmd command) printUsage(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "usage: situate %s [flags] %s\n%s\n", cmd.name, cmd.args, cmd.summary)
	flags.SetOutput(w)
	flags.PrintDefaults()
}

// dirArg returns the optional DIR operand at index i.
func dirArg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return "."
}

// stringList is a flag that may be repeated.
type stringList []string

func (l *stringList) String() string { return strings.Join(*l, ",") }

func (l *stringList) Set(value string) error {
	*l = append(*l, value)
	return nil
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printDiagnostics[D fmt.Stringer](c console, list []D) {
	for _, d := range list {
		fmt.Fprintln(c.err, d)
	}
}

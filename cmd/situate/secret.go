package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

func init() {
	register(
		command{name: "secret set", args: "NAME [DIR]", summary: "store a secret, read from standard input or a hidden prompt", setup: secretCommand(1, setSecret)},
		command{name: "secret list", args: "[DIR]", summary: "list the names of the secrets", setup: secretCommand(0, listSecrets)},
		command{name: "secret rm", args: "NAME [DIR]", summary: "remove a secret", setup: secretCommand(1, removeSecret)},
	)
}

// secretStore is a project's folder, or a global one.
type secretStore struct {
	dir    string
	global bool
}

func (s secretStore) update(ctx context.Context, change project.Change) ([]string, error) {
	if s.global {
		return project.UpdateGlobal(ctx, s.dir, change)
	}
	return project.Update(ctx, s.dir, change)
}

func secretCommand(dirIndex int, act func(context.Context, console, secretStore, []string) error) func(*flag.FlagSet) action {
	return func(flags *flag.FlagSet) action {
		global := flags.String("global", "", "use the secrets of this global `folder`, not those of a project")
		return func(ctx context.Context, c console, args []string) error {
			store := secretStore{dir: dirArg(args, dirIndex)}
			if *global != "" && len(args) > dirIndex {
				return usageError("give DIR or --global, not both")
			} else if *global != "" {
				store = secretStore{*global, true}
			}
			// Neither argument is quoted back: it may be a value typed in the wrong place.
			if info, err := os.Stat(store.dir); err != nil || !info.IsDir() {
				return usageError("the folder does not exist (a value is never an argument)")
			} else if dirIndex > 0 && strings.Contains(args[0], "=") {
				return usageError("NAME holds '=' (a value is never an argument)")
			}
			return act(ctx, c, store, args)
		}
	}
}

func setSecret(ctx context.Context, c console, store secretStore, args []string) error {
	value, err := readHidden(c, "Value")
	if err != nil {
		return err
	}
	_, err = store.update(ctx, project.SetSecret(args[0], value))
	if errors.Is(err, project.ErrUnsupported) {
		return fmt.Errorf("%w; run situate init, or use --global", err)
	} else if err == nil {
		_, diagnostics := secrets.Stack(secrets.MapSource("", map[string]string{args[0]: value}))
		printDiagnostics(c, diagnostics)
	}
	return err
}

func removeSecret(ctx context.Context, _ console, store secretStore, args []string) error {
	changed, err := store.update(ctx, project.RemoveSecret(args[0]))
	if err == nil && len(changed) == 0 {
		return errors.New("there is no secret of that name")
	}
	return err
}

func listSecrets(ctx context.Context, c console, store secretStore, _ []string) error {
	root, err := os.OpenRoot(store.dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	p, err := project.Load(ctx, root.FS(), project.Options{Global: store.global})
	if err != nil {
		return err
	}
	for _, entry := range p.Secrets.Entries() {
		fmt.Fprintln(c.out, entry.Name)
	}
	for _, d := range p.Diagnostics {
		if d.Path == p.SecretsPath {
			fmt.Fprintln(c.err, d)
		}
	}
	return p.Secrets.Err()
}

// readHidden returns a value from a prompt that does not echo or, if standard
// input is no terminal, all of it less one line end.
func readHidden(c console, label string) (string, error) {
	var data []byte
	var err error
	if file, ok := c.in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		fmt.Fprintf(c.err, "%s (hidden): ", label)
		data, err = promptHidden(int(file.Fd()))
		fmt.Fprintln(c.err)
	} else if data, err = io.ReadAll(io.LimitReader(c.in, secrets.MaxFileSize+1)); len(data) > secrets.MaxFileSize {
		err = errors.New("the value is larger than 1 MiB")
	}
	value := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(string(data), "\uFEFF"), "\n"), "\r")
	if err == nil && value == "" {
		err = errors.New("no value was given")
	}
	return value, err
}

// promptHidden turns the echo back on after an interrupt too.
func promptHidden(fd int) ([]byte, error) {
	state, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	type answer struct {
		data []byte
		err  error
	}
	typed := make(chan answer, 1)
	go func() {
		data, err := term.ReadPassword(fd)
		typed <- answer{data, err}
	}()
	select {
	case a := <-typed:
		return a.data, a.err
	case <-ctx.Done():
		return nil, errors.Join(errors.New("interrupted"), term.Restore(fd, state))
	}
}

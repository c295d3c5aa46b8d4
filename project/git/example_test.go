package git_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/situate-dev/situate/project/git"
)

func Example() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home) //nolint:errcheck // an example's folder
	origin, dir := filepath.Join(home, "origin"), filepath.Join(home, "shop")
	if err := exec.Command("git", "init", origin).Run(); err != nil {
		panic(err)
	}

	// Only HTTPS is allowed unless the host says otherwise.
	_, err = git.Clone(ctx, origin, dir, git.CloneOptions{})
	fmt.Println(errors.Is(err, git.ErrTransport))

	if _, err := git.Clone(ctx, origin, dir, git.CloneOptions{Allow: []git.Transport{git.File}}); err != nil {
		panic(err)
	}
	status, err := git.ReadStatus(ctx, dir, git.Options{})
	fmt.Println(status.IsRepo, status.Dirty, err)
	// Output:
	// true
	// true false <nil>
}

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var folders = []struct {
	name    string
	scratch string // the subfolder in which files are created and edited
	make    func(dir string)
}{
	{"linux", "drivers/net", func(dir string) { log.Fatalf("make %s with large-workspace first", dir) }},
	{"goroot", "src/net", func(dir string) {
		goroot := must(exec.CommandContext(background, "go", "env", "GOROOT").Output())
		check(os.CopyFS(dir, os.DirFS(strings.TrimSpace(string(goroot)))))
	}},
	{"flat", ".", func(dir string) { fill(dir, 200_000, func(i int) string { return fmt.Sprintf("file%06d.txt", i) }) }},
	{"deep", "d/d", func(dir string) {
		fill(dir, 4000, func(i int) string { return fmt.Sprintf("%sfile%d.go", strings.Repeat("d/", i%200), i) })
	}},
	{"node_modules", "src/m1", func(dir string) {
		fill(dir, 60_000, func(i int) string { return fmt.Sprintf("node_modules/p%d/lib%d/file%d.js", i%1500, i%7, i) })
		fill(dir, 1000, func(i int) string { return fmt.Sprintf("src/m%d/file%d.ts", i%40, i) })
	}},
	{"small", "p1", func(dir string) { fill(dir, 100, func(i int) string { return fmt.Sprintf("p%d/file%d.go", i%10, i) }) }},
}

// fill makes a repository of n empty files.
func fill(dir string, n int, name func(int) string) {
	for i := range n {
		write(filepath.Join(dir, name(i)), "")
	}
	write(filepath.Join(dir, "AGENTS.md"), strings.Repeat("Keep functions short, and test what you change.\n", 60))
	write(filepath.Join(dir, ".gitignore"), "node_modules/\n*.log\n/dist\n")
	process(dir, "git", "init", "-q")()
}

// makeGlobal returns a global folder with 200 skills and 50 profiles.
func makeGlobal(dir string) string {
	for i := range 200 {
		write(filepath.Join(dir, "skills", fmt.Sprint("skill", i), "SKILL.md"),
			fmt.Sprintf("---\nname: skill%d\ndescription: Use it when task %d needs a release to be checked and shipped.\n---\nSteps.\n", i, i))
	}
	for i := range 50 {
		write(filepath.Join(dir, "agents", fmt.Sprint("agent", i), "agent.yaml"), fmt.Sprintf("title: Agent %d\ndescription: Reviews area %d.\n", i, i))
	}
	return dir
}

func write(name, content string) {
	check(os.MkdirAll(filepath.Dir(name), 0o755))
	check(os.WriteFile(name, []byte(content), 0o644))
}

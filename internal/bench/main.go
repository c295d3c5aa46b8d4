// Bench times the context builder against ripgrep, on the same folders in the
// same run, and prints one Markdown table. The script named run, beside this
// file, prepares everything and calls it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("work", "", "the `folder` that holds the test folders and the situate program")
	table := flag.String("table", "folders", "goals, features, folders, commands or find")
	flag.Parse()
	work := workFolder(must(filepath.Abs(*dir)))
	switch *table {
	case "goals":
		printGoals(work)
	case "features":
		printFeatures(work)
	case "folders":
		printFolders(work, flag.Args())
	case "commands":
		printCommands(work)
	case "find":
		printFind(work, flag.Args())
	case "vocabulary":
		printVocabularyLoad()
	default:
		log.Fatalf("there is no table %q", *table)
	}
}

// printFolders times turns in the test folders with these names, or in all.
func printFolders(work workFolder, only []string) {
	var names []string
	var columns [][]cell
	for _, f := range folders {
		if len(only) > 0 && !slices.Contains(only, f.name) {
			continue
		}
		if dir := work.folder(f.name); dir != "" {
			s := &subject{dir: dir, program: work.program(), scratch: f.scratch}
			names, columns = append(names, f.name), append(columns, s.measure())
		}
	}
	printTable(names, columns)
}

// printFind times queries in each of dirs.
func printFind(work workFolder, dirs []string) {
	var names []string
	var columns [][]cell
	for _, dir := range dirs {
		names, columns = append(names, filepath.Base(dir)), append(columns, measureFind(work.program(), dir))
	}
	printTable(names, columns)
}

func printTable(names []string, columns [][]cell) {
	fmt.Printf("| Work | %s |\n|---%s|\n", strings.Join(names, " | "), strings.Repeat("|---", len(names)))
	for row, first := range columns[0] {
		fmt.Print("| ", first.work)
		for _, column := range columns {
			fmt.Print(" | ", column[row].result)
		}
		fmt.Println(" |")
	}
}

// cell is one figure of the table.
type cell struct{ work, result string }

var background = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// median times do, calling prepare before each run, for about a second.
func median(prepare, do func()) time.Duration { return medianOfAtLeast(9, prepare, do) }

func medianOfAtLeast(runs int, prepare, do func()) time.Duration {
	var times []time.Duration
	for start := time.Now(); len(times) < runs || time.Since(start) < time.Second && len(times) < 20_000; {
		if prepare != nil {
			prepare()
		}
		began := time.Now()
		do()
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// medians times two things by turns, so that a busy moment on the machine slows both.
func medians(first, second func()) (ofFirst, ofSecond time.Duration) {
	var times []time.Duration
	ofSecond = medianOfAtLeast(41, func() {
		began := time.Now()
		first()
		times = append(times, time.Since(began))
	}, second)
	slices.Sort(times)
	return times[len(times)/2], ofSecond
}

// listFiles returns the work whose time is R.
func listFiles(dir string) func() { return process(dir, "rg", "--files", "--hidden", "-g", "!.git") }

func inRipgreps(took, ripgrep time.Duration) string {
	if ripgrep > 5*took {
		return fmt.Sprintf("%s, R/%d", short(took), ripgrep/took)
	}
	return fmt.Sprintf("%s, %.2f R", short(took), float64(took)/float64(ripgrep))
}

// process returns a function that runs a program in dir and drops its output.
func process(dir, program string, args ...string) func() {
	return func() {
		cmd := exec.CommandContext(background, program, args...)
		cmd.Dir = dir
		if err := cmd.Run(); err != nil {
			log.Fatalf("%s in %s: %v", program, dir, err)
		}
	}
}

func short(d time.Duration) string {
	value, unit := d.Seconds()*1e3, "ms"
	if d < time.Millisecond {
		value, unit = d.Seconds()*1e6, "µs"
	}
	if value < 10 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

package scaling

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pepcheck/explore/gen"
)

// A Workload is an input that comes in any size, and the commands to time on it.
type Workload struct {
	Name     string
	Unit     string // what the size counts
	Size     int    // the smaller of the two
	File     string
	Generate func(size int) string
	Commands []Command
}

// A Command is a command line for pepcheck, and the status that it must exit with.
// FILE stands for the input, and SCHEDULE for one that an earlier command saved.
// It may end in > and a file for the output.
type Command struct {
	Line   string
	Status int
}

// Built is a line that stands for running the input, once it has been built.
const Built = "the built program"

// Exits returns a command for each line, all with one status.
func Exits(status int, lines ...string) (commands []Command) {
	for _, line := range lines {
		commands = append(commands, Command{line, status})
	}
	return commands
}

// Program returns the workload of a file in testdata, whose size is its constant N.
func Program(files fs.FS, name, unit string, size int, commands []Command) Workload {
	return Workload{name, unit, size, name + ".pep", func(size int) string {
		text, err := fs.ReadFile(files, "testdata/"+name+".pep")
		if err == nil {
			text, err = gen.Resize(text, fmt.Sprint("N=", size))
		}
		if err != nil {
			panic(err) // the files are embedded
		}
		return string(text)
	}, commands}
}

// Repeat formats each number below count.
func Repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// write puts the workload's input of one size into a new folder under parent.
func (w Workload) write(parent string, size int) (folder string, err error) {
	folder = filepath.Join(parent, fmt.Sprint(w.Name, "-", size))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, w.File), []byte(w.Generate(size)), 0o644)
}

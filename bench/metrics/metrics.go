// Package metrics times proofs of programs with and without code that only observes them.
//
//	go run ./bench metrics [-runs 3] [-keep FOLDER] [-pepcheck BINARY] [PROGRAM...]
//
// Each program in testdata/programs calls begin and record around its work, and each file in
// testdata/meters defines those. A cell is the CPU time of the proof with that meter, over the time with none.
package metrics

import (
	"embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pepcheck/bench/internal/harness"
)

//go:embed testdata
var sources embed.FS

var (
	programs = []string{"buffer", "leases", "channel", "cache"}
	meters   = []string{"atomics", "struct", "map", "log"}
	commands = [][]string{{"explore"}, {"test", "--prove"}}
)

const limit = 15 * time.Second

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	var runs int
	harness.Count(flags, &runs, "runs", 3, "how often to run each proof")
	keep, given := flags.String("keep", "", "leave the programs in `FOLDER`"), harness.PepcheckFlag(flags)
	names, _ := harness.Parse(flags, args)
	chosen, err := harness.Select(programs, func(name string) string { return name }, names)
	if err != nil {
		return err
	}
	return harness.InFolder(*keep, func(folder string) error {
		pepcheck, err := harness.Pepcheck(*given, folder)
		if err != nil {
			return err
		}
		harness.Header(2, append([]string{"Program", "Command", "No meter"}, meters...)...)
		for _, program := range chosen {
			for _, command := range commands {
				if err := (bench{pepcheck, folder, runs}).row(program, command); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

type bench struct {
	pepcheck, folder string
	runs             int
}

func (b bench) row(program string, command []string) error {
	bare, err := b.time(program, "none", command)
	cells := []string{program, command[0], fmt.Sprintf("%.2f s", bare.Seconds())}
	for _, meter := range meters {
		if err != nil {
			return err
		}
		var metered time.Duration
		if metered, err = b.time(program, meter, command); metered == 0 {
			cells = append(cells, "no proof")
		} else {
			cells = append(cells, harness.Ratio("%.1fx", metered, bare))
		}
	}
	harness.Row(cells...)
	return err
}

// time returns the least CPU time of a proof; 0 if there is none within the limit.
func (b bench) time(program, meter string, command []string) (least time.Duration, err error) {
	path := filepath.Join(b.folder, program+"_"+meter+".pep")
	if err := os.WriteFile(path, []byte(text(program, meter)), 0o666); err != nil {
		return 0, err
	}
	for range b.runs {
		args := append(append([]string{b.pepcheck}, command...), path)
		cost, err := harness.Command{Args: args, Folder: b.folder, Limit: limit}.Time()
		if err != nil || cost.TimedOut {
			return 0, err
		} else if least == 0 || cost.CPU < least {
			least = cost.CPU
		}
	}
	return least, nil
}

// text returns a program with a meter. Its threads have a NAME only if there is one.
func text(program, meter string) string {
	read := func(path string) string {
		data, _ := sources.ReadFile("testdata/" + path + ".pep")
		return string(data)
	}
	name := "w"
	if meter == "none" {
		name = "0"
	}
	return "import async;\nimport os;\n\n" + read("meters/"+meter) + "\n" + strings.ReplaceAll(read("programs/"+program), "NAME", name) +
		"\nmain() { work(); report(); }\n\n[Test]\nworks() { work(); report(); }\n"
}

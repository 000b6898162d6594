package load

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestProjects runs the cases of testdata/projects.txtar. A case starts at a file
// named "= NAME", whose lines are settings and then the outcome, and has the files after it.
func TestProjects(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/projects.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for files := archive.Files; len(files) > 0; {
		end := 1
		for end < len(files) && !strings.HasPrefix(files[end].Name, "= ") {
			end++
		}
		head, tree := files[0], &txtar.Archive{Files: files[1:end]}
		files = files[end:]
		t.Run(head.Name[2:], func(t *testing.T) {
			unpack(t, string(txtar.Format(tree)))
			entry, config := "", Config{Library: library, Defines: map[string]string{}}
			for line := range strings.Lines(string(head.Data)) {
				verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
				name, value, _ := strings.Cut(rest, "=")
				switch verb {
				case "entry":
					entry = rest
				case "define":
					config.Defines[name] = value
				case "env":
					t.Setenv(name, value)
				case "runtime":
					config.Runtime = rest
				case "test":
					config.Test = true
				case "write":
					if err := os.WriteFile(name, []byte(value), 0o600); err != nil {
						t.Fatal(err)
					}
				case "want":
					program, diagnostics := Load(cmp.Or(entry, "main.pep"), config)
					got := outcome(program, diagnostics)
					if program != nil && len(program.Assumptions) > 0 {
						got += " (assumed)"
					}
					if got != rest {
						t.Errorf("\n got %s\nwant %s", got, rest)
					}
				default:
					t.Fatalf("unknown setting %q", line)
				}
			}
		})
	}
}

func TestMajorOf(t *testing.T) {
	for versions, want := range map[string]string{
		"1.4": "1", "^12.2": "12", ">=1.0, <3": "1", "<3, >= 2.1": "2", "0.4.2": "0.4", "0.4.x": "0.4", "*": "", "<2": "",
	} {
		if got := majorOf(versions); got != want {
			t.Errorf("majorOf(%q) = %q, want %q", versions, got, want)
		}
	}
}

// Package layout has only tests, which hold the module's top-level folders to
// docs/architecture.md.
package layout

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pepcheck/sched"
)

const root = "../.."

// layers are the top-level folders. Each may import only those before it.
var layers = []string{"internal", "sched", "reports", "compiler", "linearize", "ebpf", "trace", "explore", "cmd", "bench"}

func TestTopLevelFolders(t *testing.T) {
	found := map[string]bool{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && path != "." && (name[0] == '.' || name == "testdata" || name == "node_modules") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") {
			folder, _, _ := strings.Cut(path, "/")
			found[folder] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(found)), slices.Sorted(slices.Values(layers)); !slices.Equal(got, want) {
		t.Errorf("Go code is in %v, want %v", got, want)
	}
}

// layerOf returns the index in layers of one of our packages, and -1 for any other.
func layerOf(importPath string) int {
	path, ours := strings.CutPrefix(importPath, sched.Module+"/")
	if folder, _, _ := strings.Cut(path, "/"); ours {
		return slices.Index(layers, folder)
	}
	return -1
}

func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/pepcheck", "./bench")
	list.Dir, list.Stderr = root, t.Output()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	reached := map[int]bool{}
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		layer := layerOf(paths[0])
		if layer < 0 {
			continue
		}
		reached[layer] = true
		for _, imported := range paths[1:] {
			if layerOf(imported) > layer {
				t.Errorf("%s imports %s, against the order %v", paths[0], imported, layers)
			}
		}
	}
	if len(reached) != len(layers) {
		t.Errorf("the programs are built from only %d of the %d folders", len(reached), len(layers))
	}
}

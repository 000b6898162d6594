package load

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"pepcheck/compiler/std"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

var library = fstest.MapFS{
	"prelude/core.pep": {},
	"async/module.pep": {Data: []byte(`export * from "mutex";`)},
	"async/mutex.pep":  {},
	"math/module.pep":  {},
}

// unpack writes an archive's files into a new working folder.
func unpack(t *testing.T, archive string) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"PEPPER_RUNTIME", "PEPPER_TOOLCHAIN", "PATH"} {
		t.Setenv(name, "")
	}
	t.Setenv("PEPPER_HOME", "home")
	if err := txtar.Write(txtar.Parse([]byte(archive)), "."); err != nil {
		t.Fatal(err)
	}
}

// outcome lists the diagnostics, then each file after the prelude with its module.
func outcome(program *Program, diagnostics []source.Diagnostic) string {
	var parts []string
	for _, d := range diagnostics {
		parts = append(parts, fmt.Sprintf("%s %s: %s", d.Span.Position(), d.Code, d.Message))
	}
	if program != nil {
		for _, f := range program.Files[len(program.Prelude.Files):] {
			parts = append(parts, f.Syntax.Source.Path+"@"+f.Module.Name)
		}
	}
	return strings.Join(parts, " ")
}

func TestLoad(t *testing.T) {
	const manifest = "[package]\nname = \"app\"\n"
	for _, test := range []struct {
		name, entry, archive, want string
		config                     Config
	}{
		{
			name: "imports come first, the library before all, and cycles end", entry: "src/main.pep",
			archive: "-- src/main.pep --\nimport \"a\"; import async;\n-- src/a.pep --\nimport \"../é/b.pep\";\n-- é/b.pep --\nimport \"../src/a\";",
			want:    "std/async/mutex.pep@async std/async/module.pep@async é/b.pep@b src/a.pep@a src/main.pep@main",
		},
		{
			name: "a module has all its files but other programs", entry: "main.pep",
			archive: "-- main.pep --\nimport \"geo\";\n-- geo/module.pep --\nexport * from \"sub/area\";\n-- geo/sub/area.pep --\n-- geo/pi.pep --\n-- geo/demo.pep --\nmain() {}",
			want:    "geo/sub/area.pep@geo geo/pi.pep@geo geo/module.pep@geo main.pep@main",
		},
		{
			name: "no way into a module", entry: "main.pep",
			archive: "-- main.pep --\nimport \"geo/area\";\n-- geo/module.pep --\n-- geo/area.pep --",
			want:    `main.pep:1:8 import: cannot import "geo/area": it is inside the module at 'geo'; import that module`,
		},
		{
			name: "no way out of a module", entry: "geo/module.pep",
			archive: "-- util.pep --\n-- geo/module.pep --\nimport \"../util\";",
			want:    `geo/module.pep:1:8 import: cannot import "../util": it is outside the module at 'geo'`,
		},
		{
			name: "a bare name is not sought beside the importer", entry: "main.pep",
			archive: "-- main.pep --\nimport geo;\n-- geo/module.pep --",
			want:    "main.pep:1:8 import: cannot find module 'geo'; to import from beside this file, put the name in quotes",
		},
		{
			name: "include folders come before the library", entry: "main.pep", config: Config{Include: []string{"lib"}},
			archive: "-- main.pep --\nimport math; import a.b;\n-- lib/math/module.pep --\n-- lib/a/b/module.pep --",
			want:    "lib/math/module.pep@math lib/a/b/module.pep@b main.pep@main",
		},
		{
			name: "each package has its own manifest", entry: "app",
			archive: "-- app/pep.toml --\n" + manifest + "[build]\nentry = \"src/go.pep\"\ninclude = [\"vendor\"]\n[dependencies]\nshapes = { path = \"../geo\" }\n" +
				"-- app/src/go.pep --\nimport shapes; import local;\n-- app/vendor/local/module.pep --\n" +
				"-- geo/pep.toml --\n" + manifest + "[dependencies]\nn = { github = \"o/num\", version = \"1\" }\n-- geo/module.pep --\nimport n;\n" +
				"-- app/.pep/deps/github.com/o/num/module.pep --",
			want: "app/.pep/deps/github.com/o/num/module.pep@num geo/module.pep@geo app/vendor/local/module.pep@local app/src/go.pep@go",
		},
		{
			name: "a broken manifest", entry: "main.pep",
			archive: "-- pep.toml --\n[package]\nname = app\n-- main.pep --\nimport math;",
			want:    `pep.toml:2:8 manifest: invalid manifest: expected value but found "app" instead`,
		},
		{
			name: "a module of the official library", entry: "main.pep", archive: "-- main.pep --\n\uFEFFimport json;\n[Target(OS(Wasi))] import wasi;",
			want: "main.pep:1:8 unsupported: module 'json' is compiled from the official Pepper library, which was not found",
		},
		{
			name: "a missing import", entry: "main.pep", archive: "-- main.pep --\nimport \"a\";",
			want: `main.pep:1:8 import: cannot find "a": there is no file "a.pep" or "a/module.pep"`,
		},
		{name: "a missing entry", entry: "none.pep", want: ":0:0 import: cannot read 'none.pep': no such file or directory"},
		{
			name: "a file in memory", entry: "mem.pep", archive: "-- a.pep --",
			config: Config{Sources: map[string]string{"mem.pep": `import "a";`}},
			want:   "a.pep@a mem.pep@mem",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			unpack(t, test.archive)
			test.config.Library = library
			if got := outcome(Load(test.entry, test.config)); got != test.want {
				t.Errorf("\n got %s\nwant %s", got, test.want)
			}
		})
	}
}

// Every file that is loaded adds to the start of each command.
func TestAsyncLoadsOnlyWhatItNeedsOfOS(t *testing.T) {
	for text, want := range map[string]bool{"import async;": false, "import async; import os;": true} {
		got := outcome(Load("main.pep", Config{Library: std.Files, Sources: map[string]string{"main.pep": text}}))
		if !strings.Contains(got, "os/time") || strings.Contains(got, "os/machine") != want || strings.Contains(got, "io/") != want {
			t.Errorf("%s loads %s", text, got)
		}
	}
}

func TestHugeFile(t *testing.T) {
	unpack(t, "-- big.pep --")
	if err := os.Truncate("big.pep", 1<<32); err != nil {
		t.Fatal(err)
	}
	if got := outcome(Load("big.pep", Config{Library: library})); !strings.Contains(got, "larger than the limit of 16 MiB") {
		t.Errorf("got %s", got)
	}
}

func loadText(text string, config Config) (*Program, []source.Diagnostic) {
	config.Library, config.Sources = library, map[string]string{"main.pep": text}
	return Load("main.pep", config)
}

func TestConditions(t *testing.T) {
	config := Config{Test: true, Defines: map[string]string{"ON": "1", "LEVEL": "10", "NINE": "9", "MODE": "fast"}}
	for attrs, want := range map[string]string{
		`[BuildOption("ON")] [Test]`:                                  "kept",
		`[BuildOption("ON")] [BuildOption("OFF")]`:                    "dropped",
		`[Target(BuildOption(TEST) and !(OS(wasi) || Arch(wasm32)))]`: "kept",
		`[Target(OS(IOS) or BuildOption(ON) == true)]`:                "kept",
		`[Target(BuildOption(LEVEL) > 9)]`:                            "kept",
		`[Target(BuildOption(LEVEL) == 0xA)]`:                         "kept",
		`[Target(BuildOption(LEVEL) > "9")]`:                          "dropped",
		`[Target(BuildOption(LEVEL) > BuildOption(NINE))]`:            "kept",
		`[Target(BuildOption(MODE) != "fast")]`:                       "dropped",
		`[Target(BuildOption(OFF) != 1)]`:                             "not defined, so the comparison is false",
		`[Target(BuildOption(MODE) < 3)]`:                             `cannot compare "fast" with "3" as numbers`,
		`[Target(BuildOption(ON) || OS(Darwin))]`:                     `unknown platform "Darwin"`,
		`[Target(1)]`: "expected a condition",
		`[Target]`:    "takes one argument",
	} {
		program, diagnostics := loadText(attrs+" f() {}", config)
		got := "dropped"
		if len(diagnostics) > 0 {
			got = diagnostics[0].Message
		} else if len(program.Entry.Syntax.Decls) == 1 {
			got = "kept"
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", attrs, got, want)
		}
	}
}

func TestExcludedCodeIsDropped(t *testing.T) {
	program, diagnostics := loadText(`
		[Test] t() {}
		enum E { [BuildOption("X")] A, B, [BuildOption("X")] m() {} }
		f() { [BuildOption("X")] { g(); } }`, Config{})
	if program == nil {
		t.Fatal(diagnostics)
	}
	decls := program.Entry.Syntax.Decls
	enum, block := decls[0].(*syntax.Enum), decls[1].(*syntax.Func).Body.Block().Stmts[0].(*syntax.Block)
	if len(enum.Cases) != 1 || len(enum.Members) != 0 || len(block.Stmts) != 0 {
		t.Errorf("kept %d cases, %d methods and %d statements", len(enum.Cases), len(enum.Members), len(block.Stmts))
	}
}

func BenchmarkLoad(b *testing.B) {
	config := Config{Library: std.Files, Sources: map[string]string{"main.pep": "import async; main() {}"}}
	for b.Loop() {
		if program, diagnostics := Load("main.pep", config); program == nil {
			b.Fatal(diagnostics)
		}
	}
}

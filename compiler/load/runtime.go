package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"pepcheck/internal/source"
)

// A Runtime is the source of the official library, as a toolchain installed it.
// The modules that pepcheck does not model are compiled from there.
type Runtime struct {
	Folder  string
	Version string // of the toolchain; "" if the folder is in none
}

func (r *Runtime) String() string {
	if r.Version == "" {
		return "the Pepper library in '" + r.Folder + "'"
	}
	return "the library of Pepper " + r.Version
}

// RuntimeOption is the build option in which a schedule keeps the Record of its library.
// That library is preferred if this machine has it.
const RuntimeOption = "pep.runtime"

// Record returns the version of the toolchain, or else the folder.
func (r *Runtime) Record() string { return cmp.Or(r.Version, Identity(r.Folder)) }

// officialModules are the modules that a toolchain is known to have.
var officialModules = strings.Fields(`archive base64 cli compress debug digest http json log regex serialize time toml uuid`)

// An installation is the outcome of the search for the official library.
type installation struct {
	*Runtime        // nil if there is none
	files    fs.FS  // in its folder
	problem  string // why there is none, if that is worth saying
}

// installed searches on first use, so a program that needs no such module depends on no setting.
func (l *loader) installed() *installation {
	if l.installation == nil {
		folder, problem := l.findRuntime()
		if l.installation = (&installation{problem: problem}); folder != "" {
			l.installation.Runtime, l.installation.files = &Runtime{Folder: folder}, os.DirFS(folder)
			if toolchain := filepath.Dir(Identity(folder)); filepath.Base(filepath.Dir(toolchain)) == "toolchains" {
				l.installation.Version = filepath.Base(toolchain)
			}
		}
	}
	return l.installation
}

// findRuntime follows the official compiler: a folder that is named outright, or one
// near the working folder, or one near the compiler that 'pepper build' would run.
func (l *loader) findRuntime() (folder, problem string) {
	recorded := l.options[RuntimeOption]
	if semver.IsValid("v" + recorded) {
		recorded = filepath.Join(pepperHome(), "toolchains", recorded, "runtime")
	}
	if l.config.Runtime == "" && isFolder(recorded) {
		return recorded, ""
	}
	for _, named := range [][2]string{{"--runtime", l.config.Runtime}, {"PEPPER_RUNTIME", os.Getenv("PEPPER_RUNTIME")}} {
		switch by, folder := named[0], named[1]; {
		case folder != "" && isFolder(folder):
			return folder, ""
		case folder != "":
			return "", fmt.Sprintf("%s names '%s', which is not a folder", by, folder)
		}
	}
	if folder = cmp.Or(l.runtimeNear(".", 0), l.runtimeNear(".pep", 0), l.runtimeNear("..", 4)); folder != "" {
		return folder, ""
	}
	if folder, problem = l.toolchainRuntime(); folder != "" || problem != "" {
		return folder, problem
	}
	if compiler, err := exec.LookPath("pep-build"); err == nil {
		folder = l.runtimeNear(filepath.Dir(Identity(compiler)), 5)
	}
	return folder, ""
}

// runtimeNear looks for the library in a folder, and in so many above it.
func (l *loader) runtimeNear(folder string, levels int) string {
	for range levels + 1 {
		if at := (place{path: folder}).join("runtime"); l.isFile(at.join("internals" + extension)) {
			return at.path
		}
		folder = filepath.Join(folder, "..")
	}
	return ""
}

// toolchainRuntime returns the library of the toolchain that the 'pepper' command picks.
func (l *loader) toolchainRuntime() (folder, problem string) {
	home := place{path: pepperHome()}
	entries, _ := os.ReadDir(home.join("toolchains").path) // no folder means no toolchain
	wanted := os.Getenv("PEPPER_TOOLCHAIN")
	if wanted == "" && l.root != nil {
		wanted = l.root.Package.Toolchain
	}
	if wanted == "" {
		text, _ := l.read(home.join("default-toolchain"))
		wanted = strings.TrimSpace(text)
	}
	var versions []string
	for _, entry := range entries {
		if v := entry.Name(); semver.IsValid("v"+v) && (wanted == "latest" || strings.HasPrefix(v+".", wanted+".")) {
			versions = append(versions, v)
		}
	}
	switch {
	case len(versions) > 0:
		newest := slices.MaxFunc(versions, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
		return home.join("toolchains").join(newest).join("runtime").path, ""
	case len(entries) == 0:
		return "", ""
	case wanted == "":
		return "", "no toolchain is the default; choose one with 'pepper install use'"
	}
	return "", fmt.Sprintf("toolchain %s is not installed; install it with 'pepper install add %[1]s'", wanted)
}

func pepperHome() string {
	if home := os.Getenv("PEPPER_HOME"); home != "" {
		return home
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("LOCALAPPDATA"), "pepper")
	}
	home, _ := os.UserHomeDir() // without one, nothing is found
	return filepath.Join(home, ".pepper")
}

// reportMissing explains a module that is neither the user's nor in a library.
func (l *loader) reportMissing(name string, at source.Span) {
	own := source.Note{Message: "if the module is your own, name its parent folder with -I, or add it to '[dependencies]' in " + manifestFile}
	switch found := l.installed(); {
	case found.Runtime != nil:
		l.errorf(codeImport, at, "cannot find module '%s': it is not in %s", name, found.Runtime).Notes = []source.Note{own}
	case slices.Contains(officialModules, name):
		advice := cmp.Or(found.problem, "install a Pepper toolchain, or name its 'runtime' folder with --runtime or PEPPER_RUNTIME")
		l.errorf(codeUnsupported, at, "module '%s' is compiled from the official Pepper library, which was not found", name).Notes = []source.Note{{Message: advice}}
	default:
		l.errorf(codeImport, at, "cannot find module '%s'", name).Notes = []source.Note{own}
	}
}

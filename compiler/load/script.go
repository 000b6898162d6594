package load

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"pepcheck/internal/source"
)

// generatedModule is the name by which a package imports what its build script wrote.
const generatedModule = "generated"

// A scriptOutput is what a package's build script left at the last official build.
// We never run a script, since checking has no side effects.
type scriptOutput struct {
	folder  place // of the generated modules
	options map[string]string
}

func (p *project) script() place { return p.folder.join(cmp.Or(p.Build.Script, "build"+extension)) }

// scriptOption looks for a build option among those that build scripts define,
// whose names start with their package's.
func (l *loader) scriptOption(name string, at source.Span) (value string, defined bool) {
	for _, p := range l.reached {
		short, ours := strings.CutPrefix(name, p.Package.Name+"_")
		if _, isFeature := p.Features[short]; ours && !isFeature && l.hasScript(p) {
			if value, defined = l.outputOf(p, at).options[short]; defined {
				break
			}
		}
	}
	return value, defined
}

func (l *loader) hasScript(p *project) bool {
	return p != nil && l.isFile(p.script()) && (p != l.root || !l.buildsScript)
}

// outputOf returns the output of p's script, which the code at the span depends on.
func (l *loader) outputOf(p *project, at source.Span) *scriptOutput {
	if p.output != nil {
		return p.output
	}
	p.output = &scriptOutput{options: map[string]string{}}
	work, problem := l.workFolder(p)
	if problem != "" {
		d := l.errorf(codeManifest, at, "this depends on the build script '%s', %s", p.script(), problem)
		d.Notes = []source.Note{{Message: "pepcheck runs no build script; delete the project's '.pep/build' and run 'pepper build'"}}
		return p.output
	}
	printed, _ := l.read(work.join("stamp"))
	for line := range strings.Lines(printed) {
		if option, ok := strings.CutPrefix(strings.TrimSpace(line), "pep:build-option="); ok {
			name, value, valued := strings.Cut(option, "=")
			if p.output.options[name] = value; !valued {
				p.output.options[name] = "1"
			}
		}
	}
	p.output.folder = work.join("out")
	l.generated[p.output.folder.identity()] = p
	l.assume(fmt.Sprintf("the build script of '%s' gives what it gave at the last 'pepper build'", p.Package.Name))
	return p.output
}

// workFolder finds the folder that p's script last ran in, or says what is wrong with it.
func (l *loader) workFolder(p *project) (work place, problem string) {
	build := l.root.folder.join(".pep/build")
	entries, _ := os.ReadDir(build.path) // without the folder, the script has not run
	named := regexp.MustCompile(`^` + regexp.QuoteMeta(p.Package.Name) + `-[0-9a-f]{8}$`)
	for _, entry := range entries {
		switch {
		case !named.MatchString(entry.Name()):
		case work.path != "":
			return work, "which has more than one output in '" + build.path + "'"
		default:
			work = build.join(entry.Name())
		}
	}
	stamp, err := os.Stat(work.join("stamp").path)
	if work.path == "" || err != nil {
		return work, "which has not been run"
	}
	if script, err := os.Stat(p.script().path); err == nil && script.ModTime().After(stamp.ModTime()) {
		return work, "which has changed since it was run"
	}
	return work, ""
}

package load

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

const (
	extension  = ".pep"
	moduleFile = "module" + extension
)

type loader struct {
	config      Config
	program     *Program
	files       map[place]*file   // by identity
	modules     map[place]*Module // by the identity of the folder
	entryPath   string
	options     map[string]string // the build options: those given, and those of features
	diagnostics []source.Diagnostic

	root         *project // the entry file's
	buildsScript bool     // the entry file is the root's build script
	reached      []*project
	lock         *lock
	installation *installation

	// By the identity of a folder:
	projects    map[place]*project
	generated   map[place]*project // whose build script wrote it
	fetchedFrom map[place]string   // the repository that it is a checkout of
}

// A file is a File with what only loading needs.
type file struct {
	*File
	at      place
	visited bool
}

// Load reads the program that starts at entry, which is a file or the folder
// of a project. The program is nil if any diagnostic is an error.
func Load(entry string, config Config) (*Program, []source.Diagnostic) {
	l := &loader{
		config:      config,
		program:     &Program{Test: config.Test, Prelude: &Module{Name: "prelude", Library: true}},
		files:       map[place]*file{},
		modules:     map[place]*Module{},
		options:     map[string]string{},
		projects:    map[place]*project{},
		generated:   map[place]*project{},
		fetchedFrom: map[place]string{},
	}
	l.program.loader = l
	maps.Copy(l.options, config.Defines)
	l.entryPath = l.entryFile(entry)
	if l.root = l.projectOf(place{path: l.entryPath}); l.root != nil {
		l.buildsScript = l.root.script().identity().path == Identity(l.entryPath)
	}
	l.turnOnFeatures()

	prelude := place{path: "prelude", library: true}
	l.modules[prelude] = l.program.Prelude
	for _, at := range l.sourcesIn(prelude) {
		l.visit(l.parse(at, source.Span{}))
	}

	if f := l.parse(place{path: l.entryPath}, source.Span{}); f != nil {
		l.program.Entry = f.File
		l.addAppendix(f.Syntax)
		if l.visit(f); config.Test {
			l.addSiblingTests(f)
			l.addFixtures()
		}
	}
	if i := slices.IndexFunc(l.diagnostics, func(d source.Diagnostic) bool { return d.Code == codeManifest }); i >= 0 {
		return nil, l.diagnostics[i : i+1] // what it should have located is missing, so other errors may be false
	}
	if source.HasErrors(l.diagnostics) {
		return nil, l.diagnostics
	}
	slices.SortStableFunc(l.program.Files, func(a, b *File) int { return l.rank(a) - l.rank(b) })
	return l.program, l.diagnostics
}

func (l *loader) addAppendix(entry *syntax.File) {
	if l.config.Appendix != nil {
		tree, diagnostics := syntax.Parse(l.config.Appendix)
		l.diagnostics = append(l.diagnostics, diagnostics...)
		entry.Imports, entry.Decls = append(entry.Imports, tree.Imports...), append(entry.Decls, tree.Decls...)
	}
}

func (l *loader) rank(f *File) int {
	switch {
	case f.Module == l.program.Prelude:
		return 0
	case f.Module.Library:
		return 1
	}
	return 2
}

// entryFile returns the file that a project's folder starts from, or path itself.
func (l *loader) entryFile(path string) string {
	if !isFolder(path) {
		return path
	}
	if p := l.projectAt(place{path: path}); p != nil && p.Build.Entry != "" {
		return p.folder.join(p.Build.Entry).path
	}
	return filepath.Join(path, "main"+extension)
}

// parse returns the file at a place, or nil after reporting at the span why it
// cannot be read. The file has yet to join a module.
func (l *loader) parse(at place, wanted source.Span) *file {
	id := at.identity()
	if f, ok := l.files[id]; ok {
		return f
	}
	l.files[id] = nil
	text, err := l.read(at)
	if err != nil {
		l.errorf(codeImport, wanted, "cannot read '%s': %v", at, err)
		return nil
	}
	tree, diagnostics := syntax.Parse(&source.File{Path: at.String(), Text: text, Library: at.library, Installed: at.installed})
	l.diagnostics = append(l.diagnostics, diagnostics...)
	f := &file{File: &File{Syntax: tree}, at: at}
	f.HasTests = slices.ContainsFunc(tree.Decls, func(d syntax.Decl) bool { return d.Head().Attrs.Has("Test") })
	l.dropExcluded(tree)
	l.files[id] = f
	return f
}

// visit adds a file to the program after everything that it imports.
func (l *loader) visit(f *file) {
	if f == nil || f.visited {
		return
	}
	f.visited = true
	folder, first := l.joinModule(f)
	for _, i := range f.Syntax.Imports {
		if at, ok := l.resolve(f, i); ok {
			if target := l.parse(at, sourceSpan(i)); target != nil {
				f.Imports = append(f.Imports, Import{i, target.File})
				l.visit(target)
			}
		}
	}
	if first {
		l.completeModule(f.Module, folder)
	}
	if f.Syntax.HasExtern {
		l.visit(l.parse(place{path: "_libc", library: true}.join(moduleFile), source.Span{}))
	}
	l.program.Files = append(l.program.Files, f.File)
}

// joinModule puts f in its module, and reports whether that is a folder to
// load the rest of: one met for the first time, or in our library, by its module.pep.
func (l *loader) joinModule(f *file) (folder place, first bool) {
	folder, inModule := l.moduleFolder(f.at)
	if !inModule {
		name := strings.TrimSuffix(filepath.Base(f.at.path), extension)
		f.Module = &Module{Name: name, Root: f.File, Files: []*File{f.File}}
		return folder, false
	}
	id := folder.identity()
	if first = l.modules[id] == nil; first {
		l.modules[id] = &Module{Name: filepath.Base(id.path), Library: folder.library}
	}
	if folder.library && !folder.installed {
		first = f.at == folder.join(moduleFile)
	}
	f.Module = l.modules[id]
	f.Module.Files = append(f.Module.Files, f.File)
	return folder, first
}

// completeModule loads the files of a module's folder that no import has
// named, since their names are visible to the rest. Files that declare a main
// of their own are other programs, and are left out.
func (l *loader) completeModule(m *Module, folder place) {
	if root := l.parse(folder.join(moduleFile), source.Span{}); root != nil {
		m.Root = root.File
		l.visit(root)
	}
	for _, at := range l.sourcesIn(folder) {
		if f := l.parse(at, source.Span{}); f != nil && !f.DeclaresMain() && (!at.installed || !source.IsTestPath(at.path)) {
			l.visit(f)
		}
	}
}

// DeclaresMain reports whether the file has a function named main.
func (f *File) DeclaresMain() bool {
	return slices.ContainsFunc(f.Syntax.Decls, func(d syntax.Decl) bool {
		_, isFunc := d.(*syntax.Func)
		return isFunc && d.Head().Name.Text == "main"
	})
}

// assume records something that the program was loaded with, and a real build may not be.
func (l *loader) assume(what string) {
	if !slices.Contains(l.program.Assumptions, what) {
		l.program.Assumptions = append(l.program.Assumptions, what)
	}
}

// The codes of this package's diagnostics.
const (
	codeImport      = "import"
	codeManifest    = "manifest"
	codeCondition   = "build-condition"
	codeUnsupported = "unsupported"
)

// errorf reports an error and returns it, valid until the next report, for notes to be added.
func (l *loader) errorf(code string, at source.Span, format string, args ...any) *source.Diagnostic {
	l.diagnostics = append(l.diagnostics, source.Diagnostic{
		Severity: source.Error, Code: code, Span: at, Message: fmt.Sprintf(format, args...),
	})
	return &l.diagnostics[len(l.diagnostics)-1]
}

package load

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A project is a folder with a manifest: a package, the root of a workspace, or
// both. A nil project has no dependencies and no include folders.
type project struct {
	*manifest
	folder    place
	workspace *project // the root of the one that it is in, or else itself

	needs    map[string]*need // nil until the build reaches the project
	features map[string]bool  // those that are on
	output   *scriptOutput    // nil until it is asked for
}

// A need is one project's dependency on a package, in this build.
type need struct {
	dependency
	absent string // why this build cannot import it, or ""
	on     bool
	folder place // once it is on
}

func (p *project) includes() (folders []place) {
	if p != nil {
		for _, folder := range p.Build.Include {
			folders = append(folders, p.folder.join(folder))
		}
	}
	return folders
}

// projectOf returns the project that a file on disk is in, or nil.
func (l *loader) projectOf(file place) *project {
	var found *project
	nearest(file.parent(), func(folder place) bool {
		if len(l.generated) > 0 {
			if found = l.generated[folder.identity()]; found != nil {
				return true
			}
		}
		found = l.projectAt(folder)
		return found != nil
	})
	return found
}

// projectAt returns the project whose manifest is in the folder, or nil.
func (l *loader) projectAt(folder place) *project {
	at := folder.join(manifestFile)
	if !l.isFile(at) {
		return nil
	}
	id := folder.identity()
	if p, ok := l.projects[id]; ok {
		return p
	}
	l.projects[id] = nil
	if m := l.readManifest(at); m != nil {
		p := &project{manifest: m, folder: folder, features: map[string]bool{}}
		l.projects[id], p.workspace = p, p
		l.joinWorkspace(p)
	}
	return l.projects[id]
}

// joinWorkspace puts p in the nearest workspace above it, if that lists it.
func (l *loader) joinWorkspace(p *project) {
	if p.Workspace != nil {
		return
	}
	// A manifest above that is no workspace has no say, so its faults are not reported.
	before := len(l.diagnostics)
	folder, found := nearest(p.folder.parent(), func(folder place) bool {
		var above struct{ Workspace *struct{} }
		if at := folder.join(manifestFile); l.isFile(at) {
			l.decode(at, "manifest", &above)
		}
		return above.Workspace != nil
	})
	if l.diagnostics = l.diagnostics[:before]; !found {
		return
	}
	id := p.folder.identity()
	if root := l.projectAt(folder); slices.ContainsFunc(root.members(), func(member place) bool { return member.identity() == id }) {
		p.workspace = root
	}
}

// members returns the folders that a workspace lists.
func (p *project) members() (folders []place) {
	if p == nil || p.Workspace == nil {
		return nil
	}
	for _, pattern := range p.Workspace.Members {
		matches, _ := doublestar.Glob(os.DirFS(p.folder.path), path.Clean(pattern)) // a malformed pattern lists nothing
		for _, match := range matches {
			folders = append(folders, p.folder.join(match))
		}
	}
	return folders
}

// listNeeds fills in p.needs. Tables that this build does not see are entered too,
// so that an import can be told why it fails.
func (l *loader) listNeeds(p *project) {
	p.needs = map[string]*need{}
	add := func(table map[string]dependency, absent string) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			l.checkSource(p.manifest, name, table[name])
			if known := p.needs[name]; known == nil || known.absent != "" && absent == "" {
				p.needs[name] = &need{dependency: table[name], absent: absent}
			}
		}
	}
	var code, build, dev string
	if p == l.root && l.buildsScript {
		code = "is not among the '[build-dependencies]', which are all that a build script imports"
	} else {
		build = "is a build-dependency, which only the package's build script imports"
	}
	if p != l.root || !l.config.Test && !l.isExample() {
		dev = "is a dev-dependency, which only the project's tests and the files in examples/ import"
	}
	add(p.Dependencies, code)
	add(p.DevDependencies, cmp.Or(code, dev))
	add(p.BuildDependencies, build)
	for _, condition := range slices.Sorted(maps.Keys(p.Target)) {
		var elsewhere string
		if !l.targetHolds(p, condition) {
			elsewhere = "is a dependency only where '" + condition + "' holds; put '[Target(" + condition + ")]' on the import"
		} else {
			l.program.Libraries = append(l.program.Libraries, p.Target[condition].Native.Link...)
		}
		add(p.Target[condition].Dependencies, cmp.Or(code, elsewhere))
		add(p.Target[condition].BuildDependencies, cmp.Or(build, elsewhere))
	}
}

func (l *loader) isExample() bool {
	return strings.HasPrefix(Identity(l.entryPath), l.root.folder.join("examples").identity().path+string(filepath.Separator))
}

// targetHolds evaluates the key of a [target] table, which is what [Target] takes.
func (l *loader) targetHolds(p *project, condition string) bool {
	before := len(l.diagnostics)
	tree, problems := syntax.Parse(&source.File{Text: "[Target(" + condition + ")] f() {}"})
	holds := len(problems) == 0 && len(tree.Decls) == 1 && !l.excluded(tree.Decls[0].Head().Attrs)
	problems, l.diagnostics = append(problems, l.diagnostics[before:]...), l.diagnostics[:before]
	if source.HasErrors(problems) {
		l.errorf(codeManifest, p.span(condition), "invalid manifest: in the condition '%s': %s", condition, problems[0].Message)
	}
	return holds
}

// locate returns the folder of a package that p depends on.
func (l *loader) locate(p *project, name string, d dependency) place {
	base := p.folder
	if d.Workspace {
		inherited := false
		if table := p.workspace.Workspace; table != nil {
			d, inherited = table.Dependencies[name]
		}
		if base = p.workspace.folder; !inherited {
			l.errorf(codeManifest, p.span("dependencies", name),
				"invalid manifest: '%s' has 'workspace = true', but no workspace lists this package and has it in '[workspace.dependencies]'", name)
		}
	}
	top, from := l.root.workspace, d.source()
	if from == "" {
		if from, d.Package = l.publishedSibling(p, base.join(d.Path), d); from == "" {
			return base.join(d.Path)
		}
	}
	if replacement := top.Overrides[from]; replacement.Path != "" {
		return top.folder.join(replacement.Path)
	}
	checkout := l.checkout(from, d)
	if d.Package == "" {
		return checkout
	}
	for _, folder := range l.projectAt(checkout).members() {
		if member := l.projectAt(folder); member != nil && member.Package.Name == d.Package {
			return folder
		}
	}
	return checkout.join(d.Package)
}

// publishedSibling returns the source that a path with a version stands for in a
// fetched workspace, whose members are each fetched at a release of their own.
func (l *loader) publishedSibling(p *project, folder place, d dependency) (from, member string) {
	repository := l.fetchedFrom[p.workspace.folder.identity()]
	if repository == "" || d.Version == "" {
		return "", ""
	}
	switch sibling := l.projectAt(folder); {
	case sibling == nil || sibling.workspace != p.workspace:
		return "", ""
	case sibling == p.workspace:
		return repository, ""
	default:
		return repository + "#" + sibling.Package.Name, sibling.Package.Name
	}
}

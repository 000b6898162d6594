package load

import (
	"path"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

func sourceSpan(i *syntax.Import) source.Span {
	if i.File != nil {
		return i.File.At
	}
	return i.Module.Span()
}

// resolve finds the file that an import means, or reports why there is none.
func (l *loader) resolve(from *file, i *syntax.Import) (place, bool) {
	if i.File != nil {
		return l.resolveFile(from, i.File)
	}
	return l.resolveModule(from, i.Module)
}

// moduleFolder returns the folder of the module that a file is in: the nearest
// with a module.pep, within the file's project.
func (l *loader) moduleFolder(file place) (place, bool) {
	if file.library {
		top, _, _ := strings.Cut(file.path, "/")
		return place{top, true}, true
	}
	inModule := false
	folder, _ := nearest(file.parent(), func(folder place) bool {
		inModule = l.isFile(folder.join(moduleFile))
		return inModule || l.isFile(folder.join(manifestFile))
	})
	return folder, inModule
}

// resolveFile resolves a quoted import, which is relative to the importer.
func (l *loader) resolveFile(from *file, name *syntax.StringLit) (place, bool) {
	base := from.at.parent().join(name.Value)
	candidates := []place{{base.path + extension, base.library}, base.join(moduleFile)}
	if strings.HasSuffix(name.Value, extension) {
		candidates[0] = base
	}
	found := slices.IndexFunc(candidates, l.isFile)
	if found < 0 {
		d := l.errorf(codeImport, name.At, "cannot find %q: there is no file %q or %q", name.Value, candidates[0], candidates[1])
		if l.isFile(place{name.Value, true}.join(moduleFile)) {
			d.Fix = name.Value
			d.Notes = []source.Note{{Message: "a module of the standard library is imported without quotes"}}
		}
		return place{}, false
	}
	target := candidates[found]
	return target, target.library || l.checkBoundary(from, target, name)
}

// checkBoundary holds a quoted import to the files of the importer's module and
// the modules nested in it, and to the root file of any module.
func (l *loader) checkBoundary(from *file, target place, name *syntax.StringLit) bool {
	// A module, as seen from outside, is one file in the folder above it.
	seen := target
	if folder := target.parent(); folder.join(moduleFile) == target {
		seen = folder
	}
	ours, inOurs := l.moduleFolder(from.at)
	if seen != target && inOurs && seen.identity() == ours.identity() {
		return true
	}
	theirs, inTheirs := l.moduleFolder(seen)
	switch {
	case inOurs == inTheirs && (!inOurs || ours.identity() == theirs.identity()):
		return true
	case inTheirs:
		l.errorf(codeImport, name.At, "cannot import %q: it is inside the module at '%s'; import that module", name.Value, theirs)
	default:
		l.errorf(codeImport, name.At, "cannot import %q: it is outside the module at '%s'", name.Value, ours)
	}
	return false
}

// resolveModule resolves an unquoted import, which is never sought beside the importer.
func (l *loader) resolveModule(from *file, name syntax.Path) (place, bool) {
	parts := make([]string, len(name))
	for i, part := range name {
		parts[i] = part.Text
	}
	var roots []place
	if !from.at.library {
		project := l.projectOf(from.at)
		if dependency, ok := project.dependency(parts[0], l.config.Test); ok {
			return l.resolveDependency(project, dependency, name, path.Join(parts[1:]...))
		}
		for _, folder := range l.config.Include {
			roots = append(roots, place{path: folder})
		}
		roots = append(roots, project.includes()...)
	}
	folder := path.Join(parts...)
	for _, root := range append(roots, place{".", true}) {
		if at := root.join(folder).join(moduleFile); l.isFile(at) {
			return at, true
		}
	}

	if beside := from.at.parent(); l.isFile(beside.join(folder+extension)) || l.isFile(beside.join(folder).join(moduleFile)) {
		d := l.errorf(codeImport, name.Span(), "cannot find module '%s'; to import from beside this file, put the name in quotes", name)
		d.Fix = `"` + folder + `"`
	} else {
		d := l.errorf(codeUnsupported, name.Span(), "module '%s' is not supported: it is not in pepcheck's standard library", name)
		d.Notes = []source.Note{{Message: "if the module is your own, name its parent folder with -I, or add it to '[dependencies]' in " + manifestFile}}
	}
	return place{}, false
}

func (l *loader) resolveDependency(p *project, d dependency, name syntax.Path, subfolder string) (place, bool) {
	folder := p.resolve(d.Path)
	if d.Path == "" {
		// Fetched packages all live under the project that is being built.
		if root := l.projectOf(place{path: l.entryPath}); root != nil {
			p = root
		}
		folder = p.resolve(d.fetchedPath())
	}
	at := place{path: folder}.join(subfolder).join(moduleFile)
	if l.isFile(at) {
		return at, true
	}
	problem := l.errorf(codeImport, name.Span(), "cannot find module '%s': there is no file %q", name, at)
	if d.Path == "" {
		problem.Notes = []source.Note{{Message: "pepcheck downloads nothing; run 'pepper build' to fetch the project's dependencies"}}
	}
	return place{}, false
}

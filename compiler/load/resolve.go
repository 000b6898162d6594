package load

import (
	"cmp"
	"path"
	"path/filepath"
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
		file.path, _, _ = strings.Cut(file.path, "/")
		return file, true
	}
	if l.buildsScript && file.parent().identity() == l.root.folder.identity() {
		return place{}, false // a script stands apart from the code that it builds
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
	candidates := []place{base, base.join(moduleFile)}
	if !strings.HasSuffix(name.Value, extension) {
		candidates[0].path += extension
	}
	found := slices.IndexFunc(candidates, l.isFile)
	if found < 0 {
		d := l.errorf(codeImport, name.At, "cannot find %q: there is no file %q or %q", name.Value, candidates[0], candidates[1])
		if l.isFile(place{path: name.Value, library: true}.join(moduleFile)) {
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
		p := l.projectOf(from.at)
		if at, claimed := l.resolveInProject(p, name, path.Join(parts[1:]...)); claimed {
			return at, at.path != ""
		}
		for _, folder := range l.config.Include {
			roots = append(roots, place{path: folder})
		}
		roots = append(roots, p.includes()...)
		if p != l.root {
			roots = append(roots, l.root.includes()...)
		}
	}
	folder := path.Join(parts...)
	for _, root := range append(roots, place{library: true}) {
		if at := root.join(folder).join(moduleFile); l.isFile(at) {
			return at, true
		}
	}
	if at := (place{folder, true, true}).join(moduleFile); l.installed().Runtime != nil && l.isFile(at) {
		l.program.Runtime = l.installation.Runtime
		if own, inModule := l.moduleFolder(place{path: l.entryPath}); inModule && own.identity().path == Identity(filepath.Join(l.installation.Folder, folder)) {
			return own.join(moduleFile), true // one of the library's tests imports the module that it is in
		}
		return at, true
	}

	if beside := from.at.parent(); l.isFile(beside.join(folder+extension)) || l.isFile(beside.join(folder).join(moduleFile)) {
		d := l.errorf(codeImport, name.Span(), "cannot find module '%s'; to import from beside this file, put the name in quotes", name)
		d.Fix = `"` + folder + `"`
	} else {
		l.reportMissing(name.String(), name.Span())
	}
	return place{}, false
}

// resolveInProject resolves a name that p gives a meaning: a dependency, or its
// generated module. The place is empty after an error.
func (l *loader) resolveInProject(p *project, name syntax.Path, subfolder string) (at place, claimed bool) {
	if p == nil {
		return place{}, false
	}
	l.root = cmp.Or(l.root, p) // a package that a lone file found through -I keeps its own dependencies
	l.reach(p)
	var advice []source.Note
	switch n := p.needs[name[0].Text]; {
	case n == nil && name[0].Text == generatedModule && l.hasScript(p):
		at = l.outputOf(p, name.Span()).folder
	case n == nil:
		return place{}, false
	case !n.on:
		why := cmp.Or(n.absent, "is an optional dependency, which no feature of this build turns on")
		l.errorf(codeImport, name.Span(), "'%s' %s", name[0].Text, why)
		return place{}, true
	default:
		if at = n.folder; n.source() != "" {
			advice = l.fetchAdvice()
		}
	}
	if at = at.join(subfolder).join(moduleFile); !l.isFile(at) {
		l.errorf(codeImport, name.Span(), "cannot find module '%s': there is no file %q", name, at).Notes = advice
		return place{}, true
	}
	return at, true
}

package load

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/BurntSushi/toml"

	"pepcheck/internal/source"
)

const manifestFile = "pep.toml"

// A project is a pep.toml, reduced to the keys that locate source files. A nil
// project has no dependencies and no include folders.
type project struct {
	Package struct{ Name string }
	Build   struct {
		Entry   string
		Include []string
	}
	Dependencies    map[string]dependency
	DevDependencies map[string]dependency `toml:"dev-dependencies"`
	Target          map[string]struct{ Dependencies map[string]dependency }

	folder place
}

// A dependency has a path, or a repository on one of the hosts.
type dependency struct {
	Path                     string
	GitHub, GitLab, Codeberg string
}

// fetchedPath returns where Pepper's package manager puts the repository.
func (d dependency) fetchedPath() string {
	host, repository := "github.com", d.GitHub
	if d.GitLab != "" {
		host, repository = "gitlab.com", d.GitLab
	} else if d.Codeberg != "" {
		host, repository = "codeberg.org", d.Codeberg
	}
	return path.Join(".pep/deps", host, repository)
}

func (p *project) resolve(relative string) string { return p.folder.join(relative).path }

func (p *project) includes() (folders []place) {
	if p != nil {
		for _, folder := range p.Build.Include {
			folders = append(folders, p.folder.join(folder))
		}
	}
	return folders
}

// dependency looks a package up. One that is listed for some targets is found
// on all: the [Target] attribute of its import has decided already.
func (p *project) dependency(name string, test bool) (dependency, bool) {
	if p == nil {
		return dependency{}, false
	}
	tables := []map[string]dependency{p.Dependencies}
	if test {
		tables = append(tables, p.DevDependencies)
	}
	for _, condition := range slices.Sorted(maps.Keys(p.Target)) {
		tables = append(tables, p.Target[condition].Dependencies)
	}
	for _, table := range tables {
		if d, ok := table[name]; ok {
			return d, true
		}
	}
	return dependency{}, false
}

// projectOf returns the project that a file on disk is in, or nil.
func (l *loader) projectOf(file place) *project {
	folder, ok := nearest(file.parent(), func(folder place) bool { return l.isFile(folder.join(manifestFile)) })
	if !ok {
		return nil
	}
	return l.projectAt(folder.path)
}

// projectAt returns the project whose manifest is in the folder, or nil.
func (l *loader) projectAt(folder string) *project {
	at := place{path: folder}.join(manifestFile)
	if !l.isFile(at) {
		return nil
	}
	id := at.identity().path
	if _, ok := l.projects[id]; !ok {
		l.projects[id] = l.readManifest(at)
	}
	return l.projects[id]
}

func (l *loader) readManifest(at place) *project {
	text, err := l.read(at)
	if err != nil {
		l.errorf(codeManifest, source.Span{}, "cannot read '%s': %v", at, err)
		return nil
	}
	span := source.Span{File: &source.File{Path: at.path, Text: text}}
	p := &project{folder: at.parent()}
	_, err = toml.Decode(text, p)
	if parseError, ok := errors.AsType[toml.ParseError](err); ok {
		span.Start = int32(min(max(parseError.Position.Start, 0), len(text)))
		span.End = span.Start
		err = errors.New(parseError.Message)
	}
	if err != nil {
		l.errorf(codeManifest, span, "invalid manifest: %v", err)
		return nil
	}
	if p.Package.Name == "" {
		l.errorf(codeManifest, span, "invalid manifest: '[package]' needs a 'name'")
	}
	return p
}

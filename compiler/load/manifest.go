package load

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pepcheck/internal/source"
)

const manifestFile = "pep.toml"

// A manifest is a pep.toml. It has a field for every key that can change the
// program, and a file with any other key is refused: ignoring one could have us
// check other code than is shipped.
type manifest struct {
	Package struct{ Name, Toolchain string }
	Build   struct {
		Entry, Output, Script string
		Include, Link         []string
	}
	dependencyTables
	DevDependencies map[string]dependency `toml:"dev-dependencies"`
	Target          map[string]dependencyTables
	Features        map[string][]string
	Overrides       map[string]dependency
	Workspace       *struct {
		Members      []string
		Dependencies map[string]dependency
	}
	Fetch struct {
		Hosts  []string
		Vendor string
	}

	file *source.File
}

// descriptive lists the tables whose other keys are only about a package.
var descriptive = []string{"package", "retract", "audit"}

// dependencyTables are the tables that can be given for all targets or for some.
type dependencyTables struct {
	Dependencies      map[string]dependency
	BuildDependencies map[string]dependency `toml:"build-dependencies"`
	Native            struct {
		Sources, Include, Defines, Flags, Link []string
		PkgConfig                              []string `toml:"pkg-config"`
	}
}

// A dependency has a path, or a repository on one of the hosts, or inherits either.
type dependency struct {
	Path                         string
	GitHub, GitLab, Codeberg     string
	Package                      string // a member of the repository's workspace
	Version, Branch, Tag, Commit string
	Optional, Workspace          bool
	Features                     []string
	DefaultFeatures              *bool `toml:"default-features"`
}

var domains = map[string]string{"github": "github.com", "gitlab": "gitlab.com", "codeberg": "codeberg.org"}

// source names the repository as pep.lock and [overrides] do. It is "" for a path.
func (d dependency) source() string {
	var name string
	switch {
	case d.GitHub != "":
		name = "github:" + d.GitHub
	case d.GitLab != "":
		name = "gitlab:" + d.GitLab
	case d.Codeberg != "":
		name = "codeberg:" + d.Codeberg
	}
	if name != "" && d.Package != "" {
		name += "#" + d.Package
	}
	return name
}

func (d dependency) sourceCount() (n int) {
	for _, given := range []bool{d.Path != "", d.GitHub != "", d.GitLab != "", d.Codeberg != "", d.Workspace} {
		if given {
			n++
		}
	}
	return n
}

// span guesses where a path of keys is written: each is the next mention after the one before.
func (m *manifest) span(keys ...string) source.Span {
	span := source.Span{File: m.file}
	for _, key := range keys {
		if i := strings.Index(m.file.Text[span.End:], key); i >= 0 {
			span.Start = span.End + int32(i)
			span.End = span.Start + int32(len(key))
		}
	}
	return span
}

// decode reads a TOML file into value. The file is nil after an error.
func (l *loader) decode(at place, what string, value any) (*source.File, []toml.Key) {
	text, err := l.read(at)
	if err != nil {
		l.errorf(codeManifest, source.Span{}, "cannot read '%s': %v", at, err)
		return nil, nil
	}
	span := source.Span{File: &source.File{Path: at.path, Text: text}}
	meta, err := toml.Decode(text, value)
	if parseError, ok := errors.AsType[toml.ParseError](err); ok {
		span.Start = int32(min(max(parseError.Position.Start, 0), len(text)))
		span.End = span.Start
		err = errors.New(parseError.Message)
	}
	if err != nil {
		l.errorf(codeManifest, span, "invalid %s: %v", what, err)
		return nil, nil
	}
	return span.File, meta.Undecoded()
}

// readManifest returns nil if the file is not TOML of the right shape.
func (l *loader) readManifest(at place) *manifest {
	m := &manifest{}
	var unknown []toml.Key
	if m.file, unknown = l.decode(at, "manifest", m); m.file == nil {
		return nil
	}
	for _, key := range unknown {
		if !slices.Contains(descriptive, key[0]) {
			l.errorf(codeManifest, m.span(key...), "invalid manifest: unknown key '%s', which may change the program", key)
		}
	}
	if m.Package.Name == "" && m.Workspace == nil {
		l.errorf(codeManifest, m.span(), "invalid manifest: '[package]' needs a 'name'")
	}
	for _, key := range slices.Sorted(maps.Keys(m.Overrides)) {
		if host, repository, _ := strings.Cut(key, ":"); domains[host] == "" || !strings.Contains(repository, "/") {
			l.errorf(codeManifest, m.span("overrides", key), "invalid manifest: an override's key is a source such as 'github:owner/name', not '%s'", key)
		}
		l.checkSource(m, key, m.Overrides[key])
	}
	return m
}

func (l *loader) checkSource(m *manifest, name string, d dependency) {
	if d.sourceCount() != 1 {
		l.errorf(codeManifest, m.span("]", name), "invalid manifest: '%s' needs one of 'path', 'github', 'gitlab', 'codeberg' and 'workspace'", name)
	}
}

package load

import (
	"maps"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

// The choice of features travels among the build options, under names that no
// program can spell, so whatever records the options records it too.
const (
	FeaturesOption          = "pep.features"            // those of the project to turn on, with commas between
	NoDefaultFeaturesOption = "pep.no-default-features" // if defined, the project's 'default' is left off
)

// CheckerOption is the build option that is defined while a program is explored.
const CheckerOption = "PEPCHECK"

// turnOnFeatures settles which packages are in the build and which of their
// features are on. Features add up across the graph, and each defines a build
// option, so this comes before any source is read.
func (l *loader) turnOnFeatures() {
	wanted := strings.FieldsFunc(l.options[FeaturesOption], func(r rune) bool { return r == ',' || r == ' ' })
	if l.root == nil {
		if len(wanted) > 0 {
			l.errorf(codeManifest, source.Span{}, "--features needs a project, and '%s' is in none", l.entryPath)
		}
		return
	}
	l.reach(l.root)
	if _, off := l.options[NoDefaultFeaturesOption]; !off && !l.buildsScript {
		l.enableDefault(l.root)
	}
	for _, name := range wanted {
		l.enable(l.root, name, source.Span{})
	}
}

// reach puts a package in the build, with the dependencies that are not optional.
func (l *loader) reach(p *project) {
	if p.needs != nil {
		return
	}
	l.listNeeds(p)
	l.reached = append(l.reached, p)
	l.program.Libraries = slices.Concat(l.program.Libraries, p.Build.Link, p.Native.Link)
	for _, name := range slices.Sorted(maps.Keys(p.needs)) {
		if !p.needs[name].Optional {
			l.turnOn(p, name)
		}
	}
}

// turnOn puts a dependency in the build. The result is nil if it has no manifest on disk.
func (l *loader) turnOn(p *project, name string) *project {
	n := p.needs[name]
	if n.absent != "" {
		return nil
	}
	if n.on {
		return l.projectAt(n.folder)
	}
	n.on, n.folder = true, l.locate(p, name, n.dependency)
	target := l.projectAt(n.folder)
	if target != nil {
		l.reach(target)
		if n.DefaultFeatures == nil || *n.DefaultFeatures {
			l.enableDefault(target)
		}
		for _, feature := range n.Features {
			l.enable(target, feature, p.span("dependencies", name, feature))
		}
	}
	return target
}

func (l *loader) enableDefault(p *project) {
	if _, ok := p.Features["default"]; ok {
		l.enable(p, "default", source.Span{})
	}
}

// enable turns on a feature, which is asked for at the span, and all that it lists.
func (l *loader) enable(p *project, feature string, at source.Span) {
	items, ok := p.Features[feature]
	if !ok {
		l.errorf(codeManifest, at, "package '%s' has no feature '%s'", p.Package.Name, feature)
	}
	if !ok || p.features[feature] {
		return
	}
	p.features[feature], l.options[p.Package.Name+"_"+feature] = true, "1"
	for _, item := range items {
		at := p.span("[features]", feature, item)
		name, inner, nested := strings.Cut(item, "/")
		name, direct := strings.CutPrefix(name, "dep:")
		switch {
		case !nested && !direct:
			l.enable(p, item, at)
		case p.needs[name] == nil:
			l.errorf(codeManifest, at, "package '%s' has no dependency '%s'", p.Package.Name, name)
		default:
			if target := l.turnOn(p, name); target != nil && nested {
				l.enable(target, inner, at)
			}
		}
	}
}

package load

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// addSiblingTests loads the test files beside the entry file whose helpers it uses.
// The official tool builds a folder's test files into one program, where those of
// a module see each other's names. Loading them all for each would take quadratic time.
func (l *loader) addSiblingTests(entry *file) {
	if _, inModule := l.moduleFolder(entry.at); !inModule {
		return
	}
	var siblings []*file
	problems := map[*file][]source.Diagnostic{} // these count only if the file is used
	for _, at := range l.sourcesIn(entry.at.parent()) {
		before := len(l.diagnostics)
		if f := l.parse(at, source.Span{}); f != nil && !f.visited && f.HasTests && !f.DeclaresMain() {
			siblings, problems[f] = append(siblings, f), slices.Clone(l.diagnostics[before:])
		}
		l.diagnostics = l.diagnostics[:before]
	}
	for users := []*file{entry}; len(users) > 0; users = users[1:] {
		wanted := undeclaredWords(users[0].Syntax)
		for _, f := range siblings {
			if !f.visited && offersAny(f.Syntax.Decls, wanted) {
				l.diagnostics, users = append(l.diagnostics, problems[f]...), append(users, f)
				l.visit(f)
			}
		}
	}
}

// undeclaredWords returns the words of a file, less the names of its declarations.
func undeclaredWords(f *syntax.File) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(f.Source.Text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}) {
		words[word] = true
	}
	for _, d := range f.Decls {
		delete(words, d.Head().Name.Text)
	}
	return words
}

func offersAny(decls []syntax.Decl, names map[string]bool) bool {
	return slices.ContainsFunc(decls, func(d syntax.Decl) bool {
		if head := d.Head(); head.Visibility == syntax.Private || head.Attrs.Has("Test") {
			return false
		}
		if x, ok := d.(*syntax.Extend); ok {
			return offersAny(x.Members, names)
		}
		return names[d.Head().Name.Text]
	})
}

// addFixtures loads the module whose names a test build has without an import. It needs
// files and so costs a test time, which is why the source is searched for them first.
func (l *loader) addFixtures() {
	mentions := func(f *File) bool {
		text := f.Syntax.Source.Text
		return !f.Module.Library && (strings.Contains(text, "TempFolder") || strings.Contains(text, "keep_for_the_program"))
	}
	if slices.ContainsFunc(l.program.Files, mentions) {
		if f := l.parse(place{path: "testing", library: true}.join(moduleFile), source.Span{}); f != nil {
			l.visit(f)
			l.program.Fixtures = f.Module
		}
	}
}

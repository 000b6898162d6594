package gogen

import (
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pepcheck/compiler/gogen/mangle"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A scope hands out identifiers that differ from each other and from those of
// the scope around it, so nothing is ever shadowed.
type scope struct {
	outer    *scope
	taken    map[string]bool
	variants map[string]int // the next to try
}

func newScope(outer *scope, reserved string) *scope {
	s := &scope{outer: outer, taken: map[string]bool{}, variants: map[string]int{}}
	for name := range strings.FieldsSeq(reserved) {
		s.taken[name] = true
	}
	return s
}

// The identifiers that generated code uses for itself, besides those of temporaries.
const (
	reservedNames = `main Main init math unsafe sched prim rt header sites labels threadLocals newThreadLocals _t _at _depth
		_frame _never _keep _panic _fail _result _system _socket _resolve
		any bool byte int int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 string
		true false nil append copy len new panic`
	reservedFields = "Identity refs Counter Drop Invoke"
)

func (s *scope) has(identifier string) bool {
	return s != nil && (s.taken[identifier] || s.outer.has(identifier))
}

func (s *scope) fresh(name string) string {
	plain := mangle.Name(name, 0)
	for {
		identifier := mangle.Name(name, s.variants[plain])
		s.variants[plain]++
		if !s.has(identifier) && !token.IsKeyword(identifier) && !IsTemporary(identifier) {
			s.taken[identifier] = true
			return identifier
		}
	}
}

// IsTemporary reports whether an identifier is that of a temporary.
func IsTemporary(identifier string) bool {
	digits, found := strings.CutPrefix(identifier, "_")
	return found && strings.TrimLeftFunc(digits, unicode.IsDigit) == ""
}

// name names everything at package level. The user's functions go first, and so
// keep the plainest names.
func (g *generator) name() {
	p := g.program
	g.scope = newScope(nil, reservedNames)
	g.funcNames = make([]string, len(p.Funcs))
	for _, library := range []bool{false, true} {
		for _, fn := range p.Funcs {
			if fn.Library == library && g.needs[fn.ID].reached {
				g.funcNames[fn.ID] = g.scope.fresh(fn.Name)
				g.output.Funcs[g.funcNames[fn.ID]] = fn
			}
		}
	}
	for _, global := range p.Globals {
		name := g.scope.fresh(global.Name)
		g.globalNames, g.output.Globals[name] = append(g.globalNames, name), global
	}
	for _, t := range p.Types {
		name := g.scope.fresh(t.Name)
		g.typeNames, g.output.Types[name] = append(g.typeNames, name), t
		fields, names := newScope(nil, reservedFields), make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if names[i] = field.Name; slices.ContainsFunc([]rune(field.Name), unicode.IsLetter) {
				names[i] = fields.fresh(field.Name)
			} else {
				names[i] = fields.fresh("item" + field.Name)
			}
		}
		g.fieldNames = append(g.fieldNames, names)
	}
}

// madeUp is the file of library code that has no source of its own.
const madeUp = "std/generated.pep"

// directive returns the //line directive for a place in fn. The user's files have
// absolute paths, which debuggers need, and mangle.SourcePath tells the library's from them.
func (g *generator) directive(fn *ir.Func, span source.Span) string {
	if !span.IsValid() {
		span = fn.Span
	}
	if !span.IsValid() || fn.Library && !span.File.Library {
		return "//line " + mangle.LibraryPath(madeUp) + ":1"
	}
	prefix, ok := g.directives[span.File]
	if !ok {
		prefix = "//line " + LinePath(g.Dir, span.File) + ":"
		g.directives[span.File] = prefix
	}
	return prefix + strconv.Itoa(span.Position().Line)
}

// LinePath returns the name that a file has in the built program's line table.
func LinePath(dir string, file *source.File) string {
	path := file.Path
	if file.Library {
		path = mangle.LibraryPath(path)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\ufeff' || r == unicode.ReplacementChar {
			return '?'
		}
		return r
	}, filepath.ToSlash(path))
	if regexp.MustCompile(`:[0-9]*$`).MatchString(path) {
		path += "?" // or the number would be taken for the line
	}
	return path
}

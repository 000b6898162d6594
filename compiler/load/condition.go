package load

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// dropExcluded removes the code that this build leaves out.
func (l *loader) dropExcluded(f *syntax.File) {
	f.Imports = slices.DeleteFunc(f.Imports, func(i *syntax.Import) bool { return l.excluded(i.Attrs) })
	f.Decls = slices.DeleteFunc(f.Decls, func(d syntax.Decl) bool {
		attrs := d.Head().Attrs
		return attrs.Has("Test") && (!l.config.Test || f.Source.Library) || l.excluded(attrs)
	})
	for _, d := range f.Decls {
		switch d := d.(type) {
		case *syntax.Struct:
			l.dropMembers(&d.Members)
		case *syntax.Trait:
			l.dropMembers(&d.Members)
		case *syntax.Extend:
			l.dropMembers(&d.Members)
		case *syntax.Enum:
			l.dropMembers(&d.Members)
			d.Cases = slices.DeleteFunc(d.Cases, func(c *syntax.Case) bool { return l.excluded(c.Attrs) })
		}
	}
	for _, b := range f.AttributedBlocks {
		if l.excluded(b.Attrs) {
			b.Stmts = nil
		}
	}
}

func (l *loader) dropMembers(members *[]syntax.Decl) {
	*members = slices.DeleteFunc(*members, func(d syntax.Decl) bool {
		attrs := d.Head().Attrs
		if _, isField := d.(*syntax.Var); !isField {
			return l.excluded(attrs)
		}
		if a := cmp.Or(attrs.Find("Target"), attrs.Find("BuildOption")); a != nil {
			l.errorf(codeCondition, a.At, "'%s' cannot be used on a field", a.Name)
		}
		return false
	})
}

// excluded reports whether a build condition among the attributes is false.
func (l *loader) excluded(attrs syntax.Attributes) bool {
	excluded := false
	for _, a := range attrs {
		switch name := a.Name.String(); {
		case name != "Target" && name != "BuildOption":
		case len(a.Args) != 1:
			l.errorf(codeCondition, a.At, "'%s' takes one argument", name)
		case name == "Target":
			excluded = !l.holds(a.Args[0].Value) || excluded
		default:
			excluded = !l.defined(a.Args[0].Value) || excluded
		}
	}
	return excluded
}

// holds evaluates a condition. It skips no operand, so that a mistake in one is
// reported on every platform.
func (l *loader) holds(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Paren:
		return l.holds(x.X)
	case *syntax.Unary:
		if x.Op.Text == "!" {
			return !l.holds(x.X)
		}
	case *syntax.Binary:
		if x.Op.Text != "&&" && x.Op.Text != "||" {
			return l.compares(x)
		}
		left, right := l.holds(x.X), l.holds(x.Y)
		return left && right || x.Op.Text == "||" && (left || right)
	case *syntax.Call:
		switch name, arg := predicate(x); name {
		case "OS":
			return l.isPlatform(arg, systems, runtime.GOOS)
		case "Arch":
			return l.isPlatform(arg, architectures, runtime.GOARCH)
		case "BuildOption":
			return l.defined(arg)
		}
	}
	l.errorf(codeCondition, x.Span(), "expected a condition: 'OS(...)', 'Arch(...)' or 'BuildOption(...)'")
	return false
}

// predicate takes "name(arg)" apart. The name is empty for any other expression.
func predicate(x syntax.Expr) (string, syntax.Expr) {
	if call, ok := x.(*syntax.Call); ok && len(call.Args) == 1 {
		if name, ok := call.Fun.(*syntax.Name); ok {
			return name.Text, call.Args[0].Value
		}
	}
	return "", nil
}

// word returns the text of a name or of a string literal.
func (l *loader) word(x syntax.Expr) (string, bool) {
	switch x := x.(type) {
	case *syntax.Name:
		return x.Text, true
	case *syntax.StringLit:
		return x.Value, true
	}
	l.errorf(codeCondition, x.Span(), "expected a name")
	return "", false
}

// A platform is Pepper's and Go's name for a system or an architecture.
type platform struct{ name, goName string }

var (
	systems = []platform{
		{"Windows", "windows"}, {"Mac", "darwin"}, {"MacOS", "darwin"}, {"Linux", "linux"},
		{"Wasi", "wasip1"}, {"IOS", "ios"}, {"Android", "android"},
	}
	architectures = []platform{{"x64", "amd64"}, {"aarch64", "arm64"}, {"wasm32", "wasm"}}
)

func (l *loader) isPlatform(x syntax.Expr, known []platform, host string) bool {
	name, ok := l.word(x)
	var names []string
	for _, p := range known {
		if strings.EqualFold(p.name, name) {
			return p.goName == host
		}
		names = append(names, p.name)
	}
	if ok {
		l.errorf(codeCondition, x.Span(), "unknown platform %q: expected one of %s", name, strings.Join(names, ", "))
	}
	return false
}

// option returns the value of the build option that x names.
func (l *loader) option(x syntax.Expr) (value string, defined bool) {
	name, _ := l.word(x)
	return l.namedOption(name, x.Span())
}

func (l *loader) namedOption(name string, at source.Span) (value string, defined bool) {
	switch value, defined = l.options[name]; {
	case defined && name == CheckerOption:
		l.program.AsksChecker = true
		l.assume("the code that the build option " + CheckerOption + " selects behaves as the code that is shipped does")
		return value, true
	case defined:
		return value, true
	case name == "TEST" && l.config.Test:
		return "1", true
	}
	return l.scriptOption(name, at)
}

// Option returns the value of a build option that the code at a span asks for.
func (p *Program) Option(name string, at source.Span) (value string, defined bool, problems []source.Diagnostic) {
	p.loader.diagnostics = nil
	value, defined = p.loader.namedOption(name, at)
	return value, defined, p.loader.diagnostics
}

func (l *loader) defined(x syntax.Expr) bool {
	_, defined := l.option(x)
	return defined
}

// compares evaluates a comparison of a build option with a literal or another option.
func (l *loader) compares(x *syntax.Binary) bool {
	wanted, isComparison := syntax.Orderings[x.Op.Text]
	if !isComparison {
		l.errorf(codeCondition, x.Op.At, "'%s' cannot be used in a condition", x.Op.Text)
		return false
	}
	left, leftOK := l.operand(x.X)
	right, rightOK := l.operand(x.Y)
	if !leftOK || !rightOK {
		return false
	}
	kind := max(left.kind, right.kind)
	order, ok := compareAs(kind, left.text, right.text)
	if !ok {
		l.errorf(codeCondition, x.At, "cannot compare %q with %q as %s", left.text, right.text, kindNames[kind])
	}
	return ok && wanted[order+1]
}

// An operand is text, and how a literal wants both sides to be read.
type operand struct {
	text string
	kind operandKind
}

type operandKind uint8

const (
	anyKind operandKind = iota // an option: a number if both sides are, else text
	textKind
	boolKind
	numberKind
)

var kindNames = [...]string{boolKind: "truth values", numberKind: "numbers"}

func (l *loader) operand(x syntax.Expr) (operand, bool) {
	switch x := x.(type) {
	case *syntax.Paren:
		return l.operand(x.X)
	case *syntax.StringLit:
		return operand{x.Value, textKind}, true
	case *syntax.BoolLit:
		return operand{strconv.FormatBool(x.Value), boolKind}, true
	case *syntax.IntLit, *syntax.FloatLit:
		return operand{x.Span().Text(), numberKind}, true
	}
	name, arg := predicate(x)
	if name != "BuildOption" {
		l.errorf(codeCondition, x.Span(), "expected 'BuildOption(...)' or a literal")
		return operand{}, false
	}
	value, defined := l.option(arg)
	if !defined {
		l.errorf(codeCondition, arg.Span(), "this build option is not defined, so the comparison is false").Severity = source.Warning
	}
	return operand{value, anyKind}, defined
}

func compareAs(kind operandKind, left, right string) (order int, ok bool) {
	a, aOK := parseAs(kind, left)
	b, bOK := parseAs(kind, right)
	if aOK && bOK {
		return cmp.Compare(a, b), true
	}
	return strings.Compare(left, right), kind <= textKind
}

func parseAs(kind operandKind, text string) (float64, bool) {
	switch kind {
	case textKind:
		return 0, false
	case boolKind:
		value, err := strconv.ParseBool(text)
		if value {
			return 1, true
		}
		return 0, err == nil
	}
	if strings.Contains(text, "0x") {
		text += "p0" // Go reads hex digits as a number only with an exponent
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

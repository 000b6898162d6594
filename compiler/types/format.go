package types

import (
	"slices"
	"strconv"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

func (b *body) interpolation(x *syntax.Interpolation) Expr {
	pieces := make([]Expr, len(x.Parts))
	for i, part := range x.Parts {
		if part.X == nil {
			pieces[i] = b.textConst(part.Text, x.At)
		} else {
			pieces[i] = b.textOf(b.value(part.X), part.Spec)
		}
	}
	return b.concatenate(pieces, x.At)
}

// concatenate makes a new String of pieces of __text.
func (b *body) concatenate(pieces []Expr, at source.Span) Expr {
	for len(pieces) < 2 {
		// A lone piece may own spare room, which two Strings must not share.
		pieces = append(pieces, b.textConst("", at))
	}
	var join func(pieces []Expr) Expr
	join = func(pieces []Expr) Expr {
		if len(pieces) == 1 {
			return pieces[0]
		}
		half := len(pieces) / 2
		return b.callLibrary("__text_concat", at, join(pieces[:half]), join(pieces[half:]))
	}
	text := join(pieces)
	if isBad(text) {
		return text
	}
	return b.stringOf(text, b.str)
}

// textOf returns the __text that stands for e in a hole. Spec may be nil.
func (b *body) textOf(e Expr, spec *syntax.FormatSpec) Expr {
	at := e.Pos()
	if spec != nil {
		e = b.formatted(e, spec)
	}
	if e.Type() != b.str && e.Type() != b.strConstant {
		e = b.callLibrary("to_string", at, e)
	}
	if e.Type() != b.str && e.Type() != b.strConstant {
		return bad(at) // a faulty override, which is reported where it is declared
	}
	return b.fieldOf(e, b.member(e.Type(), "_text").field, at)
}

func (b *body) formatted(e Expr, spec *syntax.FormatSpec) Expr {
	t, at := e.Type(), e.Pos()
	kind := t.Kind
	switch {
	case spec.Verb != 0 && !kind.IsInteger():
		b.errorf(at, "format type '%c' needs an integer, not '%s'", spec.Verb, t)
		return bad(at)
	case spec.Precision >= 0 && !kind.IsFloat():
		b.errorf(at, "a precision needs a floating-point value, not '%s'", t)
		return bad(at)
	case (spec.Plus || spec.Zero) && !kind.IsInteger() && spec.Precision < 0:
		b.errorf(at, "'+' and '0' need an integer, or a floating-point value with a precision, not '%s'", t)
		return bad(at)
	case kind.IsInteger():
		verb := spec.Verb
		if verb == 0 {
			verb = 'd'
		}
		e = b.callLibrary("__format_integer", at, e, integer(uint64(verb), U8, at), boolean(spec.Plus, at))
	case spec.Precision >= 0:
		e = b.callLibrary("__format_float", at, e, integer(uint64(spec.Precision), I32, at), boolean(spec.Plus, at))
	default:
		e = b.callLibrary("to_string", at, e)
	}
	width, align := integer(uint64(spec.Width), U64, at), spec.Align
	switch {
	case spec.Width == 0:
		return e
	case spec.Zero:
		return b.callLibrary("__pad_zeros", at, e, width)
	case align == 0 && kind.IsNumber():
		align = '>'
	case align == 0:
		align = '<'
	}
	return b.callLibrary("__pad", at, e, width, integer(uint64(align), U8, at), &pendingString{untyped(at), string(spec.Fill)})
}

// isFormat reports whether x is String.format, or the prelude's print with a format.
func (b *body) isFormat(x *syntax.Call) bool {
	fromLibrary := func(name string) bool {
		return b.names[name] == nil && !slices.ContainsFunc(b.lookup(b.env.file, name), func(d *decl) bool { return !d.file.library })
	}
	switch callee := x.Fun.(type) {
	case *syntax.Name:
		if callee.Text != "print" || len(x.Args) < 2 {
			return false
		}
		_, literal := x.Args[0].Value.(*syntax.StringLit)
		takesAll := func(tp *template) bool { return len(tp.syntax.Params) >= len(x.Args) }
		return literal && !slices.ContainsFunc(b.functions(b.lookup(b.env.file, "print")), takesAll) &&
			(b.env.self == nil || !slices.ContainsFunc(b.member(b.env.self, "print").methods, takesAll))
	case *syntax.Member:
		owner, ok := callee.X.(*syntax.Name)
		return ok && callee.Name.Text == "format" && owner.Text == "String" && fromLibrary("String")
	}
	return false
}

// format expands a call that isFormat accepts.
func (b *body) format(x *syntax.Call) Expr {
	var pattern *syntax.StringLit
	if len(x.Args) > 0 {
		pattern, _ = x.Args[0].Value.(*syntax.StringLit)
	}
	if pattern == nil {
		b.errorf(x.At, "the first argument of 'String.format' must be a string literal")
		return bad(x.At)
	}
	var stmts []Stmt
	var args []*Local
	for _, arg := range x.Args[1:] {
		if arg.Name.Text != "" {
			b.errorf(arg.Name.At, "a format takes no named arguments")
		}
		args = append(args, hold(&stmts, b.value(arg.Value)))
	}
	pieces, ok := b.formatPieces(pattern, args)
	if !ok {
		return bad(x.At)
	}
	text := sequence(stmts, b.concatenate(pieces, x.At), x.At)
	if _, printing := x.Fun.(*syntax.Name); printing {
		return b.callLibrary("print", x.At, text)
	}
	return text
}

func (b *body) formatPieces(pattern *syntax.StringLit, args []*Local) (pieces []Expr, ok bool) {
	used := make([]bool, len(args))
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			pieces = append(pieces, b.textConst(literal.String(), pattern.At))
			literal.Reset()
		}
	}
	for rest := pattern.Value; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}"):
			literal.WriteByte(rest[0])
			rest = rest[2:]
			continue
		case rest[0] != '{' && rest[0] != '}':
			literal.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		hole, after, closed := strings.Cut(rest[1:], "}")
		if rest[0] == '}' || !closed {
			b.errorf(pattern.At, "unmatched '%c' in the format; write it twice for a literal brace", rest[0])
			return nil, false
		}
		number, specText, hasSpec := strings.Cut(hole, ":")
		i, err := strconv.ParseUint(number, 10, 32)
		if err != nil || i >= uint64(len(args)) {
			b.errorf(pattern.At, "the format has no argument %q: there are %d, numbered from 0", number, len(args))
			return nil, false
		}
		var spec *syntax.FormatSpec
		if hasSpec {
			if spec, err = syntax.ParseFormatSpec(specText); err != nil {
				b.errorf(pattern.At, "%s", err)
				return nil, false
			}
		}
		flush()
		pieces = append(pieces, b.textOf(ref(args[i], args[i].Span), spec))
		used[i], rest = true, after
	}
	flush()
	if i := slices.Index(used, false); i >= 0 {
		b.errorf(args[i].Span, "the format does not use argument %d", i)
		return nil, false
	}
	return pieces, true
}

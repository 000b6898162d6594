package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

var operatorNames = [...]string{
	Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", Pow: "**", And: "&", Or: "|", Xor: "^", Shl: "<<", Shr: ">>",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", Inc: "++", Dec: "--", Neg: "-", Not: "!", Complement: "~",
}

func (op Operator) String() string { return operatorNames[op] }

// String lists the whole program, for people who work on the compiler.
func (p *Program) String() string {
	var out strings.Builder
	for _, t := range p.Types {
		out.WriteString(t.declaration())
	}
	for _, g := range p.Globals {
		fmt.Fprintf(&out, "global %s: %s", g, g.Type)
		if g.ThreadLocal {
			out.WriteString(" thread-local")
		}
		if g.Initial != nil {
			fmt.Fprintf(&out, " = %s", g.Initial)
		}
		out.WriteByte('\n')
	}
	for _, f := range p.Funcs {
		out.WriteString("\n" + f.String())
	}
	return out.String()
}

func (t *Type) String() string { return t.Name }

func (t *Type) declaration() string {
	text := "type " + t.Name
	if t.Kind == Record || t.Kind == Object {
		text += " {" + join(t.Fields, func(f Field) string { return f.Name + ": " + f.Type.Name }) + "}"
	}
	if t.Kind == Record {
		text += " value"
	}
	if t.Shared {
		text += " shared"
	}
	if t.Counted {
		text += " counted"
	}
	if t.Drop != nil {
		text += " drop " + t.Drop.label()
	}
	if t.Invoke != nil {
		text += " invoke " + t.Invoke.label()
	}
	return text + "\n"
}

func (g *Global) String() string { return "@" + g.Name }

func (l *Local) String() string { return l.Name + "%" + strconv.Itoa(l.ID) }

func (c *Const) String() string {
	switch kind := c.Type.Kind; {
	case c.Static != nil:
		return fmt.Sprintf("static(%s, %d)", c.Static, c.Bits)
	case kind == Bool:
		return strconv.FormatBool(c.Bits != 0)
	case kind.IsSigned():
		return strconv.FormatInt(int64(c.Bits), 10)
	case kind.IsInteger():
		return strconv.FormatUint(c.Bits, 10)
	case kind.IsFloat():
		return strconv.FormatFloat(math.Float64frombits(c.Bits), 'g', -1, 64)
	case kind == Text:
		return strconv.Quote(c.Text)
	case kind == Record:
		return "zero"
	}
	return "null"
}

func (p Place) String() string {
	root := Place{Local: p.Local, Global: p.Global}
	var text string
	if p.Local != nil {
		text = p.Local.String()
	} else {
		text = p.Global.String()
	}
	t := root.Type()
	for _, s := range p.Path {
		switch {
		case s.Index != nil:
			text += fmt.Sprintf("[%s]", s.Index)
		case s.Field >= len(t.Fields):
			return text + ".?" // The verifier prints broken places too.
		default:
			text += "." + t.Fields[s.Field].Name
		}
		if t = t.Select(s); t == nil {
			break
		}
	}
	return text
}

func (f *Func) label() string { return f.Name + "#" + strconv.Itoa(f.ID) }

// String lists the function.
func (f *Func) String() string {
	p := printer{blocks: map[*Block]int{}}
	p.out.WriteString("func " + f.label() + "(" + join(f.Params, declare) + ")")
	if f.Result != nil {
		p.out.WriteString(": " + f.Result.Name)
	}
	p.out.WriteString(" {\n")
	p.body(f.Body, "\t")
	return p.out.String() + "}\n"
}

func declare(l *Local) string {
	if l.ByRef {
		return l.String() + ": &" + l.Type.Name
	}
	return l.String() + ": " + l.Type.Name
}

type printer struct {
	out    strings.Builder
	blocks map[*Block]int // numbered from 1, in order of appearance
}

func (p *printer) body(body []Stmt, indent string) {
	for _, s := range body {
		p.out.WriteString(indent + p.line(s) + "\n")
		switch s := s.(type) {
		case *If:
			p.body(s.Then, indent+"\t")
			if len(s.Else) > 0 {
				p.out.WriteString(indent + "} else {\n")
				p.body(s.Else, indent+"\t")
			}
			p.out.WriteString(indent + "}\n")
		case *Block:
			p.body(s.Body, indent+"\t")
			p.out.WriteString(indent + "}\n")
		}
	}
}

// line returns the first line of a statement.
func (p *printer) line(s Stmt) string {
	if dst := Dst(s); dst != nil {
		return declare(dst) + " = " + p.operation(s)
	}
	return p.operation(s)
}

func (p *printer) operation(s Stmt) string {
	switch s := s.(type) {
	case *Move:
		return fmt.Sprint(s.Src)
	case *Load:
		return s.Place.String()
	case *Store:
		return fmt.Sprintf("%s = %s", s.Place, s.Src)
	case *Binary:
		return fmt.Sprintf("%s %s %s%s", s.X, s.Op, s.Y, wrapping(s.Wrap))
	case *Unary:
		return fmt.Sprintf("%s%s%s", s.Op, s.X, wrapping(s.Wrap))
	case *Convert:
		return fmt.Sprintf("convert %s", s.X)
	case *Is:
		return fmt.Sprintf("%s is %s", s.X, s.Type)
	case *New:
		return "new(" + operands(s.Fields) + ")"
	case *Seal:
		return fmt.Sprintf("seal %s", s.X)
	case *Retain:
		return fmt.Sprintf("retain %s", s.X)
	case *Release:
		return fmt.Sprintf("release %s", s.X)
	case *Call:
		if s.This != nil {
			return fmt.Sprintf("(&%s).%s(%s)", s.This, s.Func.label(), operands(s.Args))
		}
		return s.Func.label() + "(" + operands(s.Args) + ")"
	case *Invoke:
		return fmt.Sprintf("invoke %s(%s)", s.F, operands(s.Args))
	case *Builtin:
		return "__" + string(s.Op) + "(" + operands(s.Args) + ")"
	case *Label:
		return fmt.Sprintf("label %s %q", s.X, s.Name)
	case *If:
		return fmt.Sprintf("if %s {", s.Cond)
	case *Block:
		p.blocks[s] = len(p.blocks) + 1
		if s.Loop {
			return fmt.Sprintf("b%d: loop {", p.blocks[s])
		}
		return fmt.Sprintf("b%d: {", p.blocks[s])
	case *Break:
		return fmt.Sprintf("break b%d", p.blocks[s.Target])
	case *Continue:
		return fmt.Sprintf("continue b%d", p.blocks[s.Target])
	case *Return:
		if s.Value == nil {
			return "return"
		}
		return fmt.Sprintf("return %s", s.Value)
	case *Fail:
		if s.Assertion {
			return fmt.Sprintf("fail assertion %s", s.Message)
		}
		return fmt.Sprintf("fail %s", s.Message)
	}
	return fmt.Sprintf("%T", s)
}

func wrapping(wrap bool) string {
	if wrap {
		return " wrapping"
	}
	return ""
}

func operands(list []Operand) string {
	return join(list, func(x Operand) string { return fmt.Sprint(x) })
}

func join[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}

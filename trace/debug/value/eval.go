package value

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// An Expression is Pepper that can be evaluated without running any: names,
// fields, indexes, literals, arithmetic, comparisons and logic.
type Expression struct{ tree syntax.Expr }

// Parse parses an expression.
func Parse(text string) (Expression, error) {
	file, diagnostics := syntax.Parse(&source.File{Text: "const _ = (" + text + "\n);"})
	if source.HasErrors(diagnostics) {
		return Expression{}, fmt.Errorf("cannot read '%s': %s", text, diagnostics[0].Message)
	}
	if declaration, ok := file.Decls[0].(*syntax.Var); ok && len(file.Decls) == 1 {
		return Expression{declaration.Value}, nil
	}
	return Expression{}, fmt.Errorf("'%s' is not one expression", text)
}

// Evaluate returns the value of an expression.
func (s *Scope) Evaluate(e Expression) (Value, error) {
	v, err := s.evaluate(e.tree)
	return v, errors.Join(err, s.process.Fault())
}

// Holds evaluates a condition.
func (s *Scope) Holds(e Expression) (bool, error) {
	holds, err := s.condition(e.tree)
	return holds, errors.Join(err, s.process.Fault())
}

func (s *Scope) condition(e syntax.Expr) (bool, error) {
	v, err := s.evaluate(e)
	if err != nil {
		return false, err
	}
	if v = v.unwrapped(); !v.number.isNumber() || v.enumCase != "" {
		return false, fmt.Errorf("%s is not true or false", v)
	}
	return !v.number.isZero(), nil
}

func (s *Scope) evaluate(e syntax.Expr) (Value, error) {
	switch e := e.(type) {
	case *syntax.Paren:
		return s.evaluate(e.X)
	case *syntax.IntLit:
		return integerLiteral(e).value(), nil
	case *syntax.FloatLit:
		return floatOf(ir.F64, e.Value).value(), nil
	case *syntax.CharLit:
		return numberOf(ir.U8, uint64(e.Value)).value(), nil
	case *syntax.StringLit:
		return literal(e.Value), nil
	case *syntax.BoolLit:
		return truth(e.Value), nil
	case *syntax.NullLit:
		return Value{text: "null", null: true}, nil
	case *syntax.Name:
		if v, found := s.lookup(e.Text); found {
			return v, nil
		}
		return Value{}, fmt.Errorf("there is no variable '%s' here", e.Text)
	case *syntax.Member:
		return s.member(e.X, e.Name.Text)
	case *syntax.TupleIndex:
		return s.member(e.X, strconv.Itoa(e.Index))
	case *syntax.Index:
		return s.both(e.X, e.Index, index)
	case *syntax.Unary:
		if e.Op.Text == "!" {
			holds, err := s.condition(e.X)
			return truth(!holds), err
		}
		x, err := s.evaluate(e.X)
		if err != nil {
			return x, err
		}
		return operateOn(e.Op.Text, x.unwrapped())
	case *syntax.Binary:
		if e.Op.Text != "&&" && e.Op.Text != "||" {
			return s.both(e.X, e.Y, func(x, y Value) (Value, error) { return operate(e.Op.Text, x, y) })
		}
		holds, err := s.condition(e.X)
		if err == nil && holds == (e.Op.Text == "&&") {
			holds, err = s.condition(e.Y)
		}
		return truth(holds), err
	case *syntax.Call:
		if m, ok := e.Fun.(*syntax.Member); ok && m.Name.Text == "load" && len(e.Args) == 0 {
			v, err := s.evaluate(m.X)
			return v.unwrapped(), err
		}
		return Value{}, errors.New("the debugger calls no functions, since that could change the run")
	}
	return Value{}, errors.New("the debugger evaluates only names, fields, indexes, literals and operators")
}

// integerLiteral is the first of int, long and ulong that holds its value.
func integerLiteral(e *syntax.IntLit) number {
	bits := e.Value
	if e.Negative {
		bits = -bits
	} else if bits > math.MaxInt64 {
		return numberOf(ir.U64, bits)
	}
	if ir.I32.Extend(bits) == bits {
		return numberOf(ir.I32, bits)
	}
	return numberOf(ir.I64, bits)
}

func (s *Scope) both(left, right syntax.Expr, combine func(x, y Value) (Value, error)) (Value, error) {
	x, err := s.evaluate(left)
	if err != nil {
		return x, err
	}
	y, err := s.evaluate(right)
	if err != nil {
		return y, err
	}
	return combine(x.unwrapped(), y.unwrapped())
}

func (v Value) unwrapped() Value {
	if v.shape == wrapper {
		for part := range v.Parts() {
			return part.Value
		}
	}
	return v
}

func (s *Scope) member(of syntax.Expr, name string) (Value, error) {
	v, err := s.evaluate(of)
	if err != nil {
		if enum, ok := of.(*syntax.Name); ok && s.hasCase(enum.Text, name) {
			return Value{Type: enum.Text, text: enum.Text + "." + name, enumCase: name}, nil
		}
		return v, err
	}
	if i, labelled := v.unwrapped().labels[name]; labelled && i < 0 {
		return v, fmt.Errorf("label '%s' names different elements of %s in this program; select by position", name, v.unwrapped().Type)
	} else if labelled {
		name = strconv.Itoa(i)
	}
	if found, ok := v.unwrapped().member(name); ok {
		return found, nil
	} else if v.shape == wrapper && name == "value" {
		return v.unwrapped(), nil
	} else if v.null {
		return v, fmt.Errorf("'%s' is null", of.Span().Text())
	}
	return v, fmt.Errorf("a %s has no field '%s'", v.Type, name)
}

func (s *Scope) hasCase(enum, name string) bool {
	for _, t := range s.code.Types {
		for _, c := range t.Cases {
			if c.Name == name && baseName(t) == enum {
				return true
			}
		}
	}
	return false
}

func (v Value) member(name string) (Value, bool) {
	size := func(n int) (Value, bool) { return numberOf(ir.U64, uint64(n)).value(), true }
	switch isString := v.content != nil; {
	case v.shape >= list && name == "count":
		return size(v.count)
	case v.shape >= list && name == "is_empty":
		return truth(v.count == 0), true
	case isString && name == "size":
		return size(v.size)
	case isString && name == "length":
		return size(utf8.RuneCountInString(v.content()))
	case v.shape < list:
		i := 0
		for part := range v.Parts() {
			if part.Name == name || v.shape == tuple && strconv.Itoa(i) == name {
				return part.Value, true
			}
			i++
		}
	}
	return Value{}, false
}

func index(v, key Value) (Value, error) {
	if v.shape == mapping {
		for entry := range v.Parts() {
			if same, err := equal(*entry.key, key); same || err != nil {
				return entry.Value, err
			}
		}
		return v, fmt.Errorf("the map has no key %s", key)
	}
	if v.shape != list || !key.number.kind.IsInteger() {
		return v, fmt.Errorf("a %s cannot be indexed by %s", v.Type, key)
	}
	if i := int64(key.number.bits); 0 <= i && i < int64(v.count) {
		if v.at != nil {
			return v.at(int(i)), nil
		}
		for item := range v.Parts() {
			if i--; i < 0 {
				return item.Value, nil
			}
		}
	}
	return v, fmt.Errorf("index %s is out of range, as there are %d items", key, v.count)
}

// operateOn applies a unary operator.
func operateOn(op string, x Value) (Value, error) {
	if x.number.isNumber() {
		if n, err := unary(op, x.number); !errors.Is(err, errOperator) {
			return n.value(), err
		}
	}
	return x, fmt.Errorf("the debugger cannot apply '%s' to %s", op, x)
}

// operate applies a binary operator.
func operate(op string, x, y Value) (Value, error) {
	switch op {
	case "==", "!=":
		same, err := equal(x, y)
		return truth(same == (op == "==")), err
	case "===", "!==":
		if (x.null || x.address != 0) && (y.null || y.address != 0) {
			return truth((x.address == y.address) == (op == "===")), nil
		}
	case "<", "<=", ">", ">=":
		if sign, ordered, ok := compare(x, y); ok {
			return truth(ordered && strings.Contains(op, "<=>"[sign+1:sign+2])), nil
		}
	}
	if x.number.isNumber() && y.number.isNumber() {
		if n, err := arithmetic(op, x.number, y.number); !errors.Is(err, errOperator) {
			return n.value(), err
		}
	} else if op == "+" && x.content != nil && y.content != nil {
		return literal(x.content() + y.content()), nil
	}
	return x, fmt.Errorf("the debugger cannot apply '%s' to %s and %s", op, x, y)
}

// compare is order, for two numbers, two strings or two times of one type.
func compare(x, y Value) (sign int, ordered, ok bool) {
	switch {
	case x.content != nil && y.content != nil:
		return strings.Compare(x.content(), y.content()), true, true
	case x.number.isNumber() && y.number.isNumber():
		sign, ordered = order(x.number, y.number)
	case x.time.isNumber() && x.Type == y.Type:
		sign, ordered = order(x.time, y.time)
	default:
		return 0, false, false
	}
	return sign, ordered, true
}

func equal(x, y Value) (bool, error) {
	if x.null || y.null {
		return x.null == y.null, nil
	} else if sign, ordered, ok := compare(x, y); ok {
		return ordered && sign == 0, nil
	} else if x.enumCase != "" && y.enumCase != "" && (x.count == 0 || y.count == 0) {
		return x.enumCase == y.enumCase, nil
	}
	return false, fmt.Errorf("the debugger cannot compare %s with %s", x, y)
}

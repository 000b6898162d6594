package value

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"strconv"
	"unicode/utf8"

	"pepcheck/compiler/syntax"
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
	if v = v.unwrapped(); v.scalar == nil || v.scalar.Kind() != constant.Bool {
		return false, fmt.Errorf("%s is not true or false", v)
	}
	return constant.BoolVal(v.scalar), nil
}

func (s *Scope) evaluate(e syntax.Expr) (Value, error) {
	switch e := e.(type) {
	case *syntax.Paren:
		return s.evaluate(e.X)
	case *syntax.IntLit:
		if e.Negative {
			return of("long", constant.UnaryOp(token.SUB, constant.MakeUint64(e.Value), 0)), nil
		}
		return of("long", constant.MakeUint64(e.Value)), nil
	case *syntax.FloatLit:
		return of("double", constant.MakeFloat64(e.Value)), nil
	case *syntax.CharLit:
		return of("char", constant.MakeInt64(int64(e.Value))), nil
	case *syntax.StringLit:
		return of("String", constant.MakeString(e.Value)), nil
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
		return s.both(&syntax.IntLit{}, e.X, func(zero, x Value) (Value, error) { return operate(e.Op.Text, zero, x) })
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

func truth(b bool) Value { return of("bool", constant.MakeBool(b)) }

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
	size := func(n int) (Value, bool) { return of("ulong", constant.MakeInt64(int64(n))), true }
	switch isString := v.scalar != nil && v.scalar.Kind() == constant.String; {
	case v.shape >= list && name == "count":
		return size(v.count)
	case v.shape >= list && name == "is_empty":
		return truth(v.count == 0), true
	case isString && name == "size":
		return size(len(constant.StringVal(v.scalar)))
	case isString && name == "length":
		return size(utf8.RuneCountInString(constant.StringVal(v.scalar)))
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
	if v.shape != list || key.scalar == nil || key.scalar.Kind() != constant.Int {
		return v, fmt.Errorf("a %s cannot be indexed by %s", v.Type, key)
	}
	if i, fits := constant.Int64Val(key.scalar); fits && 0 <= i && i < int64(v.count) {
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

var operators = map[string]token.Token{
	"+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO, "%": token.REM, "&": token.AND, "|": token.OR, "^": token.XOR,
	"<": token.LSS, "<=": token.LEQ, ">": token.GTR, ">=": token.GEQ,
}

// operate applies a binary operator. Integers have no bounds here.
func operate(symbol string, x, y Value) (Value, error) {
	switch symbol {
	case "==", "!=":
		same, err := equal(x, y)
		return truth(same == (symbol == "==")), err
	case "===", "!==":
		if (x.null || x.address != 0) && (y.null || y.address != 0) {
			return truth((x.address == y.address) == (symbol == "===")), nil
		}
	}
	op, kind := operators[symbol], commonKind(x, y)
	switch {
	case op == token.ILLEGAL || kind == constant.Unknown || kind == constant.Bool:
	case op == token.LSS || op == token.LEQ || op == token.GTR || op == token.GEQ:
		return truth(constant.Compare(x.scalar, op, y.scalar)), nil
	case kind == constant.String && op != token.ADD, kind == constant.Float && op > token.QUO:
	case (op == token.QUO || op == token.REM) && constant.Sign(y.scalar) == 0:
		return x, errors.New("division by zero")
	default:
		if op == token.QUO && kind == constant.Int {
			op = token.QUO_ASSIGN // package constant's way to ask for integer division
		}
		return of(x.Type, constant.BinaryOp(x.scalar, op, y.scalar)), nil
	}
	return x, fmt.Errorf("the debugger cannot apply '%s' to %s and %s", symbol, x, y)
}

// commonKind returns the kind in which two scalars combine, or Unknown.
func commonKind(x, y Value) constant.Kind {
	if x.scalar == nil || y.scalar == nil {
		return constant.Unknown
	}
	low, high := min(x.scalar.Kind(), y.scalar.Kind()), max(x.scalar.Kind(), y.scalar.Kind())
	if low != high && low != constant.Int {
		return constant.Unknown
	}
	return high
}

func equal(x, y Value) (bool, error) {
	switch {
	case x.null || y.null:
		return x.null == y.null, nil
	case commonKind(x, y) != constant.Unknown:
		return constant.Compare(x.scalar, token.EQL, y.scalar), nil
	case x.enumCase != "" && y.enumCase != "" && (x.count == 0 || y.count == 0):
		return x.enumCase == y.enumCase, nil
	}
	return false, fmt.Errorf("the debugger cannot compare %s with %s", x, y)
}

package ir

import "slices"

// types checks that the operands and destination of s are what it needs.
func (v *verifier) types(s Stmt) {
	switch s := s.(type) {
	case *Move:
		v.same(s.Dst.Type, s.Src.OperandType())
	case *Load:
		v.same(s.Dst.Type, s.Place.Type())
	case *Store:
		v.same(s.Place.Type(), s.Src.OperandType())
	case *Binary:
		v.binary(s)
	case *Unary:
		kind := s.Dst.Type.Kind
		v.same(s.Dst.Type, s.X.OperandType())
		v.require(s.Op == Not && kind == Bool || s.Op == Complement && isWide(kind) ||
			s.Op == Neg && (isWide(kind) || kind.IsFloat()), "the operator does not take %s", s.Dst.Type)
	case *Convert:
		from, to := s.X.OperandType(), s.Dst.Type
		v.require(from.Kind < Text && to.Kind < Text || fits(from, to) || fits(to, from) ||
			from.Kind == Function && to.Kind == Function && sameSignature(from.Params, from.Result, to),
			"%s does not convert to %s", from, to)
	case *Is:
		v.useType(s.Type)
		v.same(Basic(Bool), s.Dst.Type)
		v.require(s.X.OperandType() != s.Type && fits(s.Type, s.X.OperandType()), "%s is never a %s", s.X.OperandType(), s.Type)
	case *New:
		t := s.Dst.Type
		v.require(t.Kind == Record || t.Kind == Object || t.Kind == Buffer, "cannot make a %s", t)
		if s.Fields != nil {
			v.arguments(typesOf(t.Fields, func(f Field) *Type { return f.Type }), s.Fields)
		}
	case *Seal:
		t := s.X.OperandType()
		v.require(t.Kind == Object && (t.Shared || t.Counted), "%s needs no seal", t)
	case *Retain:
		v.require(s.X.OperandType().Counted, "%s is not counted", s.X.OperandType())
	case *Release:
		v.require(s.X.OperandType().Counted, "%s is not counted", s.X.OperandType())
	case *Call:
		v.call(s)
	case *Invoke:
		if t := s.F.OperandType(); v.require(t.Kind == Function, "%s is no function", t) {
			v.arguments(t.Params, s.Args)
			v.result(s.Dst, t.Result)
		}
	case *Builtin:
		v.builtin(s)
	case *Label:
		v.require(s.X.OperandType().Kind >= Atomic && s.Name != "", "a label needs a kernel object and a name")
	case *If:
		v.same(Basic(Bool), s.Cond.OperandType())
	case *Return:
		if v.require((s.Value == nil) == (v.fn.Result == nil), "the function's result is %v", v.fn.Result) && s.Value != nil {
			v.same(v.fn.Result, s.Value.OperandType())
		}
	case *Fail:
		v.same(Basic(Text), s.Message.OperandType())
	}
}

func (v *verifier) same(want, have *Type) {
	v.require(want == have, "want %v, have %v", want, have)
}

func (v *verifier) arguments(want []*Type, args []Operand) {
	if v.require(len(want) == len(args), "want %d operands, have %d", len(want), len(args)) {
		for i, arg := range args {
			v.same(want[i], arg.OperandType())
		}
	}
}

func (v *verifier) result(dst *Local, t *Type) {
	if dst != nil {
		v.same(dst.Type, t)
	}
}

func (v *verifier) call(s *Call) {
	v.useFunc(s.Func)
	params := s.Func.Params
	byRef := len(params) > 0 && params[0].ByRef
	if !v.require(byRef == (s.This != nil), "This goes with a ByRef parameter") {
		return
	}
	if byRef {
		v.same(params[0].Type, s.This.Type())
		params = params[1:]
	}
	v.arguments(typesOf(params, (*Local).OperandType), s.Args)
	v.result(s.Dst, s.Func.Result)
}

func (v *verifier) binary(s *Binary) {
	x, y := s.X.OperandType(), s.Y.OperandType()
	result, count := x, x
	ok := isWide(x.Kind)
	switch s.Op {
	case Add, Sub, Mul, Div, Rem, Pow, Inc, Dec:
		ok = ok || x.Kind.IsFloat()
	case And, Or, Xor:
		ok = ok || x.Kind == Bool
	case Shl, Shr:
		if count = Basic(I64); y.Kind == U64 {
			count = Basic(U64)
		}
	case Eq, Ne:
		ok, result = x.Kind < Text || x.Kind.IsReference(), Basic(Bool)
	case Lt, Le, Gt, Ge:
		ok, result = x.Kind.IsInteger() || x.Kind.IsFloat(), Basic(Bool)
	default:
		ok = false
	}
	v.require(ok, "the operator does not take %s", x)
	v.same(count, y)
	v.same(result, s.Dst.Type)
}

func isWide(k Kind) bool { return k.IsInteger() && k.Bits() >= 32 }

// fits reports whether a value of type to can refer to the Object type from.
func fits(from, to *Type) bool {
	if from.Kind != Object {
		return false
	}
	if to.Kind == Function {
		f := from.Invoke
		return f != nil && len(f.Params) > 0 && sameSignature(typesOf(f.Params[1:], (*Local).OperandType), f.Result, to)
	}
	return from == to || to.Kind == Any
}

func sameSignature(params []*Type, result, function *Type) bool {
	return slices.Equal(params, function.Params) && result == function.Result
}

func typesOf[T any](items []T, typeOf func(T) *Type) []*Type {
	types := make([]*Type, len(items))
	for i, item := range items {
		types[i] = typeOf(item)
	}
	return types
}

// signature gives a letter for each operand of op, then one for its result. In
// lower case: bool, byte (y), int, long, uint (w), ulong, double, text and
// nothing (-). In capitals, a kind: Atomic, Buffer, Cell, coNdition, Function,
// fibeR, Lock, tHread, Timer. The rest: any reference (*), any Atomic, Lock or
// Cell (K), anything (?), the first operand's type (=), and the element type of
// the operand or result that has one (e).
func signature(op Intrinsic) string {
	switch op {
	case TextSize, TextHash, TextLength:
		return "tu"
	case TextIsUTF8:
		return "tb"
	case TextByte:
		return "tuy"
	case TextSlice:
		return "tuut"
	case TextConcat, TextAppend:
		return "ttt"
	case TextEqual:
		return "ttb"
	case TextCompare:
		return "tti"
	case TextFind:
		return "ttul"
	case TextFindLast:
		return "ttl"
	case TextOfBytes:
		return "Buut"
	case TextOfLong:
		return "lt"
	case TextOfUlong:
		return "uit"
	case TextOfFloat:
		return "diit"
	case ParseFloat:
		return "tid"
	case FloatBits:
		return "du"
	case FloatOfBits:
		return "ud"
	case Math:
		return "tdddd"
	case LeadingZeros, CountOnes:
		return "ui"
	case IdentityHash:
		return "*u"
	case BufferSize:
		return "Bu"
	case BufferResize:
		return "Bu-"
	case BufferPush:
		return "Be-"
	case BufferCopy:
		return "Bu=uu-"
	case BufferAddText:
		return "Bt-"
	case RefCount:
		return "*w"
	case Upgrade, CopyFind:
		return "*="
	case Contents:
		return "Ke"
	case CopyBegin, CopyEnd, Watch, FiberSuspend:
		return "-"
	case CopyRecord:
		return "*=-"
	case AtomicNew:
		return "eA"
	case AtomicLoad:
		return "Ae"
	case AtomicStore:
		return "Ae-"
	case AtomicReplace, AtomicExchange, FetchAdd, FetchSub, FetchAnd, FetchOr, FetchXor:
		return "Aee"
	case CompareExchange:
		return "Aeeb"
	case LockNew:
		return "eL"
	case LockAcquire, LockRelease:
		return "L-"
	case LockTry, LockHeld:
		return "Lb"
	case LockValue:
		return "Le"
	case LockSwap:
		return "Lee"
	case ConditionNew:
		return "LN"
	case Wait, NotifyOne, NotifyAll:
		return "NL-"
	case WaitUntil:
		return "NLTb"
	case CellNew:
		return "eC"
	case Enter, Peek:
		return "Ce"
	case Await:
		return "Cii-"
	case AwaitUntil:
		return "CiTb"
	case Signal:
		return "Cib-"
	case Leave, Mark, Unmark:
		return "Ci-"
	case Unpeek:
		return "C-"
	case Marked:
		return "Cib"
	case RecordCall:
		return "Cui?-"
	case RecordReturn:
		return "i?-"
	case Hazard:
		return "t-"
	case Observe:
		return "tCiu-"
	case StackSize:
		return "u-"
	case Note:
		return "?-"
	case Spawn:
		return "FtH"
	case Join:
		return "H-"
	case IsCaller:
		return "Hb"
	case Exit:
		return "i-"
	case Print:
		return "it-"
	case Choose:
		return "ii"
	case TimerNew:
		return "uT"
	case TimerBefore:
		return "TTb"
	case AnyClock, Draws:
		return "b"
	case FiberAwaits:
		return "R?i-"
	case TimerFired:
		return "Tb"
	case Sleep:
		return "T-"
	case Now, Entropy, Unique, ArgumentSize:
		return "u"
	case CPUs:
		return "bu"
	case Argument:
		return "ut"
	case FiberNew:
		return "FtR"
	case FiberResume:
		return "Rb"
	}
	return outsideSignature(op) + looseSignatures[op]
}

func (v *verifier) builtin(s *Builtin) {
	letters := signature(s.Op)
	if s.Op == Enter && len(s.Args) > 1 { // with a Role
		letters = letters[:1] + "i" + letters[1:]
	}
	if !v.require(len(letters) == len(s.Args)+1, "unknown intrinsic, or wrong number of operands") {
		return
	}
	types := typesOf(s.Args, Operand.OperandType)
	if s.Dst != nil {
		types = append(types, s.Dst.Type)
	}
	var elem *Type
	for i, t := range types {
		if letters[i] != 'e' && elem == nil {
			elem = t.Elem
		}
	}
	for i, t := range types {
		var ok bool
		switch letter := letters[i]; letter {
		case '*':
			ok = t.Kind.IsReference()
		case 'K':
			ok = t.Kind == Atomic || t.Kind == Lock || t.Kind == Cell
		case '?':
			ok = true
		case '=':
			ok = t == types[0]
		case 'e':
			ok = t == elem || elem == nil
		default:
			ok = t.Kind == letterKind(letter)
		}
		v.require(ok, "position %d of %q cannot be a %s", i, letters, t)
	}
}

func letterKind(letter byte) Kind {
	// In the order of the kinds, with a dot for those that have no letter.
	return Kind(slices.Index([]byte("-b..ily.wu.dt...FBALNCHTR"), letter))
}

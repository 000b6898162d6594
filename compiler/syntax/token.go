package syntax

// A token is a kind and a range of bytes. Its text is never copied.
type token struct {
	kind       kind
	start, end int32
}

type kind uint8

const (
	tEOF kind = iota
	tBad      // no token starts here, or a literal is not closed
	tName
	tInt
	tFloat
	tChar
	tString
	tInterpolation

	tConst
	tConstruct
	tDestruct
	tElse
	tEnum
	tExport
	tExtend
	tExtern
	tFalse
	tFor
	tIf
	tImport
	tMatch
	tNew
	tReturn
	tSizeof
	tStatic
	tStruct
	tTrait
	tTrue
	tType
	tVar
	tWhile
	tWith

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tComma
	tSemicolon
	tColon
	tDot
	tQuestion
	tArrow
	tEllipsis
	tAssign
	tRange
	tClosedRange
	tSame
	tNotSame

	// The kinds from here on can name a method.
	tCompound // "+=" and the like
	tIncDec
	tPlus
	tMinus
	tStar
	tSlash
	tPercent
	tPower
	tShift
	tLess
	tGreater  // always lexed alone: see parser.glue
	tOrdering // "<=" or ">="
	tEquality // "==" or "!="
	tAmpersand
	tPipe
	tCaret
	tAnd
	tOr
	tBang
	tTilde

	kindCount
)

func (k kind) isOperator() bool { return k >= tCompound }

// expected holds the message for each kind that the parser can demand.
var expected = [kindCount]string{
	tName:     "expected a name",
	tLParen:   "expected '('",
	tRParen:   "expected ')'",
	tLBracket: "expected '['",
	tRBracket: "expected ']'",
	tLBrace:   "expected '{'",
	tRBrace:   "expected '}'",
	tComma:    "expected ','",
	tColon:    "expected ':'",
	tArrow:    "expected '=>'",
	tAssign:   "expected '='",
	tLess:     "expected '<'",
	tGreater:  "expected '>'",
}

// wordKind returns the kind of a reserved word, or tName.
func wordKind(word string) kind {
	switch word {
	case "and":
		return tAnd
	case "or":
		return tOr
	case "const":
		return tConst
	case "construct":
		return tConstruct
	case "destruct":
		return tDestruct
	case "else":
		return tElse
	case "enum":
		return tEnum
	case "export":
		return tExport
	case "extend":
		return tExtend
	case "extern":
		return tExtern
	case "false":
		return tFalse
	case "for":
		return tFor
	case "if":
		return tIf
	case "import":
		return tImport
	case "match":
		return tMatch
	case "new":
		return tNew
	case "return":
		return tReturn
	case "sizeof":
		return tSizeof
	case "static":
		return tStatic
	case "struct":
		return tStruct
	case "trait":
		return tTrait
	case "true":
		return tTrue
	case "type":
		return tType
	case "var":
		return tVar
	case "while":
		return tWhile
	case "with":
		return tWith
	}
	return tName
}

type symbol struct {
	text string
	kind kind
}

// symbols lists the punctuation by its first byte, longest first.
var symbols = [256][]symbol{
	'(': {{"(", tLParen}},
	')': {{")", tRParen}},
	'[': {{"[", tLBracket}},
	']': {{"]", tRBracket}},
	'{': {{"{", tLBrace}},
	'}': {{"}", tRBrace}},
	',': {{",", tComma}},
	';': {{";", tSemicolon}},
	':': {{":", tColon}},
	'?': {{"?", tQuestion}},
	'~': {{"~", tTilde}},
	'>': {{">", tGreater}},
	'.': {{"...", tEllipsis}, {"..>", tClosedRange}, {"..", tRange}, {".", tDot}},
	'=': {{"===", tSame}, {"==", tEquality}, {"=>", tArrow}, {"=", tAssign}},
	'!': {{"!==", tNotSame}, {"!=", tEquality}, {"!", tBang}},
	'<': {{"<<=", tCompound}, {"<<", tShift}, {"<=", tOrdering}, {"<", tLess}},
	'+': {{"++", tIncDec}, {"+=", tCompound}, {"+", tPlus}},
	'-': {{"--", tIncDec}, {"-=", tCompound}, {"-", tMinus}},
	'*': {{"**", tPower}, {"*=", tCompound}, {"*", tStar}},
	'/': {{"/=", tCompound}, {"/", tSlash}},
	'%': {{"%=", tCompound}, {"%", tPercent}},
	'&': {{"&&", tAnd}, {"&=", tCompound}, {"&", tAmpersand}},
	'|': {{"||", tOr}, {"|=", tCompound}, {"|", tPipe}},
	'^': {{"^=", tCompound}, {"^", tCaret}},
}

// glued lists what ">" can start when it is an operator, longest first.
var glued = []symbol{{">>=", tCompound}, {">>", tShift}, {">=", tOrdering}}

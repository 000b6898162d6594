package syntax

// These methods close the node interfaces to other packages.

func (*NamedType) typeNode()    {}
func (*ArrayType) typeNode()    {}
func (*OptionalType) typeNode() {}
func (*PointerType) typeNode()  {}
func (*TupleType) typeNode()    {}
func (*FuncType) typeNode()     {}
func (*LaneCount) typeNode()    {}

func (*Var) stmtNode()         {}
func (*StaticDecl) stmtNode()  {}
func (*Block) stmtNode()       {}
func (*ExprStmt) stmtNode()    {}
func (*Destructure) stmtNode() {}
func (*Return) stmtNode()      {}
func (*Branch) stmtNode()      {}
func (*If) stmtNode()          {}
func (*While) stmtNode()       {}
func (*For) stmtNode()         {}
func (*With) stmtNode()        {}
func (*MatchStmt) stmtNode()   {}

func (*LiteralPattern) patternNode() {}
func (*RangePattern) patternNode()   {}
func (*TuplePattern) patternNode()   {}
func (*NamePattern) patternNode()    {}

func (*IntLit) exprNode()        {}
func (*FloatLit) exprNode()      {}
func (*CharLit) exprNode()       {}
func (*StringLit) exprNode()     {}
func (*BoolLit) exprNode()       {}
func (*NullLit) exprNode()       {}
func (*Interpolation) exprNode() {}
func (*Name) exprNode()          {}
func (*Member) exprNode()        {}
func (*TupleIndex) exprNode()    {}
func (*TypeExpr) exprNode()      {}
func (*SizeOf) exprNode()        {}
func (*Paren) exprNode()         {}
func (*TupleLit) exprNode()      {}
func (*ArrayLit) exprNode()      {}
func (*MapLit) exprNode()        {}
func (*Closure) exprNode()       {}
func (*MatchExpr) exprNode()     {}
func (*Call) exprNode()          {}
func (*Index) exprNode()         {}
func (*Try) exprNode()           {}
func (*Unary) exprNode()         {}
func (*IncDec) exprNode()        {}
func (*Binary) exprNode()        {}
func (*Range) exprNode()         {}
func (*Cast) exprNode()          {}
func (*Is) exprNode()            {}
func (*Conditional) exprNode()   {}
func (*Assign) exprNode()        {}

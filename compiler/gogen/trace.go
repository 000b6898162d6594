package gogen

import "pepcheck/internal/ir"

var traceTemplates = map[ir.Doing]string{
	ir.Receives: "_t.TraceReceives(&$1.Cell)",
	ir.Performs: "_t.TracePerforms(unsafe.Pointer($1))",
	ir.Queues:   "_t.TraceQueue(@, &$1.Cell, $2)",
	ir.Joins:    "_t.TraceWaits(@, header.Task, unsafe.Pointer($1))",
	ir.Lends:    "_t.TraceWaits(@, header.Pool, unsafe.Pointer($1))",
	ir.Selects:  "_t.TraceWaits(@, header.Select, nil)",
	ir.Naps:     "_t.TraceWaits(@, header.Sleep, nil)",
	ir.Limits:   "_t.TraceLimit($1)",
}

// trace translates ir.Trace.
func (f *function) trace(s *ir.Builtin) {
	code := traceTemplates[ir.Doing(s.Args[0].(*ir.Const).Text)]
	if s.Args[1].OperandType().Kind == ir.Fiber {
		code = "_t.TraceJoins(@, $1)"
	}
	f.effect("%s", f.expand(code, s.Args))
}

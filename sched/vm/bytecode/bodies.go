package bytecode

import "pepcheck/internal/ir"

// StandsFor returns the user's named function that a function value only hands over to, as in
// () => { serve(listener); }, or nil. Calls to the library may prepare its arguments.
func (f *Function) StandsFor() *ir.Func {
	f.delegates.Do(func() {
		var last *ir.Call
		plain := true
		ir.Walk(f.Source.Body, func(s ir.Stmt) {
			switch s := s.(type) {
			case *ir.Call:
				plain, last = plain && (last == nil || last.Func.Library && last.Dst != nil), s
			case *ir.Block:
				plain = plain && !s.Loop
			case *ir.New:
				plain = plain && s.Dst.Type.Invoke == nil
			}
		})
		if plain && last != nil && !last.Func.Library && !IsClosure(last.Func) {
			f.delegate = last.Func
		}
	})
	return f.delegate
}

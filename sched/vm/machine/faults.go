package machine

import "pepcheck/internal/ir"

// excusedByFault reports whether the running thread's failure, with this message, is that
// of test code which unwraps the error of an injected fault.
func (m *Machine) excusedByFault(message string) bool {
	return message == ir.InjectedUnwrap && m.IsTestCode(m.UserSpan())
}

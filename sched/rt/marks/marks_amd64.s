#include "textflag.h"

TEXT ·call(SB), NOSPLIT, $0-32
	BYTE $0x90
	RET

TEXT ·returned(SB), NOSPLIT, $0-8
	BYTE $0x90
	RET

TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVQ TLS, CX
	MOVQ 0(CX)(TLS*1), AX
	MOVQ AX, ret+0(FP)
	RET

// The stack cannot move while this runs. Each frame has the next one's address, and
// then its return address.
TEXT ·callers(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ frames+0(FP), DI
	MOVQ BP, SI
	XORQ AX, AX
next:
	TESTQ SI, SI
	JEQ  done
	MOVQ 8(SI), CX
	MOVQ CX, (DI)(AX*8)
	MOVQ (SI), SI
	INCQ AX
	CMPQ AX, $64
	JLT  next
done:
	MOVQ AX, ret+8(FP)
	RET

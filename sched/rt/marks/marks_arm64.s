#include "textflag.h"

TEXT ·call(SB), NOSPLIT, $0-32
	NOOP
	RET

TEXT ·returned(SB), NOSPLIT, $0-8
	NOOP
	RET

TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// As on amd64.
TEXT ·callers(SB), NOSPLIT|NOFRAME, $0-16
	MOVD frames+0(FP), R0
	MOVD R29, R1
	MOVD ZR, R2
next:
	CBZ  R1, done
	MOVD 8(R1), R3
	MOVD R3, (R0)(R2<<3)
	MOVD (R1), R1
	ADD  $1, R2
	CMP  $64, R2
	BLT  next
done:
	MOVD R2, ret+8(FP)
	RET

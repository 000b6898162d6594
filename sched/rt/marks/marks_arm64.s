#include "textflag.h"

TEXT ·call(SB), NOSPLIT, $0-32
	NOOP
	RET

TEXT ·returned(SB), NOSPLIT, $0-8
	NOOP
	RET

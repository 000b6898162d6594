#include "textflag.h"

TEXT ·call(SB), NOSPLIT, $0-32
	BYTE $0x90
	RET

TEXT ·returned(SB), NOSPLIT, $0-8
	BYTE $0x90
	RET

#include "textflag.h"

#define SUM(ADD) \
	MOVQ    lanes+0(FP), DI  \
	MOVQ    values+8(FP), SI \
	MOVQ    n+16(FP), CX     \
	VMOVDQU (DI), Y0         \
	VMOVDQU 32(DI), Y1       \
	VMOVDQU 64(DI), Y2       \
	VMOVDQU 96(DI), Y3       \
loop:                        \
	ADD     (SI), Y0, Y0     \
	ADD     32(SI), Y1, Y1   \
	ADD     64(SI), Y2, Y2   \
	ADD     96(SI), Y3, Y3   \
	ADDQ    $128, SI         \
	SUBQ    $16, CX          \
	JNZ     loop             \
	VMOVDQU Y0, (DI)         \
	VMOVDQU Y1, 32(DI)       \
	VMOVDQU Y2, 64(DI)       \
	VMOVDQU Y3, 96(DI)       \
	VZEROUPPER

TEXT ·sumLongsAVX2(SB), NOSPLIT, $0-24
	SUM(VPADDQ)
	RET

TEXT ·sumDoublesAVX2(SB), NOSPLIT, $0-24
	SUM(VADDPD)
	RET

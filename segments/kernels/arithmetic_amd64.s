#include "textflag.h"

#define ELEMENTWISE(OP) \
	MOVQ    dst+0(FP), DI      \
	MOVQ    a+8(FP), SI        \
	MOVQ    b+16(FP), DX       \
	MOVQ    n+24(FP), CX       \
	XORL    AX, AX             \
loop:                          \
	VMOVUPD (SI)(AX*8), Y0     \
	OP      (DX)(AX*8), Y0, Y0 \
	VMOVUPD Y0, (DI)(AX*8)     \
	ADDQ    $4, AX             \
	CMPQ    AX, CX             \
	JB      loop               \
	VZEROUPPER

TEXT ·addAVX2(SB), NOSPLIT, $0-32
	ELEMENTWISE(VADDPD)
	RET

TEXT ·subtractAVX2(SB), NOSPLIT, $0-32
	ELEMENTWISE(VSUBPD)
	RET

TEXT ·multiplyAVX2(SB), NOSPLIT, $0-32
	ELEMENTWISE(VMULPD)
	RET

TEXT ·divideAVX2(SB), NOSPLIT, $0-32
	ELEMENTWISE(VDIVPD)
	RET

#define BROADCAST(bits, x, y) \
	MOVQ         bits, AX \
	VMOVQ        AX, x    \
	VPBROADCASTQ x, y

// AVX2 cannot convert 64-bit integers. So each half is put in the mantissa of a
// large constant, the constants are subtracted exactly, and one addition rounds.
TEXT ·longsToDoublesAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	BROADCAST($0x4330000000000000, X13, Y13) // 2^52
	BROADCAST($0x4530000080000000, X14, Y14) // 2^84 + 2^63
	BROADCAST($0x4530000080100000, X15, Y15) // 2^84 + 2^63 + 2^52

loop:
	VMOVDQU  (SI), Y0
	VPBLENDD $0x55, Y0, Y13, Y1
	VPSRLQ   $32, Y0, Y0
	VPXOR    Y14, Y0, Y0
	VSUBPD   Y15, Y0, Y0
	VADDPD   Y1, Y0, Y0
	VMOVUPD  Y0, (DI)
	ADDQ     $32, SI
	ADDQ     $32, DI
	SUBQ     $4, CX
	JNZ      loop
	VZEROUPPER
	RET

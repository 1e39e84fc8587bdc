#include "textflag.h"

// Each loop compares eight values and stores one byte of the mask.

TEXT ·idsBetweenAVX2(SB), NOSPLIT, $0-32
	MOVQ         mask+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         low+24(FP), AX
	MOVL         span+28(FP), BX
	VMOVD        AX, X14
	VMOVD        BX, X15
	VPBROADCASTD X14, Y14
	VPBROADCASTD X15, Y15

loop:
	// In range exactly when value-low, unsigned, is at most span.
	VMOVDQU   (SI), Y0
	VPSUBD    Y14, Y0, Y0
	VPMINUD   Y15, Y0, Y1
	VPCMPEQD  Y0, Y1, Y0
	VMOVMSKPS Y0, AX
	MOVB      AX, (DI)
	ADDQ      $32, SI
	INCQ      DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET

#define LONGS_OUTSIDE(offset, bits) \
	VMOVDQU   offset(SI), Y0 \
	VPCMPGTQ  Y0, Y14, Y1    \
	VPCMPGTQ  Y15, Y0, Y2    \
	VPOR      Y1, Y2, Y0     \
	VMOVMSKPD Y0, bits

TEXT ·longsBetweenAVX2(SB), NOSPLIT, $0-40
	MOVQ         mask+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ low+24(FP), Y14
	VPBROADCASTQ high+32(FP), Y15

loop:
	LONGS_OUTSIDE(0, AX)
	LONGS_OUTSIDE(32, BX)
	SHLL $4, BX
	ORL  BX, AX
	NOTL AX
	MOVB AX, (DI)
	ADDQ $64, SI
	INCQ DI
	SUBQ $8, CX
	JNZ  loop
	VZEROUPPER
	RET

#define AT_LEAST $0x1d
#define AT_MOST $0x12
#define DOUBLES_INSIDE(offset, bits) \
	VMOVUPD   offset(SI), Y0        \
	VCMPPD    AT_LEAST, Y14, Y0, Y1 \
	VCMPPD    AT_MOST, Y15, Y0, Y2  \
	VANDPD    Y1, Y2, Y0            \
	VMOVMSKPD Y0, bits

TEXT ·doublesBetweenAVX2(SB), NOSPLIT, $0-40
	MOVQ         mask+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSD low+24(FP), Y14
	VBROADCASTSD high+32(FP), Y15

loop:
	DOUBLES_INSIDE(0, AX)
	DOUBLES_INSIDE(32, BX)
	SHLL $4, BX
	ORL  BX, AX
	MOVB AX, (DI)
	ADDQ $64, SI
	INCQ DI
	SUBQ $8, CX
	JNZ  loop
	VZEROUPPER
	RET

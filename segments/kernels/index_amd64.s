#include "textflag.h"

TEXT ·skipToPairAVX2(SB), NOSPLIT, $0-40
	MOVQ         text+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVQ         gap+16(FP), DX
	VPBROADCASTB first+24(FP), Y14
	VPBROADCASTB last+25(FP), Y15
	ADDQ         SI, DX
	XORL         AX, AX

loop:
	VPCMPEQB  (SI)(AX*1), Y14, Y0
	VPCMPEQB  (DX)(AX*1), Y15, Y1
	VPAND     Y0, Y1, Y0
	VPMOVMSKB Y0, BX
	TESTL     BX, BX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JB        loop
	JMP       done

found:
	BSFL BX, BX
	ADDQ BX, AX

done:
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

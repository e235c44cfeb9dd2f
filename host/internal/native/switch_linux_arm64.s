#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's siginfo_t and ucontext_t.
#define SIGINFO_CODE 8
#define SIGINFO_ADDRESS 16
#define UCONTEXT_R19 336
#define UCONTEXT_LR 424
#define UCONTEXT_SP 432
#define UCONTEXT_PC 440

#define SYS_KILL 129
#define SYS_RT_SIGACTION 134
#define SYS_GETPID 172

// LEAVE_GUEST makes enter return, given the control in R19 and the reason in R0. Go's calling
// convention for assembly preserves only the frame pointer and g, which guests leave alone.
#define LEAVE_GUEST \
	MOVD R0, control_reason(R19);     \
	MOVD control_goSP(R19), R0;       \
	MOVD R0, RSP;                     \
	MOVD control_goFP(R19), R29;      \
	MOVD control_goLink(R19), R30;    \
	MOVD ZR, control_goroutine(R19);  \
	RET

// func enter(c *control)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-8
	// See publishCode.
	MOVWU ·hasMembarrier(SB), R0
	CBNZW R0, synchronized
	ISB   $15

synchronized:
	MOVD c+0(FP), R19
	MOVD RSP, R0
	MOVD R0, control_goSP(R19)
	MOVD R29, control_goFP(R19)
	MOVD R30, control_goLink(R19)
	MOVD control_guestSP(R19), R0
	MOVD R0, RSP

	// Either the canceller sees the goroutine, or this sees the flag.
	ADD   $control_goroutine, R19, R0
	STLR  g, (R0)
	ADD   $control_cancelled, R19, R0
	LDARW (R0), R0
	CBNZW R0, cancelled
	MOVD  control_adapter(R19), R3
	CBZ   R3, resume
	MOVD  control_code(R19), R0
	MOVD  control_context(R19), R1
	MOVD  control_buffer(R19), R2
	CALL  (R3)
	MOVD  $const_leftByReturn, R0
	LEAVE_GUEST

cancelled:
	MOVD $const_leftCancelled, R0
	LEAVE_GUEST

resume:
	MOVD  control_buffer(R19), R9
	LDP   0(RSP), (R19, R20)
	LDP   16(RSP), (R21, R22)
	LDP   32(RSP), (R23, R24)
	LDP   48(RSP), (R25, R26)
	LDP   64(RSP), (R27, R29)
	FLDPD 80(RSP), (F8, F9)
	FLDPD 96(RSP), (F10, F11)
	FLDPD 112(RSP), (F12, F13)
	FLDPD 128(RSP), (F14, F15)
	MOVD  (const_savedBytes-8)(RSP), R30
	ADD   $const_savedBytes, RSP
	RET

// exit(f *hostFunc, buffer *uint64) is called by guests.
TEXT exit<>(SB), NOSPLIT|NOFRAME, $0
	SUB   $const_savedBytes, RSP, R2
	STP   (R19, R20), 0(R2)
	STP   (R21, R22), 16(R2)
	STP   (R23, R24), 32(R2)
	STP   (R25, R26), 48(R2)
	STP   (R27, R29), 64(R2)
	FSTPD (F8, F9), 80(R2)
	FSTPD (F10, F11), 96(R2)
	FSTPD (F12, F13), 112(R2)
	FSTPD (F14, F15), 128(R2)
	MOVD  R30, (const_savedBytes-8)(R2)
	MOVD  hostFunc_store(R0), R19
	MOVD  store_control(R19), R19
	MOVD  R2, control_guestSP(R19)
	MOVD  R0, control_context(R19)
	MOVD  R1, control_buffer(R19)
	MOVD  $const_leftToCall, R0
	LEAVE_GUEST

// stopped is where a thread goes on after the handler has stopped its guest.
TEXT stopped<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $const_leftBySignal, R0
	LEAVE_GUEST

// handler(signal int, info *siginfo_t, context *ucontext_t) is called by the kernel, on the
// thread's signal stack. It changes no register that a C function would preserve.
TEXT handler<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWU R0, R0
	MOVW  SIGINFO_CODE(R1), R3
	CMP   $const_insistenceCode, R3
	BNE   findStack
	MOVD  $const_insistence, R0

findStack:
	MOVD  UCONTEXT_SP(R2), R3
	MOVD  $·arenas(SB), R4
	SUB   $arena__size, R4

nextArena:
	ADD  $arena__size, R4
	ADD  $arena_size, R4, R5
	LDAR (R5), R5
	CBZ  R5, passOn
	MOVD arena_base(R4), R6
	SUB  R6, R3, R6
	CMP  R5, R6
	BHS  nextArena

	// The thread is on a guest's stack. R5 is to be its control.
	MOVD  arena_slotMask(R4), R5
	ORR   R3, R5
	SUB   $(const_controlBytes-1), R5
	CMP   $const_insistence, R0
	BEQ   interrupted
	CMP   $const_interruptSignal, R0
	BNE   fault

interrupted:
	MOVWU control_cancelled(R5), R6
	CBZ   R6, passOn
	B     stop

fault:
	MOVW SIGINFO_CODE(R1), R6 // not positive if a process sent the signal
	CMP  $0, R6
	BLE  passOn

stop:
	MOVD R0, control_signal(R5)
	MOVD SIGINFO_ADDRESS(R1), R6
	MOVD R6, control_faultAddress(R5)
	MOVD UCONTEXT_PC(R2), R6
	MOVD R6, (control_registers+registers_pc)(R5)
	MOVD R3, (control_registers+registers_sp)(R5)
	MOVD UCONTEXT_LR(R2), R6
	MOVD R6, (control_registers+registers_link)(R5)

	// Leave the guest's stack at once, so that a second signal finds nothing to stop.
	MOVD control_goSP(R5), R6
	MOVD R6, UCONTEXT_SP(R2)
	MOVD R5, UCONTEXT_R19(R2)
	MOVD $stopped<>(SB), R6
	MOVD R6, UCONTEXT_PC(R2)

	// Go sees every interrupt too, because the kernel may have merged one of its own with ours.
	CMP $const_interruptSignal, R0
	BEQ passOn

done:
	RET

passOn:
	MOVD $·previousHandlers(SB), R6
	MOVD (R6)(R0<<3), R6
	CMP  $const_ignoreSignal, R6
	BLS  done
	JMP  (R6)

GLOBL defaultAction<>(SB), NOPTR, $sigaction__size

// die(signal int) restores the default action, and sends the signal again.
TEXT die<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R0, R4
	MOVD $defaultAction<>(SB), R1
	MOVD ZR, R2
	MOVD $8, R3
	MOVD $SYS_RT_SIGACTION, R8
	SVC
	MOVD $SYS_GETPID, R8
	SVC
	MOVD R4, R1
	MOVD $SYS_KILL, R8
	SVC
	RET

// func dieAddress() uintptr
TEXT ·dieAddress(SB), NOSPLIT, $0-8
	MOVD $die<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// func exitAddress() uintptr
TEXT ·exitAddress(SB), NOSPLIT, $0-8
	MOVD $exit<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// func currentGoroutine() uintptr
TEXT ·currentGoroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

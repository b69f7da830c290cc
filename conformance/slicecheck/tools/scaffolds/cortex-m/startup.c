/* Runs an image on Arm's MPS2 board, as qemu-system-arm models it, and resumes by itself after a fault or a hang.
 * For another board, change the UART, the clock and the exit here, and the addresses in link.ld. */
#include <string.h>

#include "slicecheck_runner.h"

#ifndef FIRST
#define FIRST 0 /* the case to start from */
#endif
#ifndef TIMEOUT_MS
#define TIMEOUT_MS 10000 /* a kernel that is silent for this long has hung */
#endif

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVISOR REGISTER(0x40004010)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)
#define RESET_CONTROL REGISTER(0xE000ED0C)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)
enum { CLOCK_HZ = 25000000, TICK_MS = 100, RESUMING = 0x51CEC4EC };

extern unsigned char data_load[], data_start[], data_end[], bss_start[], bss_end[], stack_bottom[], stack_top[];
extern void (*init_start[])(void), (*init_end[])(void);

/* It survives a reset, and lies far from the buffers that a broken kernel overruns. */
__attribute__((section(".retained"))) static volatile struct { uint32_t mark, next; } retained;
static volatile uint32_t silent_ms;

void slicecheck_print(const char *line) {
  for (; *line; line++) {
    UART_DATA = (unsigned char)*line;
    while (UART_STATE & 1) {}
  }
  silent_ms = 0;
}

static void restart(void) {
  retained.mark = RESUMING;
  __asm__ volatile("dsb" ::: "memory");
  RESET_CONTROL = 0x05FA0004;
  for (;;) {}
}

/* What is printed during a case appears with it in the report. */
__attribute__((used)) void report_fault(const uint32_t *frame, const uint32_t *fresh_stack) {
  char text[] = "HardFault at pc 0x????????\n";
  /* After a stack overflow, there is no frame to read. */
  if ((uintptr_t)frame >= (uintptr_t)stack_bottom && frame + 8 <= fresh_stack) {
    for (int i = 0; i < 8; i++) text[18 + i] = "0123456789abcdef"[frame[6] >> (28 - 4 * i) & 15];
  }
  slicecheck_print(text);
  restart();
}

__attribute__((naked)) static void fault(void) {
  __asm__("mov r0, sp\n ldr r1, =stack_top\n mov sp, r1\n bl report_fault\n .ltorg");
}

static void tick(void) {
  if ((silent_ms += TICK_MS) <= TIMEOUT_MS) return;
  slicecheck_print("The watchdog ended a hang\n");
  restart();
}

/* Semihosting's SYS_EXIT, which ends qemu. */
__attribute__((naked)) static void leave(void) {
  __asm__("movs r0, #0x18\n ldr r1, =0x20026\n bkpt 0xab\n b .\n .ltorg");
}

void reset(void) {
#ifdef __ARM_FP
  COPROCESSOR_ACCESS |= 0xFu << 20;
  __asm__ volatile("dsb\n isb" ::: "memory");
#endif
  memcpy(data_start, data_load, (size_t)(data_end - data_start));
  memset(bss_start, 0, (size_t)(bss_end - bss_start));
  UART_DIVISOR = CLOCK_HZ / 115200;
  UART_CONTROL = 1;
  for (void (**init)(void) = init_start; init < init_end; init++) (*init)();
  SYSTICK_RELOAD = CLOCK_HZ / 1000 * TICK_MS - 1;
  SYSTICK_VALUE = 0;
  SYSTICK_CONTROL = 7;
  if (retained.mark != RESUMING) retained.next = FIRST;
  retained.mark = 0;
  if (!slicecheck_run(&retained.next)) restart();
  leave();
}

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*handlers[15])(void);
} vectors = {stack_top, {reset, fault, fault, fault, fault, fault, 0, 0, 0, 0, fault, fault, 0, fault, tick}};

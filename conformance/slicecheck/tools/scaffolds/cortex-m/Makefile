# Builds each image of a `c` export for a Cortex-M, and runs it under qemu. The logs are $(BUILD)/image-N.log.
#
#   make EXPORT=export KERNEL="my_kernel.c more.c"
#
# Needs Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-system-arm.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))

EXPORT ?= export
KERNEL ?= $(HERE)kernel.c
BUILD ?= build
# As given to `slicecheck export`. The stack is the runner's and the kernel's.
FLASH ?= 4M
RAM ?= 4M
STACK ?= 4K
CPU ?= cortex-m3
MACHINE ?= mps2-an385
# Such as -DFIRST=120, -DTIMEOUT_MS=500 or -DSLICECHECK_SPARE=4096.
DEFINES ?=

CC = arm-none-eabi-gcc
CFLAGS = -std=c99 -Os -g -Wall -Wextra -Werror -pedantic
LINK = -nostartfiles --specs=nano.specs -ffunction-sections -Wl,--gc-sections \
  -Wl,--defsym=FLASH_SIZE=$(FLASH),--defsym=RAM_SIZE=$(RAM),--defsym=STACK_SIZE=$(STACK) -T $(HERE)link.ld

IMAGES := $(patsubst $(EXPORT)/%.c,$(BUILD)/%,$(wildcard $(EXPORT)/image-*.c))
ifeq ($(IMAGES),)
$(error $(EXPORT) holds no image; run `slicecheck export --format c --out $(EXPORT)`)
endif

logs: $(IMAGES:=.log)
images: $(IMAGES:=.elf)

# Always rebuilt: a log that is older than the kernel or the flags would be a false verdict.
$(BUILD)/%.elf: $(EXPORT)/%.c fresh
	$(CC) -mcpu=$(CPU) -mthumb $(CFLAGS) $(DEFINES) -I$(EXPORT) $(LINK) -o $@ \
	  $< $(EXPORT)/slicecheck_runner.c $(HERE)startup.c $(KERNEL) $(LDLIBS)

# With -icount, time is counted in instructions, so a busy host cannot trip the watchdog.
$(BUILD)/%.log: $(BUILD)/%.elf
	qemu-system-arm -machine $(MACHINE) -nodefaults -display none -semihosting -icount 5 \
	  -serial file:$@ -kernel $<

fresh:
	mkdir -p $(BUILD)
	rm -f $(BUILD)/image-*.elf $(BUILD)/image-*.log

.PHONY: logs images fresh

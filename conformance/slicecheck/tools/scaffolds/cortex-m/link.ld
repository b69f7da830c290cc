/* Arm's MPS2 board. The Makefile gives the sizes, so an image that passes its budget does not link. */
MEMORY {
  FLASH (rx)    : ORIGIN = 0x00000000, LENGTH = FLASH_SIZE
  RAM (rw)      : ORIGIN = 0x20000000, LENGTH = RAM_SIZE
  RETAINED (rw) : ORIGIN = 0x01000000, LENGTH = 8 /* block RAM, in the role of backup registers */
}
ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.extab*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : ALIGN(4) { init_start = .; KEEP(*(SORT(.init_array.*) .init_array)) init_end = .; } > FLASH

  /* The stack comes first, so that it overflows out of RAM and not into variables. */
  .stack (NOLOAD) : { stack_bottom = .; . += STACK_SIZE; . = ALIGN(8); stack_top = .; } > RAM
  .data : ALIGN(4) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM AT > RAM
  .retained (NOLOAD) : { *(.retained) } > RETAINED
}

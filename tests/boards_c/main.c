/* Runs an image on the host: main FAULT FIRST. */
#include <stdio.h>
#include <stdlib.h>

#include "slicecheck_runner.h"

extern const char *fault;

void slicecheck_print(const char *line) {
  fputs(line, stdout);
  fflush(stdout);
}

int main(int argc, char **argv) {
  volatile uint32_t next = argc > 2 ? (uint32_t)atoi(argv[2]) : 0;
  if (argc > 1) fault = argv[1];
  return slicecheck_run(&next) ? 0 : 9;
}

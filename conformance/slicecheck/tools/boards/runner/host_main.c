/* Runs an image on a PC (POSIX), goes on after a crash or a hang, and judges what it sees.
 *
 *   cc -Iexport export/host/main.c export/slicecheck_runner.c export/image-1.c kernel.c -o check
 *   ./check > check.log
 *
 * The exit status is 0 if nothing failed, 1 if a case did, and 3 if the run is incomplete. The log is for
 * `slicecheck import`, which says why a case failed, and applies a baseline. */
#define _DEFAULT_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slicecheck_runner.h"

#ifndef TIMEOUT_SECONDS
#define TIMEOUT_SECONDS 30
#endif

/* What a case must do. A disputed one may refuse or give either answer, and an undefined one may do anything. */
enum { VALID, INVALID, DISPUTED, UNDEFINED };
typedef struct { uint32_t values, shapes; } answer; /* checksums */
typedef struct {
  const char *id; /* NULL for a control */
  uint32_t image; /* 0 if it was left out */
  int demand;
  uint32_t controls[2]; /* invalid: before it and after it. In a context: the operator alone, and its neighbours */
  answer answers[2];
} expectation;

#include "cases.inc"
enum { COUNT = sizeof cases / sizeof *cases, NAMED = 20 }; /* cases[0] is none */

/* From the mildest to the gravest. */
enum { NOT_RUN, PASSED, INCONCLUSIVE, SKIPPED, REFUSED, FAILED, CRASHED };
static const char *const words[] = {"not run", "passed", "inconclusive", "skipped", "refused", "failed", "crashed"};

/* It outlives the process that runs the kernel. */
static volatile struct state {
  uint32_t next, running, done;
  unsigned char outcomes[COUNT];
} *state;

static void record(uint32_t number, int outcome) {
  if (cases[number].demand == UNDEFINED && outcome != SKIPPED) outcome = PASSED;
  if (outcome > state->outcomes[number]) state->outcomes[number] = (unsigned char)outcome;
}

static int judge(const expectation *c, const char *status, int shapes_known, long differing, uint32_t values) {
  if (!strcmp(status, "unsupported") || !strcmp(status, "no-room")) return SKIPPED;
  if (!strcmp(status, "refused")) return c->demand == VALID ? REFUSED : PASSED;
  if (strcmp(status, "ok") != 0 || c->demand == INVALID || (c->demand == VALID && differing)) return FAILED;
  for (int i = 0; i < 2; i++) {
    if (values == c->answers[i].values && (!shapes_known || slicecheck_shapes == c->answers[i].shapes)) return PASSED;
  }
  return FAILED;
}

void slicecheck_print(const char *line) {
  static int reshaped;
  char kind[9], status[16];
  unsigned number;
  int at, run, stated;
  long differing, values;
  fputs(line, stdout);
  fflush(stdout);
  if (sscanf(line, "@sc1 %*s %u %8s%n", &number, kind, &at) != 2 || number >= COUNT) return;
  if (!strcmp(kind, "begin")) {
    state->running = number;
    alarm(TIMEOUT_SECONDS);
  } else if (!strcmp(kind, "shape")) {
    reshaped = 1;
  } else if (!strcmp(kind, "ran") &&
             sscanf(line + at, "%d %15s %*d %d %ld %ld", &run, status, &stated, &differing, &values) == 5) {
    record(number, judge(&cases[number], status, stated || reshaped, differing, (uint32_t)values));
    if (run == 1 || strcmp(status, "ok") != 0) state->running = 0;
    reshaped = 0;
  }
}

/* Runs the cases from state->next on in a new process. Returns whether that ended well. */
static int boot(void) {
  int status;
  const pid_t child = fork();
  if (child == 0) {
    state->done = (uint32_t)slicecheck_run(&state->next);
    exit(0);
  }
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    perror("slicecheck");
    exit(2);
  }
  if (!state->running) return status == 0;
  if (!WIFSIGNALED(status)) printf("The kernel exited with status %d\n", WEXITSTATUS(status));
  else printf("%s\n", WTERMSIG(status) == SIGALRM ? "The kernel hung" : strsignal(WTERMSIG(status)));
  fflush(stdout);
  record(state->running, CRASHED);
  state->running = 0;
  return 1;
}

/* A control in another image has not run here, so it neither confirms a refusal nor excuses a failure. */
static int controlled(uint32_t number) {
  const uint32_t *controls = cases[number].controls;
  const int own = state->outcomes[number], first = state->outcomes[controls[0]], second = state->outcomes[controls[1]];
  if (!controls[0] || own == NOT_RUN) return own;
  if (cases[number].demand != INVALID) {
    if (own == PASSED) return first >= FAILED ? first : own;
    return second > PASSED ? INCONCLUSIVE : own;
  }
  if (own >= REFUSED) return own;
  if ((first == PASSED && second >= REFUSED) || (second == PASSED && first >= REFUSED)) return FAILED;
  return own == PASSED && first != PASSED && second != PASSED ? INCONCLUSIVE : own;
}

static int verdict(int skips_fail) {
  unsigned counts[CRASHED + 1] = {0}, failures = 0, valid = 0, valid_passed = 0;
  for (uint32_t n = 1; n < COUNT; n++) {
    const int outcome = cases[n].image ? controlled(n) : SKIPPED;
    if (!cases[n].id || (cases[n].image && cases[n].image != slicecheck_image.number)) continue;
    counts[outcome]++;
    valid += cases[n].demand == VALID;
    valid_passed += cases[n].demand == VALID && outcome == PASSED;
    if ((outcome >= REFUSED || (outcome == SKIPPED && skips_fail)) && failures++ < NAMED) {
      fprintf(stderr, "%s: %s\n", words[outcome], cases[n].id);
    }
  }
  fprintf(stderr, "Image %u:", (unsigned)slicecheck_image.number);
  for (int outcome = NOT_RUN; outcome <= CRASHED; outcome++) {
    if (counts[outcome]) fprintf(stderr, "  %u %s", counts[outcome], words[outcome]);
  }
  fputc('\n', stderr);
  if (failures) return 1;
  if (counts[NOT_RUN]) return 3;
  if (valid ? valid_passed : counts[PASSED]) return 0;
  fputs("Nothing shows that the kernel works: no valid case passed\n", stderr);
  return 1;
}

int main(int argc, char **argv) {
  const int allow_skips = argc == 2 && !strcmp(argv[1], "--allow-skips");
  int sound = 1, status;
  uint32_t first;
  if (argc > 1 && !allow_skips) {
    fprintf(stderr, "usage: %s [--allow-skips]\n", argv[0]);
    return 2;
  }
  state = (struct state *)mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (state == MAP_FAILED) {
    perror("slicecheck");
    return 2;
  }
  do {
    first = state->next;
    sound &= boot();
  } while (!state->done && state->next > first);
  status = verdict(HAS_PROFILE && !allow_skips);
  if (!sound) fputs("The kernel's process also died outside any case\n", stderr);
  return sound ? status : 1;
}

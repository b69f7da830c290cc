/* Calls the kernel on each case of the table, and prints how its outputs differ from the table's. The host judges.
 * In slicecheck's tools/boards, table.py writes what this reads, and records.py reads what this prints. */
#include "slicecheck_runner.h"

#include <string.h>

enum { GUARD = 32, CHUNK = 32, MAX_RANK = 48, MAX_TEXT = 120, FENCE = 0xE1 };

/* A case runs twice, with other bytes around it, so that no unwritten or stray byte is right by chance. */
static const unsigned char POISON[2] = {0xA5, 0x5A}, INPUT_GUARD[2] = {0xC3, 0x69}, OUTPUT_GUARD[2] = {0x96, 0x3C};

typedef struct { const uint32_t *data; uint32_t size; } block; /* of the table; `size` is in bytes */
typedef struct { unsigned char *data; block original; } input;
typedef struct { block declared, reference; uint32_t size, stated; } output;

static struct {
  uint32_t number, run, bits, alignment, padding, num_inputs, num_outputs, lines;
  const uint32_t *cursor;
  unsigned char *free;
  const char *fault; /* a status that overrides the kernel's */
  input *inputs;
  output *outputs;
  slicecheck_tensor *tensors;
} now;

uint32_t slicecheck_shapes;

/* ---- The log ---- */

static char line[256];
static size_t length;

static uint32_t crc32_of(uint32_t crc, const void *data, size_t size) {
  static const uint32_t nibbles[16] = {
      0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
      0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C, 0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
  crc = ~crc;
  for (size_t i = 0; i < size; i++) {
    crc ^= ((const unsigned char *)data)[i];
    crc = crc >> 4 ^ nibbles[crc & 15];
    crc = crc >> 4 ^ nibbles[crc & 15];
  }
  return ~crc;
}

static void put(char c) {
  if (length < sizeof line - 12) line[length++] = c; /* the rest is for the checksum */
}

static void put_text(const char *text) {
  put(' ');
  for (int i = 0; i < MAX_TEXT && text[i]; i++) put(text[i] >= ' ' && text[i] <= '~' && text[i] != '@' ? text[i] : '?');
}

static void put_number(int32_t number) {
  uint32_t rest = number < 0 ? 0u - (uint32_t)number : (uint32_t)number, unit = 1;
  put(' ');
  if (number < 0) put('-');
  while (rest / unit >= 10) unit *= 10;
  for (; unit; unit /= 10) put((char)('0' + rest / unit % 10));
}

static char hex_digit(uint32_t value) { return "0123456789abcdef"[value & 15]; }

static void open_line(const char *kind) {
  memcpy(line, "@sc1", length = 4);
  put_text(slicecheck_image.export_id);
  put_number((int32_t)now.number);
  put_text(kind);
}

static void send_line(void) {
  const uint32_t crc = crc32_of(0, line, length);
  line[length++] = ' ';
  line[length++] = '@';
  for (int shift = 28; shift >= 0; shift -= 4) line[length++] = hex_digit(crc >> shift);
  memcpy(line + length, "\n", 2);
  slicecheck_print(line);
  now.lines++;
}

/* ---- The table, and buffers between guards ---- */

static uint32_t next_word(void) { return *now.cursor++; }

static block next_block(void) {
  block b;
  b.size = next_word();
  b.data = now.cursor;
  now.cursor += (b.size + 3) / 4;
  return b;
}

static size_t room(void) { return (size_t)(slicecheck_image.memory + slicecheck_image.memory_size - GUARD - now.free); }

/* In the second run, a buffer has no more alignment than was asked for. NULL if there is no room. */
static unsigned char *allocate(uint64_t size, uint32_t alignment, int fill, int guard) {
  const uintptr_t round = alignment > 16 ? alignment : 16;
  const size_t skip = (size_t)((0 - ((uintptr_t)now.free + GUARD)) & (round - 1)) + (now.run ? alignment % round : 0);
  unsigned char *data;
  if (skip + size + 2 * GUARD + now.padding > room()) {
    now.fault = "no-room";
    return NULL;
  }
  data = now.free + skip + GUARD;
  memset(data - GUARD, guard, (size_t)size + 2 * GUARD);
  memset(data, fill, (size_t)size);
  now.free = data + (size_t)size + GUARD;
  return data;
}

static void *allocate_plain(uint64_t size) { return allocate(size, 16, 0, 0); }

static uint32_t alignment_of(uint32_t bits) { return (bits + 7) / 8 > now.alignment ? (bits + 7) / 8 : now.alignment; }

static void *next_input(uint32_t bits) {
  input *in = &now.inputs[now.num_inputs++];
  in->original = next_block();
  in->data = allocate(in->original.size, alignment_of(bits), 0, INPUT_GUARD[now.run]);
  if (in->data) memcpy(in->data, in->original.data, in->original.size);
  return in->data;
}

/* More than any memory holds, if a length is negative. */
static uint64_t elements(int32_t rank, const int32_t *shape) {
  uint64_t count = 1;
  for (int32_t i = 0; i < rank; i++) {
    if (shape[i] < 0) return UINT64_C(1) << 40;
    count *= (uint32_t)shape[i];
    if (count >> 32) count = UINT64_C(1) << 32;
  }
  return count;
}

static int place_output(uint32_t i, int32_t rank, const int32_t *shape) {
  const uint64_t size = (elements(rank, shape) * now.bits + 7) / 8;
  if (!now.tensors[i].data || size != now.outputs[i].size) {
    unsigned char *data = allocate(size, alignment_of(now.bits), POISON[now.run], OUTPUT_GUARD[now.run]);
    if (!data) return 0;
    now.tensors[i].data = data;
    now.outputs[i].size = (uint32_t)size;
  }
  now.tensors[i].shape = shape;
  now.tensors[i].rank = rank;
  return 1;
}

static void next_outputs(void) {
  for (uint32_t i = 0; i < now.num_outputs && !now.fault; i++) {
    output *out = &now.outputs[i];
    out->declared = next_block();
    out->reference = next_block();
    place_output(i, (int32_t)(out->declared.size / 4), (const int32_t *)out->declared.data);
  }
}

static int guarded(const void *data, uint32_t size, unsigned char guard) {
  const unsigned char *before = (const unsigned char *)data - GUARD, *after = (const unsigned char *)data + size;
  for (int i = 0; i < GUARD; i++) {
    if (before[i] != guard || after[i] != guard) return 0;
  }
  return 1;
}

#include "slicecheck_call.inc"

/* ---- One run of one case ---- */

static const char *broken_contract(void) {
  for (uint32_t i = 0; i < now.num_inputs; i++) {
    const input *in = &now.inputs[i];
    if (memcmp(in->data, in->original.data, in->original.size) != 0) return "input-changed";
    if (!guarded(in->data, in->original.size, INPUT_GUARD[now.run])) return "past-input";
  }
  for (uint32_t i = 0; i < now.num_outputs; i++) {
    if (!guarded(now.tensors[i].data, now.outputs[i].size, OUTPUT_GUARD[now.run])) return "past-output";
  }
  return NULL;
}

/* Prints the chunks that differ from the reference, up to `limit` bytes in all. Adds them up in *differing. */
static void report_output(uint32_t i, uint32_t limit, uint32_t *differing) {
  const output *out = &now.outputs[i];
  unsigned char *data = (unsigned char *)now.tensors[i].data;
  if (now.bits == 4 && elements(now.tensors[i].rank, now.tensors[i].shape) & 1) data[out->size - 1] &= 15;
  for (uint32_t at = 0; at < out->size; at += CHUNK) {
    const uint32_t size = out->size - at < CHUNK ? out->size - at : (uint32_t)CHUNK;
    if (at + size <= out->reference.size && !memcmp(data + at, out->reference.data + at / 4, size)) continue;
    if (*differing < limit) {
      open_line("data");
      put_number((int32_t)i);
      put_number((int32_t)at);
      put(' ');
      for (uint32_t k = 0; k < 2 * size; k++) put(hex_digit((uint32_t)data[at + k / 2] >> (k % 2 ? 0 : 4)));
      send_line();
    }
    *differing += size;
  }
}

typedef enum { NO_OUTPUTS, OUTPUTS, ESCAPED } ending;

static ending run_once(const uint32_t *record, uint32_t run) {
  static const char *const statuses[] = {"ok", "refused", "unsupported"};
  const char *status = NULL, *message = NULL;
  uint32_t limit, differing = 0, crc = 0, stated = 1;
  int returned = -1, called, escaped;
  /* A write that runs out of the image's memory crosses a fence. Nothing in RAM can be trusted after that. */
  const uint32_t fenced = slicecheck_image.memory_size - 2 * GUARD;
  now.free = slicecheck_image.memory + GUARD;
  memset(now.free - GUARD, FENCE, GUARD);
  memset(now.free + fenced, FENCE, GUARD);
  now.run = run;
  now.cursor = record + 3;
  now.fault = NULL;
  now.num_inputs = now.lines = slicecheck_shapes = 0;
  limit = next_word();
  now.bits = next_word();
  now.num_outputs = next_word();
  now.outputs = (output *)allocate_plain(now.num_outputs * sizeof(output));
  now.tensors = (slicecheck_tensor *)allocate_plain(now.num_outputs * sizeof(slicecheck_tensor));
  called = !now.fault && call_kernel(&returned, &message);
  escaped = !guarded(slicecheck_image.memory + GUARD, fenced, FENCE);
  now.number = record[2];
  if (called) status = escaped ? "escaped" : broken_contract();
  if (!status) status = now.fault ? now.fault : returned >= 0 && returned <= 2 ? statuses[returned] : "bad-status";
  for (uint32_t i = 0; status == statuses[0] && i < now.num_outputs; i++) {
    report_output(i, limit, &differing);
    crc = crc32_of(crc, now.tensors[i].data, now.outputs[i].size);
    slicecheck_shapes = crc32_of(slicecheck_shapes, &now.tensors[i].rank, 4);
    slicecheck_shapes = crc32_of(slicecheck_shapes, now.tensors[i].shape, 4 * (size_t)now.tensors[i].rank);
    stated &= now.outputs[i].stated;
  }
  open_line("ran");
  put_number((int32_t)run);
  put_text(status);
  put_number((int32_t)now.lines);
  put_number((int32_t)stated);
  put_number((int32_t)differing);
  put_number((int32_t)crc);
  if (message && (status == statuses[1] || status == statuses[2])) put_text(message);
  send_line();
  return escaped ? ESCAPED : status == statuses[0] ? OUTPUTS : NO_OUTPUTS;
}

/* A record starts with its length in words, the checksum of the rest, and the case's number. */
int slicecheck_run(volatile uint32_t *next) {
  const uint32_t first = *next, *record = slicecheck_image.table, *end = record + slicecheck_image.table_words;
  now.number = first;
  open_line("start");
  put_number((int32_t)slicecheck_image.number);
  put_text(kernel_version());
  send_line();
  for (; record < end && record[0] >= 3 && record[0] <= (size_t)(end - record); record += record[0]) {
    ending ended;
    now.number = record[2];
    /* A damaged case is passed over: its outputs would say nothing about the kernel. */
    if (now.number < first || crc32_of(0, record + 2, 4 * (size_t)(record[0] - 2)) != record[1]) continue;
    open_line("begin");
    put_number((int32_t)first); /* a restart then shows even if its `start` line is lost */
    send_line();
    *next = now.number + 1;
    ended = run_once(record, 0);
    if (ended == OUTPUTS) ended = run_once(record, 1);
    if (ended == ESCAPED) return 0;
  }
  open_line("done");
  put_number((int32_t)slicecheck_image.number);
  send_line();
  return 1;
}

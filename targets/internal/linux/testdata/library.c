// Uses library.wat, twice over, as C or as C++. It prints "hi" and "ok".
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "library.h"
#include "twin.h"

#define CHECK(x) ((x) ? (void)0 : (printf("line %d: %s\n", __LINE__, #x), exit(1)))

enum { FAIL = -1, REENTER = -2, TRAP_INSIDE = -3, VISIT = -4, FAULT = -5, ENDLESS = -6 };

static volatile char *forbidden;
static sigjmp_buf recovery;
static volatile sig_atomic_t own_faults;
static library_instance *visited;

static void own_handler(int number, siginfo_t *info, void *context) {
  (void)context;
  own_faults = own_faults + (number == SIGSEGV && info->si_addr == (void *)forbidden);
  siglongjmp(recovery, 1);
}

static void late_handler(int number, siginfo_t *info, void *context) {
  if (!library_handle_signal(number, info, context)) own_handler(number, info, context);
}

static void install(void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
}

static void fault(void) {
  int before = own_faults;
  if (sigsetjmp(recovery, 1) == 0) *forbidden = 1;
  CHECK(own_faults == before + 1);
}

static sinter_status callback(library_instance *instance, int32_t n, int32_t *result) {
  switch (n) {
  case FAIL: return SINTER_USER + 1;
  case REENTER: return library_call_recurse(instance, 1000, result);
  case TRAP_INSIDE: *result = library_call_load(instance, -1, NULL); return SINTER_OK;
  case VISIT: return library_call_callback(visited, REENTER, result);
  case FAULT: fault(); return SINTER_OK;
  case ENDLESS: return library_call_callback(instance, ENDLESS, result);
  }
  *result = n + *(int *)library_user(instance);
  return SINTER_OK;
}

static sinter_status mix(library_instance *instance, int64_t a, float b, double c, sinter_v128 d, void *e, double *x, int64_t *y, sinter_v128 *z) {
  *x = b + c;
  *y = a + (e == instance);
  *z = d + d;
  return SINTER_OK;
}

static library_instance *make(int *user, int64_t *counter) {
  library_imports imports;
  memset(&imports, 0, sizeof imports);
  imports.user = user;
  imports.env_callback = callback;
  imports.env_mix = mix;
  imports.env_base = 40;
  imports.env_counter = counter;
  library_instance *instance;
  CHECK(library_new(&imports, &instance) == SINTER_OK);
  return instance;
}

static void check_traps(library_instance *instance) {
  int32_t r = 77;
  CHECK(library_call_load(instance, 1 << 20, &r) == SINTER_TRAP_MEMORY);
  CHECK(library_call_free(instance, 1, 0, &r, &r) == SINTER_TRAP_DIVIDE_BY_ZERO);
  CHECK(library_call_free(instance, INT32_MIN, -1, &r, &r) == SINTER_TRAP_OVERFLOW);
  CHECK(library_call_indirect(instance, 2, 0, &r) == SINTER_TRAP_SIGNATURE);
  CHECK(library_call_indirect(instance, 3, 0, &r) == SINTER_TRAP_NULL_ELEMENT);
  CHECK(library_call_indirect(instance, 4, 0, &r) == SINTER_TRAP_UNDEFINED_ELEMENT);
  CHECK(library_call_recurse(instance, -1, &r) == SINTER_TRAP_STACK);
  CHECK(r == 77);
}

static void *work(void *argument) {
  int64_t counter = 0;
  for (int i = 0; i < 2; i++) {
    library_instance *instance = make((int *)argument, &counter);
    check_traps(instance);
    int32_t r;
    CHECK(library_call_recurse(instance, 50000, &r) == SINTER_OK && r == 50000 + *(int *)argument);
    CHECK(library_call_count(instance) == SINTER_OK);
    library_free(instance);
  }
  CHECK(counter == 2);
  return NULL;
}

static void check_threads(void) {
  pthread_t threads[4];
  int users[4] = {1, 2, 3, 4};
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], &small, work, &users[i]) == 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static sinter_status twin_fail(twin_instance *instance, int32_t *result) {
  *result = 0;
  return twin_user(instance) ? SINTER_USER : SINTER_OK;
}

// The twin imports its memory and its table, and installs a handler in front of the library's.
static void check_twin(void) {
  twin_imports imports = {&imports, twin_fail};
  twin_instance *twin;
  CHECK(twin_new(&imports, &twin) == SINTER_USER && twin == NULL);
  imports.user = NULL;
  CHECK(twin_new(&imports, &twin) == SINTER_OK);
  int32_t r;
  CHECK(twin_call_load(twin, 5, &r) == SINTER_OK && r == 'x' && twin_memory_memory(twin, NULL)[5] == 'x');
  CHECK(twin_call_load(twin, 65536, &r) == SINTER_TRAP_MEMORY);
  twin_free(twin);
}

static int mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int lines = 0;
  for (int c; (c = getc(maps)) != EOF;) lines += c == '\n';
  fclose(maps);
  return lines;
}

int main(void) {
  forbidden = (char *)mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  install(own_handler);
  check_threads();
  check_twin();

  library_instance *instance;
  CHECK(library_new(NULL, &instance) == SINTER_ERROR_IMPORT && instance == NULL);
  library_free(NULL);
  int user = 100;
  int64_t counter = 0;
  instance = make(&user, &counter);
  visited = make(&user, &counter);
  CHECK(library_get_state(instance) == 141);
  library_set_state(instance, -5);
  CHECK(library_get_state(instance) == -5 && library_get_state(visited) == 141);

  int32_t q, r;
  CHECK(library_call_free(instance, -7, 2, &q, &r) == SINTER_OK && q == -3 && r == -1);
  CHECK(library_call_free(instance, 9, 2, NULL, &r) == SINTER_OK && r == 1);
  CHECK(library_call_a_b(instance, &q) == SINTER_OK && library_call_a_b_2(instance, &r) == SINTER_OK && q == 1 && r == 2);
  CHECK(library_call_indirect(instance, 1, 5, &r) == SINTER_OK && r == 105);
  sinter_v128 v = {1, 2, 3, 4};
  double x;
  int64_t y;
  CHECK(library_call_mix(instance, INT64_MIN, 0.5f, 2, v, instance, &x, &y, &v) == SINTER_OK);
  CHECK(x == 2.5 && y == INT64_MIN + 1 && v[0] == 2 && v[3] == 8);

  check_traps(instance);
  fault();
  CHECK(library_call_callback(instance, FAULT, &r) == SINTER_OK);
  CHECK(library_call_indirect(instance, 1, FAIL, &r) == SINTER_USER + 1);
  CHECK(library_call_callback(instance, TRAP_INSIDE, &r) == SINTER_OK && r == SINTER_TRAP_MEMORY);
  CHECK(library_call_callback(instance, VISIT, &r) == SINTER_OK && r == 1100);
  CHECK(library_call_callback(instance, ENDLESS, &r) == SINTER_TRAP_STACK);
  CHECK(library_call_exit(instance, 3) == SINTER_EXITED && library_exit_code(instance) == 3);
  CHECK(strcmp(library_message(SINTER_TRAP_DIVIDE_BY_ZERO), "integer divide by zero") == 0);

  size_t size;
  uint8_t *memory = library_memory_memory(instance, &size);
  CHECK(size == 65536 && memory[16] == 'h');
  CHECK(library_call_grow(instance, 3, &r) == SINTER_OK && r == -1);
  CHECK(library_call_grow(instance, 2, &r) == SINTER_OK && r == 1);
  CHECK(library_memory_memory(instance, &size) == memory && size == 3 * 65536);
  memory[size - 1] = 9;
  CHECK(library_call_load(instance, size - 1, &r) == SINTER_OK && r == 9);
  CHECK(library_call_load(visited, size - 1, &r) == SINTER_TRAP_MEMORY);
  CHECK(library_call_grow_table(instance, -1, &r) == SINTER_OK && r == -1);
  CHECK(library_call_grow_table(instance, 100000, &r) == SINTER_OK && r == 4);
  CHECK(library_call_indirect(instance, 100003, 21, &r) == SINTER_OK && r == 42);

  CHECK(library_call_open_root(instance, &r) == SINTER_OK && r == 76);
  CHECK(library_call_greet(instance, &r) == SINTER_OK && r == 0);

  int before = mappings();
  work(&user);
  CHECK(mappings() <= before);

  install(late_handler);
  CHECK(library_call_load(instance, -1, &r) == SINTER_TRAP_MEMORY);
  fault();
  library_free(instance);
  library_free(visited);
  puts("ok");
  return 0;
}

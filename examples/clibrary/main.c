// Links a WebAssembly library into a C program:
//
//   sinter build --emit obj -o stats.o stats.wat    # also writes stats.h
//   cc -o main main.c stats.o && ./main
#include <stdio.h>
#include <string.h>

#include "stats.h"

static sinter_status report(stats_instance *instance, int32_t count) {
  fprintf(stats_user(instance), "the module counted %d\n", count);
  return SINTER_OK;
}

static void print_mean(stats_instance *instance, int32_t count) {
  int32_t mean;
  sinter_status status = stats_call_mean(instance, 0, count, &mean);
  if (status == SINTER_OK) {
    printf("mean %d\n", mean);
  } else {
    printf("no mean: %s\n", stats_message(status));
  }
}

int main(void) {
  stats_imports imports = {.user = stdout, .env_report = report};
  stats_instance *instance;
  sinter_status status = stats_new(&imports, &instance);
  if (status != SINTER_OK) {
    fprintf(stderr, "%s\n", stats_message(status));
    return 1;
  }

  int32_t numbers[] = {10, 20, 30, 40};
  memcpy(stats_memory_memory(instance, NULL), numbers, sizeof numbers);
  print_mean(instance, 4);
  print_mean(instance, 0); // a trap, which the program outlives

  stats_free(instance);
  return 0;
}

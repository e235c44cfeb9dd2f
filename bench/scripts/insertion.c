#include "twin.h"

static void run(int r) {
  long n = 2500, seed = r;
  double *v = malloc(n * sizeof *v);
  for (long i = 0; i < n; i++) v[i] = seed = 16807 * seed % 2147483647;
  for (long i = 1; i < n; i++) {
    double x = v[i];
    long j = i - 1;
    for (; j >= 0 && v[j] > x; j--) v[j + 1] = v[j];
    v[j + 1] = x;
  }
  printf("%.0f\n", v[n / 2 - 1]);
  free(v);
}

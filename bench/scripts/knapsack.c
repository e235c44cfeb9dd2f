#include "twin.h"

static void run(int r) {
  int n = 200, capacity = 10000;
  double *best = calloc(capacity + 1, sizeof *best);
  for (int i = 1; i <= n; i++) {
    int weight = (i * 37 + r) % 91 + 5;
    double value = i * 53 % 97 + 1;
    for (int c = capacity; c >= weight; c--) {
      double t = best[c - weight] + value;
      if (t > best[c]) best[c] = t;
    }
  }
  printf("%.0f\n", best[capacity]);
  free(best);
}

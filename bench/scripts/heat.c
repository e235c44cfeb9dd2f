#include "twin.h"

static double relax(double *u, int m, int n) {
  double delta = 0;
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < m - 1; i++) {
      double *p = u + i + j * m, next = 0.25 * (p[-1] + p[1] + p[-m] + p[m]);
      delta = fmax(delta, fabs(next - *p));
      *p = next;
    }
  return delta;
}

static void run(int r) {
  double *plate = calloc(40 * 50, sizeof *plate);
  for (int j = 0; j < 50; j++) plate[j * 40] = 100 + r;
  int steps = 1;
  while (relax(plate, 40, 50) >= 1e-2) steps++;
  printf("%d %.6f\n", steps, plate[19 + 24 * 40]);
  free(plate);
}

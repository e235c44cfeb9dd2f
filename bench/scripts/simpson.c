#include "twin.h"

static double f(double x, double r) { return r / (1 + x * x); }

static void run(int r) {
  long n = 1500000;
  double h = 1.0 / n, s = f(0, r) + f(1, r);
  for (long k = 1; k < n; k++) s += (2 + 2 * (k % 2)) * f(k * h, r);
  printf("%.10f\n", s * h / 3);
}

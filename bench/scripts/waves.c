#include "twin.h"

static void run(int r) {
  long n = 600000;
  double s = 0;
  for (long k = 1; k <= n; k++) {
    double t = 20.0 * k / n;
    s = s + exp(-t / (r + 4)) * sin(3 * t) + log(1 + t) * cos(t) / pow(t, 0.3);
  }
  printf("%.6f\n", s / n);
}

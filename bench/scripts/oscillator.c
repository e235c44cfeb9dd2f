#include "twin.h"

static void slope(double mu, const double *y, double *d) {
  d[0] = y[1];
  d[1] = mu * (1 - y[0] * y[0]) * y[1] - y[0];
}

static void run(int r) {
  double mu = 1 + r / 1000.0, y[2] = {2, 0}, h = 1e-4, k1[2], k2[2], k3[2], k4[2], z[2];
  for (int k = 0; k < 200000; k++) {
    slope(mu, y, k1);
    for (int i = 0; i < 2; i++) z[i] = y[i] + h / 2 * k1[i];
    slope(mu, z, k2);
    for (int i = 0; i < 2; i++) z[i] = y[i] + h / 2 * k2[i];
    slope(mu, z, k3);
    for (int i = 0; i < 2; i++) z[i] = y[i] + h * k3[i];
    slope(mu, z, k4);
    for (int i = 0; i < 2; i++) y[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
  }
  printf("%.6f %.6f\n", y[0], y[1]);
}

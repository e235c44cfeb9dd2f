#include "twin.h"

enum { n = 130 };
double A[n][n], B[n][n], C[n][n]; // by columns

static void run(int r) {
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= n; i++) {
      A[j - 1][i - 1] = (double)(i + r) / (i + j);
      B[j - 1][i - 1] = (double)(i - j) / n;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++) s += A[k][i] * B[j][k];
      C[j][i] = s;
    }
  printf("%.6f\n", C[99][6]);
}

#include "twin.h"

enum { n = 900 };

static void run(int r) {
  double a[n], b[n], (*length)[n + 1] = calloc(n + 1, sizeof *length); // by columns
  for (int i = 1; i <= n; i++) {
    a[i - 1] = (i * i + r) % 7;
    b[i - 1] = (3 * i + i / 5) % 7;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double up = length[j + 1][i], left = length[j][i + 1];
      length[j + 1][i + 1] = a[i] == b[j] ? length[j][i] + 1 : up > left ? up : left;
    }
  printf("%.0f\n", length[n][n]);
  free(length);
}

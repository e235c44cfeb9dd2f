#include "twin.h"

static void run(int r) {
  long total = 0;
  for (int row = 1; row <= 200; row++)
    for (int col = 1; col <= 300; col++) {
      double cr = -2 + col / 100.0, ci = -1 + row / 100.0, zr = 0, zi = 0;
      int k = 0;
      for (; k < 100 + r && zr * zr + zi * zi <= 4; k++) {
        double t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = t;
      }
      total += k;
    }
  printf("%ld\n", total);
}

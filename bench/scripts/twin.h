// A twin does in C what the script of its name does. Its argument is the number of repeats.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run(int r);

int main(int argc, char **argv) {
  for (int r = 1; r <= (argc > 1 ? atoi(argv[1]) : 1); r++) run(r);
}

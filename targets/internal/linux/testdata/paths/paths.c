// Each line of input is "r PATH", which prints a file, or "w PATH", which makes one.
#include <stdio.h>

int main(void) {
  char op, path[4096], text[100];
  while (scanf(" %c %4095[^\n]", &op, path) == 2) {
    FILE *file = fopen(path, op == 'r' ? "r" : "w");
    if (!file) puts("missing");
    else if (op == 'r') puts(fgets(text, sizeof text, file));
    else fputs("made", file);
    if (file) fclose(file);
  }
}

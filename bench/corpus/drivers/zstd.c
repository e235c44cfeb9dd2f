/* usage: zstd FILE ROUNDS. Compresses with each family of match finder, and decompresses the results. */
#include "common.h"
#include "zstd.h"

int main(int argc, char **argv) {
  static const struct { int level, share; } settings[] = {{1, 1}, {3, 1}, {6, 1}, {9, 1}, {13, 4}, {17, 8}};
  size_t size;
  unsigned char *text = slurp(argv[1], &size), *back = malloc(size);
  size_t room = ZSTD_compressBound(size);
  unsigned char *packed = malloc(room);
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  ZSTD_DCtx *decompressor = ZSTD_createDCtx();
  for (int r = atoi(argv[2]); r > 0; r--) {
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
      size_t n = size / settings[i].share - r;
      size_t m = ZSTD_compressCCtx(compressor, packed, room, text + r, n, settings[i].level);
      if (ZSTD_isError(m)) return 1;
      for (int k = 0; k < 4; k++)
        if (ZSTD_decompressDCtx(decompressor, back, size, packed, m) != n) return 1;
      if (memcmp(back, text + r, n)) return 1;
      printf("level %d: %zu -> %zu %08x\n", settings[i].level, n, m, fnv(0, packed, m));
    }
  }
  return 0;
}

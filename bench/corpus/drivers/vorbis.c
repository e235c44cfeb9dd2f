/* usage: vorbis FILE ROUNDS. Decodes Ogg Vorbis audio to 16-bit samples. */
#define STB_VORBIS_NO_STDIO
#include <alloca.h>
#include "common.h"
#include "stb/stb_vorbis.h"

int main(int argc, char **argv) {
  size_t size;
  unsigned char *ogg = slurp(argv[1], &size);
  uint32_t h = 0;
  int channels = 0, rate = 0, frames = 0;
  for (int r = atoi(argv[2]); r > 0; r--) {
    short *samples;
    frames = stb_vorbis_decode_memory(ogg, size, &channels, &rate, &samples);
    if (frames <= 0) return 1;
    for (int i = 0; i < frames * channels; i++) h = h * 31 + samples[i];
    free(samples);
  }
  printf("%d frames, %d channels, %d Hz: %08x\n", frames, channels, rate, h);
  return 0;
}

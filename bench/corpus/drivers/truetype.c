/* usage: truetype FONT SIZES. Rasterises every glyph of a font, antialiased, at several sizes. */
#define STB_TRUETYPE_IMPLEMENTATION
#include "common.h"
#include "stb/stb_truetype.h"

int main(int argc, char **argv) {
  size_t size;
  stbtt_fontinfo font;
  if (!stbtt_InitFont(&font, slurp(argv[1], &size), 0)) return 1;
  for (int i = 0; i < atoi(argv[2]); i++) {
    float pixels = 9 + 1.5f * (i % 24), scale = stbtt_ScaleForPixelHeight(&font, pixels);
    uint32_t h = 0;
    for (int glyph = 0; glyph < font.numGlyphs; glyph++) {
      int width, height;
      float shift = rnd() % 4 * 0.25f;
      unsigned char *bitmap = stbtt_GetGlyphBitmapSubpixel(&font, scale, scale, shift, 0, glyph, &width, &height, 0, 0);
      if (bitmap) h = fnv(h, bitmap, width * height);
      stbtt_FreeBitmap(bitmap, 0);
    }
    printf("%d glyphs at %.1f: %08x\n", font.numGlyphs, pixels, h);
  }
  return 0;
}

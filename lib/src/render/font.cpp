#include "render/font.hpp"

#include <cmath>

#include "phasor/text.hpp"

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

namespace phasor::embedded {
extern const std::string_view font;
}

namespace phasor::render {
namespace {

const stbtt_fontinfo& face() {
  static const stbtt_fontinfo loaded = [] {
    stbtt_fontinfo info{};
    stbtt_InitFont(&info, reinterpret_cast<const unsigned char*>(embedded::font.data()), 0);
    return info;
  }();
  return loaded;
}

/// Calls place(glyph, x) for each character, and returns the width.
template <class Place>
double lay_out(std::string_view text, float scale, const Place& place) {
  double x = 0;
  for (int previous = 0; !text.empty();) {
    const int glyph = stbtt_FindGlyphIndex(&face(), static_cast<int>(pop_character(text)));
    x +=
        scale * static_cast<float>(stbtt_GetGlyphKernAdvance(&face(), std::exchange(previous, glyph), glyph));
    place(glyph, x);
    int advance = 0;
    stbtt_GetGlyphHMetrics(&face(), glyph, &advance, nullptr);
    x += scale * static_cast<float>(advance);
  }
  return x;
}

float scale_for(double size) { return stbtt_ScaleForMappingEmToPixels(&face(), static_cast<float>(size)); }

}  // namespace

double text_width(std::string_view text, double size) {
  return lay_out(text, scale_for(size), [](int, double) {});
}

TextMask rasterize(std::string_view text, double size, double offset) {
  const float scale = scale_for(size);
  const int margin = static_cast<int>(size) + 2;
  const int width = static_cast<int>(text_width(text, size)) + 2 * margin;
  const int height = 2 * margin;
  TextMask mask{Array<std::uint8_t>({static_cast<std::size_t>(height), static_cast<std::size_t>(width)}, 0),
                margin, margin * 4 / 3};
  lay_out(text, scale, [&](int glyph, double pen) {
    const double whole = std::floor(pen + offset);
    int columns = 0;
    int rows = 0;
    int left = 0;
    int top = 0;
    unsigned char* bitmap =
        stbtt_GetGlyphBitmapSubpixel(&face(), scale, scale, static_cast<float>(pen + offset - whole), 0,
                                     glyph, &columns, &rows, &left, &top);
    for (int i = 0; bitmap != nullptr && i < rows * columns; ++i) {
      const int x = mask.left + static_cast<int>(whole) + left + i % columns;
      const int y = mask.baseline + top + i / columns;
      if (x >= 0 && x < width && y >= 0 && y < height)
        mask.coverage.row(y)[x] = std::min(255, mask.coverage.row(y)[x] + bitmap[i]);
    }
    stbtt_FreeBitmap(bitmap, nullptr);
  });
  return mask;
}

}  // namespace phasor::render

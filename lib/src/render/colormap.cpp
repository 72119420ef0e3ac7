#include "phasor/render/colormap.hpp"

#include "core/numeric.hpp"

namespace phasor::render {
namespace {

/// Every 15th colour of the maps by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
using Stops = std::array<std::uint32_t, 18>;
constexpr Stops magma{0x000004, 0x090720, 0x1A1042, 0x311165, 0x4A1079, 0x621980,
                      0x792282, 0x912B81, 0xAA337D, 0xC23B75, 0xD9466B, 0xEC5860,
                      0xF7725C, 0xFC8E64, 0xFEAA74, 0xFEC68A, 0xFDE2A3, 0xFCFDBF};
constexpr Stops inferno{0x000004, 0x0A0722, 0x1E0C45, 0x380962, 0x510E6C, 0x69166E,
                        0x801F6C, 0x982766, 0xB0315B, 0xC63D4D, 0xD94D3D, 0xE9612B,
                        0xF47918, 0xFA9407, 0xFCB014, 0xF8CD37, 0xF2EA69, 0xFCFFA4};
constexpr Stops viridis{0x440154, 0x481769, 0x472A7A, 0x433D84, 0x3D4E8A, 0x355E8D,
                        0x2E6D8E, 0x297B8E, 0x23898E, 0x1F978B, 0x21A585, 0x2EB37C,
                        0x46C06F, 0x65CB5E, 0x89D548, 0xB0DD2F, 0xD8E219, 0xFDE725};

Rgb between(const Stops& stops, int level) {
  const Rgb below = from_hex(stops[level / 15]);
  const Rgb above = from_hex(stops[std::min(level / 15 + 1, 17)]);
  Rgb colour{};
  for (std::size_t c = 0; c < 3; ++c)
    colour[c] = static_cast<std::uint8_t>((below[c] * (15 - level % 15) + above[c] * (level % 15) + 7) / 15);
  return colour;
}

/// A circle of constant lightness and chroma in the Oklab colour space, from red.
Rgb around_hue_circle(int level) {
  constexpr double lightness = 0.75;
  constexpr double chroma = 0.127;
  const double a = chroma * std::cos(2 * pi * level / 256 + 0.4);
  const double b = chroma * std::sin(2 * pi * level / 256 + 0.4);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  const auto encoded = [](double light) {
    light = std::clamp(light, 0.0, 1.0);
    return static_cast<std::uint8_t>(
        std::lround(255 * (light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055)));
  };
  return {encoded(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          encoded(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          encoded(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace

Palette palette_of(Colormap colormap) {
  Palette palette{};
  for (int level = 0; level < 256; ++level) {
    switch (colormap) {
      case Colormap::gray:
        palette[level] = from_hex(0x010101 * level);
        break;
      case Colormap::magma:
        palette[level] = between(magma, level);
        break;
      case Colormap::inferno:
        palette[level] = between(inferno, level);
        break;
      case Colormap::viridis:
        palette[level] = between(viridis, level);
        break;
      case Colormap::cyclic:
        palette[level] = around_hue_circle(level);
        break;
    }
  }
  return palette;
}

}  // namespace phasor::render

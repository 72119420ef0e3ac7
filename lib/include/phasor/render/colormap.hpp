#pragma once

#include <array>
#include <cstdint>

namespace phasor::render {

using Rgb = std::array<std::uint8_t, 3>;
using Palette = std::array<Rgb, 256>;

/// All are perceptually uniform. `cyclic` is for angles.
enum class Colormap { gray, magma, inferno, viridis, cyclic };

Palette palette_of(Colormap colormap);

constexpr Rgb from_hex(std::uint32_t hex) {
  return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8),
          static_cast<std::uint8_t>(hex)};
}

}  // namespace phasor::render

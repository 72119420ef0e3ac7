#pragma once

#include "phasor/texture.hpp"

namespace phasor {

/// Superseded by TextureOptions.
inline TextureMap map_texture(Engine& engine, const ArrayView& image, std::size_t side) {
  // A side of 0 is too small here, and does not stand for the whole image.
  return map_texture(engine, image, TextureOptions{std::max<std::size_t>(side, 1)});
}

/// Superseded by bytes_needed. This is for each pixel of a megapixel image, on one thread.
inline double map_texture_bytes(std::size_t side) {
  constexpr std::size_t length = 1024;
  return bytes_needed(Engine({.threads = 1}), TextureOptions{side}, length, length) / (length * length);
}

}  // namespace phasor

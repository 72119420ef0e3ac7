#pragma once

#include <array>
#include <string>

#include "phasor/text.hpp"
#include "phasor/window.hpp"

namespace phasor::render {

/// For a subtitle: "Hann window".
inline std::string window_title(Taper window) {
  constexpr std::array names{"no", "Hann", "Hamming", "Blackman", "Blackman-Harris", "flat-top", "Kaiser"};
  const std::string name = names.at(static_cast<std::size_t>(window.shape));
  return name + " window" + (window == Window::kaiser ? " of beta " + rounded(window.beta) : "");
}

}  // namespace phasor::render

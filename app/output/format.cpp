#include "output/format.hpp"

#include <algorithm>
#include <array>

#include "phasor/text.hpp"

namespace phasor::app {
namespace {

constexpr std::array names{"csv", "tsv", "json", "npy",  "png",  "tif", "pgm",
                           "ppm", "svg", "wav",  "flac", "aiff", "raw"};

}  // namespace

std::vector<std::string> format_names() { return {names.begin(), names.end()}; }
std::string name_of(Format format) { return names[static_cast<std::size_t>(format)]; }

std::optional<Format> format_named(const std::string& name) {
  const std::string lower = lowercase(name);
  if (lower == "tiff") return Format::tif;
  if (lower == "aif") return Format::aiff;
  const auto* found = std::ranges::find(names, lower);
  return found != names.end() ? std::optional(static_cast<Format>(found - names.begin())) : std::nullopt;
}

}  // namespace phasor::app

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace phasor::app {

enum class Format { csv, tsv, json, npy, png, tif, pgm, ppm, svg, wav, flac, aiff, raw };

std::vector<std::string> format_names();
std::string name_of(Format format);
/// By a name or an extension, in any case.
std::optional<Format> format_named(const std::string& name);

constexpr bool is_text(Format format) { return format <= Format::json; }
constexpr bool is_audio(Format format) { return format >= Format::wav; }

}  // namespace phasor::app

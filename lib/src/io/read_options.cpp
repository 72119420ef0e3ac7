#include "io/read_options.hpp"

#include <cmath>

namespace phasor::io {

void reject_senseless_options(const ReadOptions& options) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorKind::usage, rule);
  };
  const auto is_size = [](double value) { return value >= 0 && std::isfinite(value); };
  require(is_size(options.rate), "a rate must be finite and above 0");
  require(is_size(options.start.value_or(Duration{}).value) &&
              is_size(options.duration.value_or(Duration{}).value),
          "a start and a duration must be finite and not negative");
  require(options.decimal_mark == 0 || options.decimal_mark == '.' || options.decimal_mark == ',',
          "the decimal mark must be a point or a comma");
  require(!(options.raw_audio && options.raw_array) &&
              !(options.text_array && (options.raw_audio || options.raw_array)),
          "a file has one layout: headerless audio, a headerless array or a text array");
  require(!options.raw_array || !options.raw_array->shape.empty(), "a headerless array needs a shape");
  if (options.text_array && options.text_array->layout.shape.empty())
    throw Error(ErrorKind::usage, codes::text_array_unshaped, "numbers in text need a type and a shape");
  if (const std::optional<RawAudio>& raw = options.raw_audio) {
    require(is_size(raw->rate) && raw->rate > 0 && raw->channels > 0,
            "headerless audio needs a rate and at least one channel");
    require(!raw->is_iq || raw->channels == 2, "headerless I/Q has two channels");
  }
}

}  // namespace phasor::io

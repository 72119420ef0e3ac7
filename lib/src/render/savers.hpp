#pragma once

#include "phasor/render/formats.hpp"

/// The functions that the table of output formats points to.
namespace phasor::render {

void save_text(const Result& result, const Target& target);
void save_npy(const Result& result, const Target& target);
/// The array is named after the file.
void save_c_header(const Result& result, const Target& target);
void save_raw(const Result& result, const Target& target);
void save_tiff(const Result& result, const Target& target);
void save_svg(const Result& result, const Target& target);
void save_sound(const Result& result, const Target& target);
/// Samples, a picture or a figure, through the format's write_pixels.
void save_pixels(const Result& result, const Target& target);
void write_png_pixels(const ArrayView& pixels, const Result& result, const Target& target);
void write_netpbm_pixels(const ArrayView& pixels, const Result& result, const Target& target);

/// A result's array, or else its table's numbers.
class ExactValues {
 public:
  explicit ExactValues(const Result& result)
      : numbers_(result.array ? Array<double>() : table_of(result, false).numbers()),
        view_(result.array ? result.array() : numbers_) {}

  const ArrayView& view() const { return view_; }

 private:
  Array<double> numbers_;
  ArrayView view_;
};

[[noreturn]] inline void fail_unfit(const Target& target, const std::string& cause, Code code = {}) {
  throw Error(ErrorKind::usage, code, cause).with_subject(target.sink.name());
}

}  // namespace phasor::render

#pragma once

#include "core/listener.hpp"
#include "phasor/render/writer.hpp"

/// The functions that the table of output formats points to.
namespace phasor::render {

/// Writes the pieces of a result to one target, as they come.
class Encoder {
 public:
  virtual ~Encoder() = default;
  /// There is at least one piece. A block or a page is its array.
  virtual void append(const Result& piece) = 0;
  virtual void finish() = 0;
};

/// Each gives null for pieces that its format cannot take one at a time.
std::unique_ptr<Encoder> open_text(const Target& target, const WriterOptions& options);
std::unique_ptr<Encoder> open_npy(const Target& target, const WriterOptions& options);
std::unique_ptr<Encoder> open_raw(const Target& target, const WriterOptions& options);
std::unique_ptr<Encoder> open_sound(const Target& target, const WriterOptions& options);
std::unique_ptr<Encoder> open_tiff(const Target& target, const WriterOptions& options);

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

/// As `quantized`, but `count` hears how many values were clipped.
Result quantized_counting(const Result& result, const Quantization& format,
                          std::function<void(std::size_t clipped)> count);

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

/// Target::warn is never empty, so it cannot come first as it does in other options.
inline Listener listener_of(const Target& target) {
  return Listener(target.notify ? target.notify : target.warn);
}

[[noreturn]] inline void fail_unfit(const Target& target, const std::string& cause, Code code = {}) {
  throw Error(ErrorKind::usage, code, cause).with_subject(target.sink.name());
}

}  // namespace phasor::render

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/error.hpp"
#include "phasor/units.hpp"

/// Reading and writing files. This header needs the CMake target phasor::io.
namespace phasor::io {

enum class Kind { audio, image, array };

struct ChannelChoice {
  enum Mode {
    mix,    ///< the mean of audio channels, or an image's luma
    all,    ///< channels on a leading axis
    keep,   ///< as `all`, but a lone channel gets no axis
    index,  ///< one channel by its number
    alpha,
  };
  Mode mode = mix;
  std::size_t number = 0;
  /// The number names red, green or blue, which a grey image has too.
  bool is_colour = false;
};

/// A time in seconds, or a count of samples.
struct Duration {
  double value = 0;
  bool in_seconds = false;

  double samples(double rate) const { return in_seconds ? value * rate : value; }
};

struct Rectangle {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

enum class Encoding { u8, s8, s16, s24, s32, f32, f64, mulaw, alaw };

/// The layout of headerless audio.
struct RawAudio {
  Encoding encoding = Encoding::s16;
  bool big_endian = false;
  double rate = 0;
  std::size_t channels = 1;
};

/// The layout of a headerless array.
struct RawArray {
  ElementType type = ElementType::float32;
  Shape shape = {};
  bool big_endian = false;
  /// Pairs of `type` are complex numbers.
  bool pairs = false;
};

using phasor::Notify;

struct ReadOptions {
  ChannelChoice channel = {};
  std::optional<Duration> start = {};
  std::optional<Duration> duration = {};
  std::optional<Rectangle> crop = {};
  std::optional<RawAudio> raw_audio = {};
  std::optional<RawArray> raw_array = {};
  /// Makes an array of one or two axes a signal with this rate. 0 for none.
  double rate = 0;
  /// The decimal mark of text, '.' or ','. 0 works it out.
  char decimal_mark = 0;
  /// Mixes channels in double precision.
  bool precise = false;
  /// What the caller will allocate for each pixel or element, so that too large a job is refused before
  /// decoding.
  double working_bytes = 0;
  /// Hears how something unclear was read.
  Notify notify = {};
  /// Hears that part of the data is missing or was left out.
  Notify warn = {};
  /// One page of a stack, counted from 0.
  std::optional<std::size_t> page = {};
};

/// Frequencies that a table gave for each row or each column of bins.
struct FrequencyColumn {
  std::string name;
  bool by_row = false;
  std::vector<double> values;
};

struct Data {
  Kind kind = Kind::array;
  /// "png", "wav", "csv" and so on.
  std::string format;
  /// Audio is [samples] with full scale at 1, and an image [height, width] or [pages, height, width].
  /// Channels come before those axes.
  AnyArray values;
  bool has_channel_axis = false;
  double rate = 0;
  /// The type in the file, before any mixing.
  ElementType stored_type = ElementType::float32;
  /// An ImageJ TIFF's pixel size.
  std::optional<PixelSize> calibration;
  /// Text that held one value on each line.
  bool is_column = false;
  std::vector<FrequencyColumn> frequencies;
  /// The value of white, where an image states one below its type's largest.
  std::optional<double> white = {};

  bool is_text() const { return format == "csv" || format == "tsv"; }
};

/// Reads a whole file of any supported format, which its content decides. "-" is standard input.
Data load(const std::string& path, const ReadOptions& options = {});

/// Writes an NPY file, whole or not at all.
void save_npy(const std::string& path, const ArrayView& values);

}  // namespace phasor::io

namespace phasor::codes {
/// The content matches no format; it may be headerless.
inline constexpr Code unknown_format{"unknown_format"};
/// A headerless array is not as large as its layout says.
inline constexpr Code wrong_raw_size{"wrong_raw_size"};
/// Headerless audio ends inside a frame.
inline constexpr Code unfinished_frame{"unfinished_frame"};
/// The channel choice does not fit the file.
inline constexpr Code no_such_channel{"no_such_channel"};
/// The crop reaches beyond the image.
inline constexpr Code crop_outside{"crop_outside"};
/// Audio cannot be cropped.
inline constexpr Code crop_of_audio{"crop_of_audio"};
/// Only a signal has a start and a duration.
inline constexpr Code span_of_image{"span_of_image"};
/// The start lies after the last sample.
inline constexpr Code start_beyond_end{"start_beyond_end"};
/// An image cannot take a rate.
inline constexpr Code rate_of_image{"rate_of_image"};
/// The file has a rate of its own.
inline constexpr Code rate_not_used{"rate_not_used"};
/// The values are no signal until they are given a rate.
inline constexpr Code needs_rate{"needs_rate"};
/// The steps of a time column differ.
inline constexpr Code uneven_time{"uneven_time"};
/// A mark could part decimals or group thousands.
inline constexpr Code ambiguous_decimal{"ambiguous_decimal"};
/// Commas were read as decimal marks.
inline constexpr Code assumed_decimal_comma{"assumed_decimal_comma"};
/// Commas were read as parting cells.
inline constexpr Code maybe_decimal_comma{"maybe_decimal_comma"};
}  // namespace phasor::codes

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
    listed,  ///< the channels of a signal that `names` lists, in that order
  };
  Mode mode = mix;
  std::size_t number = 0;
  /// The number names red, green or blue, which a grey image has too.
  bool is_colour = false;
  /// For `listed`: names of a table's columns, or numbers from 0. Under any other mode, a table that has a
  /// column of this name gives that column instead, so that one called "right" or "alpha" can be chosen.
  std::vector<std::string> names = {};
};

/// A time in seconds, or a count of samples.
struct Duration {
  double value = 0;
  bool in_seconds = false;

  double samples(double rate) const { return in_seconds ? value * rate : value; }
};

using phasor::Rectangle;

enum class Encoding { u8, s8, s16, s24, s32, f32, f64, mulaw, alaw };

/// The layout of headerless audio.
struct RawAudio {
  Encoding encoding = Encoding::s16;
  bool big_endian = false;
  double rate = 0;
  std::size_t channels = 1;
  /// The two channels are I and Q, as radios store them. Unsigned bytes are then centred on 127.5.
  bool is_iq = false;
};

/// The layout of a headerless array.
struct RawArray {
  ElementType type = ElementType::float32;
  Shape shape = {};
  bool big_endian = false;
  /// Pairs of `type` are complex numbers.
  bool pairs = false;
};

/// The layout of the numbers in a log, a hex dump or a C array.
struct TextArray {
  /// An axis of length 0, of which there may be one, takes its length from the count of numbers.
  RawArray layout = {};
  /// Numbers are hexadecimal even without 0x.
  bool hex = false;
  /// Only the lines that hold this text are read, from just after it.
  std::string match = {};
};

/// The column that holds a table's time.
struct TimeColumn {
  /// Its name, or its number among all of the table's columns, from 0.
  std::string column;
  /// "ms" and so on. Empty leaves the unit to the table.
  std::string unit = {};
};

/// How the rows of a table with uneven times are put on an even grid.
enum class Resampling {
  automatic,  ///< as `cubic` for jitter and a few lost samples; steps that are uneven throughout are refused
  never,      ///< rows stay as they are, and are refused unless their times are nearly even
  cubic,
  linear,
  hold,  ///< each value lasts until the next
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
  /// Hears how something unclear was read, and that part of the data is missing or was left out.
  Notify notify = {};
  /// Superseded by `notify`.
  Notify warn = {};
  /// One page of a stack, counted from 0.
  std::optional<std::size_t> page = {};
  /// Takes the two channels that `channel` leaves as I and Q.
  bool iq = false;
  /// Overrules what a table says about its time.
  std::optional<TimeColumn> time = {};
  /// With `cubic`, `linear` or `hold`, `rate` is that of the grid. Otherwise it overrules a table's times.
  Resampling resample = Resampling::automatic;
  std::optional<TextArray> text_array = {};
  /// The threads that parse a long table, or help with a large image. 0 uses every core that the process may
  /// use.
  unsigned threads = 0;
  /// Further working_bytes, which depend on the size of a plane.
  std::function<double(std::size_t height, std::size_t width)> working_bytes_at = {};
  /// What messages call the file. Empty for its path.
  std::string name = {};
};

/// Frequencies that a table gave for each row or each column of bins.
struct FrequencyColumn {
  std::string name;
  bool by_row = false;
  std::vector<double> values;
};

/// How the pages of a stack are spread over time and depth. Each page carries those of its whole stack.
struct StackAxes {
  std::size_t frames = 1;
  std::size_t slices = 1;
  /// The pages run through all frames of one slice before the next slice. Usually it is the other way round.
  bool slices_outermost = false;
  /// Between slices, in the unit of the calibration. 0 if unknown.
  double spacing = 0;
  /// Between frames. 0 if unknown.
  double interval_s = 0;

  bool is_hyperstack() const { return frames > 1 && slices > 1; }
  std::size_t frame_of(std::size_t page) const { return slices_outermost ? page % frames : page / slices; }
  std::size_t page_of(std::size_t frame, std::size_t slice) const {
    return slices_outermost ? slice * frames + frame : frame * slices + slice;
  }
};

/// Values, and what their file says that they mean.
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
  /// The pixel size that the file states.
  std::optional<PixelSize> calibration;
  /// Text that held one value on each line.
  bool is_column = false;
  std::vector<FrequencyColumn> frequencies;
  /// The value of white, where an image states one below its type's largest.
  std::optional<double> white = {};
  /// As AudioFormat::labels.
  std::vector<ChannelLabel> labels = {};
  /// A table that gives no time, but is shaped like a recording and unlike an image: it has at most 16
  /// named columns, and at least 8 times as many rows.
  bool is_untimed_signal = false;
  /// The channels are separate measurements, such as stains, and not colours or alpha.
  bool separate_channels = false;
  /// The calibration is only a print or scan resolution.
  bool calibration_is_dpi = false;
  StackAxes stack = {};
  /// Of a table that gives no time: a first column that rises evenly, as TimeColumn::column would name it.
  std::string even_column = {};

  bool is_text() const { return format == "csv" || format == "tsv"; }
  /// Other values with the same meaning, such as one page or a filtered copy.
  Data with_values(AnyArray others) const;
};

/// Reads a whole file of any supported format, which its content decides. "-" is standard input.
Data load(const std::string& path, const ReadOptions& options = {});

/// For a caller that is about to take `data` for an image: says so if it is a long table of a few columns.
std::optional<Message> resembles_recording(const Data& data);

/// Makes an array of integers whose last axis has length 2 complex, as fixed-point programs store such
/// values. Returns the type that the parts had, or nothing if the array is no such thing.
std::optional<ElementType> join_pairs(Data& data);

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
/// The steps of a time column differ, but its times keep to a steady rate. Facts: rate.
inline constexpr Code uneven_stamps{"uneven_stamps"};
/// Row numbers or a further clock count as a channel, as they did in release 1.0. Facts: column, the time's.
inline constexpr Code counter_as_channel{"counter_as_channel"};
/// A mark could part decimals or group thousands.
inline constexpr Code ambiguous_decimal{"ambiguous_decimal"};
/// Commas were read as decimal marks.
inline constexpr Code assumed_decimal_comma{"assumed_decimal_comma"};
/// Commas were read as parting cells.
inline constexpr Code maybe_decimal_comma{"maybe_decimal_comma"};
/// The channels of a mix cancel each other.
inline constexpr Code channels_cancel{"channels_cancel"};
/// The channels of a mix have different units.
inline constexpr Code mixed_units{"mixed_units"};
/// I and Q were asked of a signal that does not have two channels.
inline constexpr Code not_two_channels{"not_two_channels"};
/// ReadOptions::time fits no column.
inline constexpr Code no_such_column{"no_such_column"};
/// A column looks like a time, but is not used as one, or its unit is a guess. Facts: column.
inline constexpr Code doubtful_time{"doubtful_time"};
/// A table is shaped like a recording, but gives no time. Facts: column, which may be its time.
inline constexpr Code untimed_table{"untimed_table"};
/// A table's times jitter, and were taken for the true times of its samples. Facts: rate.
inline constexpr Code jittered_time{"jittered_time"};
/// A table's rows were put on an even grid.
inline constexpr Code resampled{"resampled"};
/// A table holds words or empty columns, which only a signal can leave out.
inline constexpr Code column_of_words{"column_of_words"};
/// The text is no table, but may be a log or a hex dump.
inline constexpr Code maybe_text_array{"maybe_text_array"};
/// A number has hexadecimal digits, but nothing says that numbers are hexadecimal.
inline constexpr Code maybe_hex{"maybe_hex"};
/// A text array does not hold as many numbers as its layout says.
inline constexpr Code wrong_text_count{"wrong_text_count"};
/// The numbers of a text array come from lines with different labels. Facts: label, the commonest.
inline constexpr Code mixed_labels{"mixed_labels"};
/// A text array has no shape.
inline constexpr Code text_array_unshaped{"text_array_unshaped"};
}  // namespace phasor::codes

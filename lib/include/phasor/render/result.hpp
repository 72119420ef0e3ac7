#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "phasor/axis.hpp"
#include "phasor/io.hpp"
#include "phasor/io/table.hpp"
#include "phasor/render/style.hpp"

namespace phasor::render {

/// What an operation has made, in each of the forms that it can take. A form is built only if an output asks
/// for it. The results that the library gives own their data, and must not outlive their Engine.
struct Result {
  /// For text. Without it, the array is printed.
  std::function<io::Table()> table = {};
  /// For formats that hold exact values. Without it, the table's numbers are written.
  std::function<ArrayView()> array = {};
  /// Set where the array is an image or a signal, which PNG and WAV hold as values.
  std::shared_ptr<const io::Data> samples = {};
  /// For PNG: one pixel for each value.
  std::function<Picture()> picture = {};
  /// For SVG, a terminal, and PNG where there is no picture.
  std::function<Figure()> figure = {};
  /// Lines under a terminal's figure.
  std::function<std::vector<std::string>()> summary = {};
  /// The table is the answer itself, and short enough for a terminal.
  bool is_answer = false;
  /// The format that suits it where none is named.
  std::string pipe_format = "csv";
  /// The image, without its values, from whose pages the array's planes were made.
  std::shared_ptr<const io::Data> like = {};
};

/// Says that a result has a plane for each page of `image`, so that a TIFF keeps the frames, slices and
/// calibration.
Result with_pages_of(Result result, const io::Data& image);

/// An image, a signal or an array.
Result result_of_samples(io::Data data, const std::string& title = {});

/// A table that is the answer itself.
Result answer_of(io::Table table);

/// The format that gives back what came in as `input_format`, or else the nearest that can be written.
std::string format_like(const std::string& input_format, bool is_audio);

/// A signal's frames from `first_frame` on: time_s, ch0, ch1. The view is [frames, channels], or if `planar`
/// the other way round.
io::Table audio_table(const ArrayView& samples, bool planar, double rate, std::uint64_t first_frame);
io::Column time_column(std::size_t frames, double rate, std::uint64_t first_frame = 0);

/// `with_names` rules out a bare grid.
io::Table table_of(const Result& result, bool with_names);

}  // namespace phasor::render

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/settings.hpp"
#include "phasor/io/table.hpp"

namespace phasor::app {

/// What a command has made, in each of the forms that it can take. A form is built only if an output asks for
/// it.
struct Result {
  /// For csv, tsv and json. Without it, the array is printed.
  std::function<io::Table()> table = {};
  /// For npy, tif and raw. Without it, the table's numbers are written.
  std::function<ArrayView()> array = {};
  /// Set where the array is an image or a signal, which png and wav hold as values.
  const io::Data* samples = nullptr;
  /// For png: one pixel for each value.
  std::function<render::Picture()> picture = {};
  /// For svg, the terminal, and png where there is no picture.
  std::function<render::Figure()> figure = {};
  /// Lines under the terminal's picture.
  std::function<std::vector<std::string>()> summary = {};
  /// The table is the answer itself, and short enough for a terminal.
  bool is_answer = false;
  Format pipe_format = Format::csv;
};

/// An image, a signal or an array, which must outlive the result.
Result result_of_samples(const io::Data& data, const std::string& title);

/// A table that is the answer itself.
Result answer_of(io::Table table);

/// The format that `delay` and `filter` give a pipe.
Format format_like(const std::string& input_format, bool is_audio);

/// A signal's frames from `first_frame` on: time_s, ch0, ch1. The view is [frames, channels], or if `planar`
/// the other way round.
io::Table audio_table(const ArrayView& samples, bool planar, double rate, std::uint64_t first_frame);
io::Column time_column(std::size_t frames, double rate, std::uint64_t first_frame = 0);

/// `with_names` rules out a bare grid.
io::Table table_of(const Result& result, bool with_names);

/// An image's axes in pixels, around a picture of it.
render::Figure image_figure(render::Picture picture, const std::string& title);

}  // namespace phasor::app

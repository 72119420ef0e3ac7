#pragma once

#include <string>
#include <vector>

#include "phasor/image_spectrum.hpp"
#include "run/job.hpp"

/// What the commands that show frequencies have in common.
namespace phasor::app {

/// One axis of a transform.
struct FrequencyScale {
  std::size_t length = 1;
  /// Samples in one unit: a rate, or the reciprocal of a pixel size.
  double rate = 1;

  double of_bin(std::ptrdiff_t bin) const {
    return static_cast<double>(bin) * rate / static_cast<double>(length);
  }
};

/// The columns fy and fx for a table with a row for each of rfft2d's bins.
void add_frequency_columns(io::Table& table, const FrequencyScale& down, const FrequencyScale& across,
                           std::size_t rows, const std::string& suffix = {});

/// The user's frequency limits within 0 to `highest`. `step` is the lowest that a logarithmic axis can show.
render::Axis limited_axis(const PictureSettings& settings, double step, double highest,
                          const std::string& unit = "Hz");

/// Axes around a whole plane with zero frequency in the middle, cut to the user's highest frequency.
render::Figure plane_figure(render::Picture plane, const FrequencyScale& down, const FrequencyScale& across,
                            const std::string& unit, const PictureSettings& settings);

/// "12.5 um at 30 deg".
std::string describe(const ImagePeak& peak, const std::string& unit, const std::string& degrees = " deg");

/// Opens audio as a stream of floats, or says why the input is none.
std::unique_ptr<io::AudioReader> require_signal(io::Input& input);

}  // namespace phasor::app

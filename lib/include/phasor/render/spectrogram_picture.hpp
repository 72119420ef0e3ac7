#pragma once

#include <optional>
#include <span>
#include <vector>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// Folds any number of frames into a picture, in bounded memory. A pixel shows the highest power that falls
/// in it, so a click or a thin tone stays visible.
class SpectrogramPicture {
 public:
  /// `frequencies` runs up the picture.
  SpectrogramPicture(Size size, const Scale& frequencies, double bin_hz, std::size_t bins);

  void add(std::span<const float> power);
  /// After at least one frame, and after the last.
  Picture finish(std::optional<double> range_db);

 private:
  /// Bins that share a row of pixels.
  struct Band {
    std::size_t first;
    std::size_t last;
    /// From the bottom, in pixels.
    double row;
  };

  void close_column();
  /// [width, bands], in dBFS.
  Array<float> levels_by_column() const;

  Size size_;
  std::vector<Band> bands_;
  /// The highest power of each bin in the frames of the open column.
  std::vector<float> open_;
  std::size_t open_frames_ = 0;
  /// When they fill up, neighbours merge and each holds twice as many frames.
  Array<float> columns_;
  std::size_t count_ = 0;
  std::size_t frames_per_column_ = 1;
};

}  // namespace phasor::render

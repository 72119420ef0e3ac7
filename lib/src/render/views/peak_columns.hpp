#pragma once

#include <span>
#include <vector>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// Folds spectra into the pixels of a picture. A pixel holds the highest level that falls in it, so a click
/// or a thin tone stays visible. The highest of more noise is higher, so neighbouring pixels take equally
/// many levels, overlapping if need be; otherwise noise would show stripes.
class PeakColumns {
 public:
  /// `frequencies` are those of a spectrum's bins, and `scale` runs up the picture. With `last_frames`, older
  /// frames are dropped. Without it, columns merge as the frames grow in number.
  PeakColumns(Size size, const Scale& scale, const std::vector<double>& frequencies, std::size_t last_frames);

  /// Starts with as many frames to a column as so many would come to.
  void expect(std::uint64_t frames);
  /// One channel's levels. `advance` follows those of all channels.
  void add(const float* levels);
  /// `frames` divides frames_per_column(), except at the end.
  void advance(std::size_t frames);

  std::size_t frames_per_column() const { return frames_per_column_; }
  std::uint64_t dropped_frames() const { return dropped_frames_; }
  /// [height, width], after a frame. `to_decibels` is applied before the gaps between pixels are filled.
  Array<float> pixels(float (*to_decibels)(float)) const;

 private:
  /// Bins that share a row of pixels.
  struct Band {
    std::size_t first;
    std::size_t last;
    /// From the bottom, in pixels.
    double row;
  };

  std::size_t capacity() const { return columns_.shape()[0]; }
  void fold_open_into(float* column) const;
  void close_column();
  /// [width, bands].
  Array<float> levels_by_pixel_column(float (*to_decibels)(float)) const;

  Size size_;
  bool scrolls_;
  std::vector<Band> bands_;
  /// The highest level of each bin in the frames of the open column.
  std::vector<float> open_;
  std::size_t open_frames_ = 0;
  /// A ring, if it scrolls.
  Array<float> columns_;
  std::size_t count_ = 0;
  std::size_t frames_per_column_ = 1;
  std::uint64_t dropped_frames_ = 0;
};

}  // namespace phasor::render

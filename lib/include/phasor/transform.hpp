#pragma once

#include <optional>

#include "phasor/axis.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// rfft2d's bins, with what their axes mean.
struct Transform {
  /// complex64 or complex128, unless TransformOptions::only_part made them real.
  AnyArray bins;
  /// The lengths that were transformed. The height is 1 where rows were transformed alone.
  std::size_t height = 1;
  std::size_t width = 1;
  Sampling down;
  Sampling across;

  Axis fy() const { return down.whole_spectrum(height); }
  Axis fx() const { return across.half_spectrum(width); }
};

struct TransformOptions {
  FftOptions fft = {};
  /// Chooses the padded length of each axis that `fft` leaves at 0, as fast_length does.
  std::size_t (*padded)(std::size_t length) = nullptr;
  bool double_precision = false;
  /// Keeps only this part of the bins, which saves bringing the rest back from a device.
  std::optional<Part> only_part = {};
  /// Cuts the last axis into rows first.
  std::optional<Framing> framing = {};
  /// Above 0, the frequencies are in hertz. Otherwise they are in cycles per unit of `pixel`.
  double rate = 0;
  PixelSize pixel = {};
  /// Superseded by `notify`.
  Notify warn = {};
  /// Hears of samples that a crop leaves out.
  Notify notify = {};
};

Transform transform(Engine& engine, const ArrayView& input, const TransformOptions& options = {});

/// The most memory that `transform` takes, beyond an input of this shape and type.
double bytes_needed(const Engine& engine, const TransformOptions& options, const Shape& input,
                    ElementType type);

struct StrongBin {
  std::size_t row;
  std::size_t column;
  double power;
};

/// Of the first plane, the strongest first, without zero frequency and without conjugate twins.
std::vector<StrongBin> strongest_bins(const Transform& transform, std::size_t count);

/// The width whose bins are `step` cycles per sample apart, if that is one of the two that give `columns`
/// bins.
std::optional<std::size_t> width_for_step(std::size_t columns, double step);

}  // namespace phasor

namespace phasor::codes {
/// The transform's lengths are shorter than a signal, most of which is therefore not analysed. Facts: rows
/// and width, the lengths that would hold it all.
inline constexpr Code frames_left_out{"frames_left_out"};
}  // namespace phasor::codes

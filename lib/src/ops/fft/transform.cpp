#include "phasor/transform.hpp"

#include <cmath>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/fft_sizes.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A crop of an image is what was asked for. A crop of frames, or of rows that stand alone, is easily not.
void report_crop(const Shape& plane, const FftOptions& fft, const TransformOptions& options) {
  if (!options.framing && !fft.rows_only) return;
  if (fft.height < plane[0]) {
    Listener(options).warn({codes::frames_left_out,
                            "only the first " + (fft.height > 1 ? std::to_string(fft.height) + " " : "") +
                                "of " + counted(plane[0], options.framing ? "frame" : "row") +
                                (fft.height > 1 ? " are" : " is") + " transformed",
                            {{"rows", std::to_string(plane[0])}, {"width", std::to_string(fft.width)}}});
  } else if (options.framing && plane[0] > 1 && fft.width < std::min(plane[1], options.framing->hop)) {
    Listener(options).warn({codes::frames_left_out,
                            "only the first " + std::to_string(fft.width) + " of each frame's " +
                                counted(plane[1], "sample") + " are transformed",
                            {{"rows", std::to_string(plane[0])}, {"width", std::to_string(plane[1])}}});
  }
}

FftOptions with_lengths(const Shape& plane, const TransformOptions& options) {
  FftOptions fft = options.fft;
  if (fft.height == 0)
    fft.height = options.padded != nullptr && !fft.rows_only ? options.padded(plane[0]) : plane[0];
  if (fft.width == 0) fft.width = options.padded != nullptr ? options.padded(plane[1]) : plane[1];
  return fft;
}

AnyArray bins_of(Engine& engine, const ArrayView& values, const FftOptions& fft,
                 const TransformOptions& options) {
  const std::optional<Part>& part = options.only_part;
  if (!options.double_precision)
    return part ? AnyArray(rfft2d_part(engine, values, *part, fft)) : rfft2d(engine, values, fft);
  AnyArray bins = rfft2d_double(engine, values, fft);
  return part ? part_of(engine, bins, *part) : std::move(bins);
}

}  // namespace

Transform transform(Engine& engine, const ArrayView& input, const TransformOptions& options) {
  require_samples(input);
  const AnyArray frames = options.framing ? cut_frames(input, *options.framing) : AnyArray();
  const ArrayView values = options.framing ? frames.view() : input;
  const Shape plane = first_plane(values).shape;
  const FftOptions fft = with_lengths(plane, options);
  report_crop(plane, fft, options);

  const PixelSize& pixel = options.pixel;
  const std::string unit = options.framing && pixel.unit == "px" ? "sample" : pixel.unit;
  const auto hop = static_cast<double>(options.framing ? options.framing->hop : plane[1]);
  return {bins_of(engine, values, fft, options), fft.rows_only ? 1 : fft.height, fft.width,
          options.rate > 0 ? Sampling{options.rate / hop} : sampling_of_pixels(pixel.y, unit),
          options.rate > 0 ? Sampling{options.rate} : sampling_of_pixels(pixel.x, unit)};
}

double bytes_needed(const Engine& engine, const TransformOptions& options, const Shape& input,
                    ElementType type) {
  if (checked_size(input) == 0) return 0;
  Planes source = planes_of(input);
  double frames = 0;
  if (const std::optional<Framing>& framing = options.framing) {
    source = {source.rows(), static_cast<std::size_t>(framing->count(source.width)), framing->frame};
    frames = static_cast<double>(checked_size({source.count, source.height, source.width}, size_of(type)));
    if (frames == 0) return 0;
  }
  const FftOptions fft = with_lengths({source.height, source.width}, options);
  Planes planes{source.count, fft.height, fft.width};
  const std::size_t real_size = options.double_precision ? sizeof(double) : sizeof(float);
  const auto bins =
      static_cast<double>(checked_size({planes.count, planes.height, planes.bins()}, 2 * real_size));
  if (fft.rows_only) planes = {planes.rows(), 1, planes.width};
  const double plan = plan_bytes(planes, real_size, engine.pool().size());
  // Windows and padding need the weights, and the spectrum of a constant, in double precision.
  const bool is_weighted = fft.window != Window::none || fft.norm != FftNorm::backward;
  const bool is_padded = fft.height > source.height || fft.width > source.width;
  const double line = static_cast<double>(planes.height + planes.width) * sizeof(double);
  const double constant =
      fft.window != Window::none || is_padded ? line + plan_bytes({1, 1, planes.width}, sizeof(double)) : 0;
  const double offsets = static_cast<double>(planes.count) * sizeof(double);
  return frames + bins + offsets + (is_weighted ? line : 0) +
         std::max(plan, options.double_precision ? 0 : constant) + (options.only_part ? bins / 2 : 0);
}

std::vector<StrongBin> strongest_bins(const Transform& transform, std::size_t count) {
  const ArrayView plane = first_plane(transform.bins);
  std::vector<std::complex<double>> line(plane.shape[1]);
  std::vector<StrongBin> best;
  for (std::size_t row = 0; row < plane.shape[0] && count > 0; ++row) {
    plane.read(row * line.size(), line.size(), line.data());
    const bool starts_with_twin = row == 0 || transform.height == 1 || 2 * row > transform.height;
    for (std::size_t column = starts_with_twin ? 1 : 0; column < line.size(); ++column) {
      const double power = power_of(line[column]);
      if (power <= (best.size() == count ? best.back().power : 0)) continue;
      best.insert(std::ranges::upper_bound(best, power, std::greater{}, &StrongBin::power),
                  {row, column, power});
      if (best.size() > count) best.pop_back();
    }
  }
  return best;
}

std::optional<std::size_t> width_for_step(std::size_t columns, double step) {
  for (const std::size_t width : {2 * columns - 2, 2 * columns - 1}) {
    if (columns > 0 && std::abs(step * static_cast<double>(width) - 1) < 1e-12) return width;
  }
  return std::nullopt;
}

}  // namespace phasor

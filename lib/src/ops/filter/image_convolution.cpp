#include <algorithm>
#include <numeric>

#include "dsp/vector_loops.hpp"
#include "ops/fft/planes.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"

// Filters that multiply a plane's spectrum by fixed gains: cut-offs, kernels and masks.
namespace phasor::image_filter {
namespace {

std::vector<std::size_t> mirrored_axis(std::size_t length, double reach) {
  const auto wanted = static_cast<std::size_t>(std::min(2 * reach, static_cast<double>(length)));
  const std::size_t total = std::min(fast_length(length + wanted), 2 * length);
  std::vector<std::size_t> sources(total);
  for (std::size_t i = 0; i < total; ++i) {
    sources[i] = i < length ? i : 2 * i < length + total ? 2 * length - 1 - i : total - 1 - i;
  }
  return sources;
}

Array<float> inverse_laplacian(ThreadPool& pool, std::size_t height, std::size_t width) {
  const std::vector<double> down = curvatures(height);
  const std::vector<double> across = curvatures(width);
  return gains_of(pool, height, width,
                  [&](std::size_t y, std::size_t x) { return y + x == 0 ? 0 : -1 / (down[y] + across[x]); });
}

/// The smoothest image that has the same jumps between opposite edges (Moisan, "Periodic plus smooth image
/// decomposition", 2011). `integrate` has the gains of inverse_laplacian.
Array<float> smooth_component(PlaneFilter& integrate, const WorkingPlane& image) {
  return integrate.apply([&](std::size_t y, float* out) {
    const float* opposite = y == 0 || y + 1 == image.height ? image.row(image.height - 1 - y) : image.row(y);
    for (std::size_t x = 0; x < image.width; ++x) out[x] = opposite[x] - image.row(y)[x];
    const float jump = image.row(y)[image.width - 1] - image.row(y)[0];
    out[0] += jump;
    out[image.width - 1] -= jump;
  });
}

}  // namespace

std::vector<double> curvatures(std::size_t length) {
  std::vector<double> values(length);
  for (std::size_t bin = 0; bin < length; ++bin)
    values[bin] = 4 * square(std::sin(pi * bin_frequency(bin, length)));
  return values;
}

void WorkingPlane::copy_from(const Array<float>& padded) const {
  for (std::size_t y = 0; y < height; ++y) std::copy_n(padded.row(y), width, row(y));
}

MirroredPlane::MirroredPlane(const WorkingPlane& image, double reach_down, double reach_across)
    : image_(image),
      down_(mirrored_axis(image.height, reach_down)),
      across_(mirrored_axis(image.width, reach_across)) {}

void MirroredPlane::operator()(std::size_t y, float* out) const {
  const float* row = image_.row(down_[y]);
  std::copy_n(row, image_.width, out);
  for (std::size_t x = image_.width; x < across_.size(); ++x) out[x] = row[across_[x]];
}

PlaneFilter::PlaneFilter(Engine& engine, std::size_t width, AnyArray gains)
    : pool_(engine.pool()), shape_{gains.shape()[0], width}, gains_(std::move(gains)) {
  const auto share = static_cast<float>(1 / static_cast<double>(shape_[0] * width));
  for (float& part : std::span(reinterpret_cast<float*>(gains_.bytes()), gains_.byte_size() / sizeof(float)))
    part *= share;
  if (Chains* chains = engine.backend().chains()) chain_ = chains->gain_chain({1, shape_[0], width}, gains_);
  if (chain_) return;
  fft_.emplace(engine, shape_);
  bins_ = Array<Complex>(gains_.shape());
}

void PlaneFilter::apply(Rows rows, Array<float>& out) {
  out.resize(shape_);
  if (chain_) return chain_->apply({nullptr, 0, rows}, out.data());
  fft_->forward(rows, bins_);
  const std::size_t count = bins_.shape()[1];
  const ArrayView gains = gains_;
  for_each_row(pool_, shape_[0], count, [&](std::size_t y) {
    Complex* bins = bins_.row(y);
    if (is_complex(gains.type)) return multiply_bins({bins, count}, gains.as<Complex>() + y * count);
    const float* real = gains.as<float>() + y * count;
    for (std::size_t x = 0; x < count; ++x) bins[x] = {bins[x].real() * real[x], bins[x].imag() * real[x]};
  });
  fft_->inverse(bins_, out, 1);
}

Array<float> PlaneFilter::apply(Rows rows) {
  Array<float> out;
  apply(rows, out);
  return out;
}

/// The response of a second-order Butterworth filter run both ways: it rings by only 3%.
void apply_cutoffs(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options) {
  const double lowest = options.highpass > 0 && (options.lowpass == 0 || options.highpass < options.lowpass)
                            ? options.highpass
                            : options.lowpass;
  const MirroredPlane padded(image, cutoff_reach(lowest * options.pixel.y),
                             cutoff_reach(lowest * options.pixel.x));
  const auto gain = [&](std::size_t y, std::size_t x) {
    const double squared = square(bin_frequency(y, padded.height()) / options.pixel.y) +
                           square(bin_frequency(x, padded.width()) / options.pixel.x);
    const auto below = [squared](double cutoff) { return 1 / (1 + square(squared / square(cutoff))); };
    return (options.lowpass > 0 ? below(options.lowpass) : 1) *
           (options.highpass > 0 ? 1 - below(options.highpass) : 1);
  };
  image.copy_from(PlaneFilter(engine, padded.height(), padded.width(), gain).apply(padded));
}

Array<float> checked_kernel(const ArrayView& kernel, const std::string& what, std::size_t height,
                            std::size_t width) {
  if (kernel.size() == 0 || planes_of(kernel.shape).count > 1)
    throw Error(ErrorKind::input,
                "the " + what + " is " + format_shape(kernel.shape) + ", not one plane; give a single page");
  const ArrayView plane = first_plane(kernel);
  if (plane.shape[0] > height || plane.shape[1] > width) {
    throw Error(ErrorKind::input, "is " + format_shape({height, width}) + ", and the " + what +
                                      " is larger, at " + format_shape(plane.shape) + "; crop the " + what +
                                      " around its centre");
  }
  require_float_range(plane);
  Array<float> taps(plane);
  if (std::ranges::all_of(taps, [](float tap) { return tap == 0; }))
    throw Error(ErrorKind::input,
                "the " + what + " is all zero; check that it was not saved as whole numbers");
  return taps;
}

Array<Complex> transfer_of(Engine& engine, const Array<float>& kernel, std::size_t height,
                           std::size_t width) {
  const std::size_t tall = kernel.shape()[0];
  const std::size_t wide = kernel.shape()[1];
  Array<Complex> transfer({height, width / 2 + 1});
  RealFft<float>(engine, {height, width})
      .forward(
          [&](std::size_t y, float* out) {
            std::fill_n(out, width, 0.0F);
            const std::size_t row = (y + centre_tap(tall)) % height;
            for (std::size_t x = 0; row < tall && x < wide; ++x)
              out[(x + width - centre_tap(wide)) % width] = kernel.row(row)[x];
          },
          transfer);
  return transfer;
}

void apply_kernel(Engine& engine, WorkingPlane& image, const Array<float>& kernel) {
  const MirroredPlane padded(image, static_cast<double>(kernel.shape()[0] + 1) / 2,
                             static_cast<double>(kernel.shape()[1] + 1) / 2);
  image.copy_from(
      PlaneFilter(engine, padded.width(), transfer_of(engine, kernel, padded.height(), padded.width()))
          .apply(padded));
  image.level *= std::accumulate(kernel.begin(), kernel.end(), 0.0);
}

Array<float> mask_gains(const ArrayView& mask, const Planes& planes, const Listener& listener) {
  const Shape whole{planes.height, planes.width};
  const Shape half{planes.height, planes.bins()};
  if (mask.size() == 0 || planes_of(mask.shape).count > 1 ||
      (first_plane(mask).shape != whole && first_plane(mask).shape != half)) {
    throw Error(ErrorKind::input,
                "is " + format_shape(whole) + " but the mask is " + format_shape(mask.shape) +
                    "; paint the mask on this image's rfft2d picture, or give gains for its " +
                    format_shape(half) + " bins");
  }
  require_float_range(mask);
  const Array<float> given(first_plane(mask));
  const bool is_half = given.shape() != whole;
  // The gains of a bin and of its conjugate, the lower first.
  const auto pair_at = [&](std::size_t y, std::size_t x) -> std::pair<float, float> {
    if (is_half) {
      const bool holds_twin = x == 0 || 2 * x == planes.width;
      return std::minmax(given.row(y)[x], given.row(holds_twin ? (planes.height - y) % planes.height : y)[x]);
    }
    const auto index = [](std::size_t bin, std::size_t length) { return (length / 2 + bin) % length; };
    return std::minmax(
        given.row(index(y, planes.height))[index(x, planes.width)],
        given.row(index(planes.height - y, planes.height))[index(planes.width - x, planes.width)]);
  };
  Array<float> lower(half);
  Array<float> higher(half);
  for (std::size_t i = 0; i < lower.size(); ++i)
    std::tie(lower[i], higher[i]) = pair_at(i / half[1], i % half[1]);
  const auto mean_of = [](const Array<float>& gains) {
    return sum_in_lanes(gains.size(), [&](std::size_t i) { return std::abs(gains[i]); }) /
           static_cast<double>(gains.size());
  };
  const double white = highest_of(higher);
  const double higher_mean = mean_of(higher);
  const bool is_on_black = higher_mean < white / 2;
  if (higher_mean == 0) listener.warn("the mask is black all over, so it leaves only the mean");
  if (is_on_black && !is_half && lower[0] < white / 2 && given[0] > white / 2)
    listener.warn(
        "the mask keeps its corners and not its middle, where zero frequency is; swap its quadrants, as "
        "fftshift does");
  // A shape that was only centred by eye loses less than this to its mirror image.
  constexpr double least_symmetric_share = 0.75;
  if (!is_on_black || mean_of(lower) >= least_symmetric_share * higher_mean) return lower;
  listener.note("the mask keeps peaks on one side only, so their twins are kept too");
  return higher;
}

/// A mask's bins are those of the unpadded image, so the jumps between edges are set aside instead.
void apply_mask(Engine& engine, const WorkingPlane& image, const Array<float>& gains) {
  const float slowest = (gains.row(1 % image.height)[0] + gains.row(0)[1 % gains.shape()[1]]) / 2;
  PlaneFilter filter(engine, image.width, Array<float>(ArrayView(gains)));
  PlaneFilter integrate(engine, image.width, inverse_laplacian(engine.pool(), image.height, image.width));
  // A grating adds jumps of its own, so they are measured again as it disappears.
  constexpr int rounds = 3;
  Array<float> result(image.view());
  for (int round = 1; round <= rounds; ++round) {
    const Array<float> smooth = smooth_component(integrate, {result.data(), image.height, image.width});
    filter.apply(
        [&](std::size_t y, float* out) {
          std::transform(image.row(y), image.row(y + 1), smooth.row(y), out, std::minus{});
        },
        result);
    const float kept = round < rounds ? 1 : slowest;
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += kept * smooth[i];
  }
  image.copy_from(result);
}

}  // namespace phasor::image_filter

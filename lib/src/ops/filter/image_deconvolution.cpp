#include <algorithm>
#include <numeric>

#include "dsp/vector_loops.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/image_spectrum.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/text.hpp"

namespace phasor::image_filter {
namespace {

/// The median of the taps at one distance from the border, and the standard deviation of their noise.
std::pair<double, double> frame_level(const Array<float>& psf, std::size_t inset) {
  const Shape& size = psf.shape();
  std::vector<double> taps;
  for (std::size_t i = 0; i < psf.size(); ++i) {
    if (std::min({i / size[1], i % size[1], size[0] - 1 - i / size[1], size[1] - 1 - i % size[1]}) == inset)
      taps.push_back(psf[i]);
  }
  const double level = percentile(taps, 0.5);
  for (double& tap : taps) tap = std::abs(tap - level);
  constexpr double normal_median_deviation = 0.6745;
  return {level, percentile(taps, 0.5) / normal_median_deviation};
}

/// The picture of a point lies on the camera's offset and noise, which would count as a wide halo.
void remove_background(Array<float>& psf, const Listener& listener) {
  // A smaller function has no room for a border apart from its core.
  constexpr std::size_t shortest_side = 7;
  // A halo with under this share of the light does no visible harm.
  constexpr double harmless_share = 0.02;
  // A Gaussian that is cut off at 2 standard deviations seems to have a halo of a quarter of its light.
  constexpr double cut_off_share = 0.25;
  constexpr double noise_reach = 3;
  const std::size_t side = std::min(psf.shape()[0], psf.shape()[1]);
  if (side < shortest_side) return;
  const auto [level, noise] = frame_level(psf, 0);
  const double peak = highest_of(psf) - level;
  const double halo = (std::abs(level) + noise) * static_cast<double>(psf.size()) /
                      std::accumulate(psf.begin(), psf.end(), 0.0);
  // A box or a disc has no peak above its border.
  if (std::abs(halo) < harmless_share || peak <= 2 * noise_reach * noise) return;
  // A wing of the function rises towards the core, and a background stays level.
  const double rise = std::abs(frame_level(psf, divide_up(side, 8)).first - level);
  if (rise < harmless_share * peak && rise < std::max(noise, std::abs(level) / 4)) {
    listener.note("took a background of " + rounded(level, 3) + " from the point-spread function");
    for (float& tap : psf) tap = tap - level > noise_reach * noise ? static_cast<float>(tap - level) : 0;
  } else if (halo > cut_off_share) {
    listener.warn(
        {codes::unfit_psf,
         "the point-spread function has not faded at its border, so it is cut off or lies on a background"});
  }
}

void note_offset(const Array<float>& psf, const Listener& listener) {
  const std::size_t width = psf.shape()[1];
  double dy = -static_cast<double>(centre_tap(psf.shape()[0]));
  double dx = -static_cast<double>(centre_tap(width));
  for (std::size_t i = 0; i < psf.size(); ++i) {
    const std::size_t row = i / width;
    dy += psf[i] * static_cast<double>(row);
    dx += psf[i] * static_cast<double>(i % width);
  }
  // A symmetric function of even size is half a pixel off, which cannot be helped.
  constexpr double noticeable = 0.75;
  if (std::max(std::abs(dy), std::abs(dx)) < noticeable) return;
  const auto pixels = [](double offset) { return rounded(round_to_places(offset, 1)); };
  listener.note("the point-spread function's weight lies " + pixels(dy) + " pixels below and " + pixels(dx) +
                " right of its centre, so the result moves as far the other way");
}

/// Beyond the kernel's own reach, so that opposite edges can meet smoothly.
constexpr double spare_wiener_margin = 8;
/// The first steps remove what would ring; later ones only adjust slow slopes in the margin.
constexpr int margin_steps = 40;

/// The pixels of a padded plane that lie outside the image.
class Margin {
 public:
  Margin(const WorkingPlane& image, const Shape& padded) {
    for (std::size_t y = 0; y < padded[0]; ++y) {
      for (std::size_t x = y < image.height ? image.width : 0; x < padded[1]; ++x)
        offsets_.push_back(y * padded[1] + x);
    }
  }

  std::vector<double> read(const Array<float>& plane) const {
    std::vector<double> values(offsets_.size());
    std::ranges::transform(offsets_, values.begin(), [&](std::size_t offset) { return plane[offset]; });
    return values;
  }

  void write(const std::vector<double>& values, Array<float>& plane) const {
    for (std::size_t i = 0; i < offsets_.size(); ++i) plane[offsets_[i]] = static_cast<float>(values[i]);
  }

 private:
  std::vector<std::size_t> offsets_;
};

double margin_dot(const std::vector<double>& a, const std::vector<double>& b) {
  return sum_in_lanes(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

/// A mirrored margin is not what the blur would have made, and the gain turns the difference into ripples. So
/// the margin is solved for (Reeves, "Fast image restoration without boundary artifacts", 2005): conjugate
/// gradients find the one that a blurred scene, with its power falling as 1/f², is likeliest to have.
void fit_margin(Engine& engine, const WorkingPlane& image, const Array<Complex>& transfer, double noise_ratio,
                Array<float>& padded) {
  const std::size_t width = padded.shape()[1];
  const std::vector<double> down = curvatures(padded.shape()[0]);
  const std::vector<double> across = curvatures(width);
  PlaneFilter cost(engine, down.size(), width, [&](std::size_t y, std::size_t x) {
    const double roughness = noise_ratio * (down[y] + across[x]);
    return y + x == 0 ? 0 : roughness / (power_of(transfer.row(y)[x]) + roughness);
  });
  const Margin margin(image, padded.shape());
  Array<float> filtered;
  const auto slope_at = [&](const Array<float>& plane) {
    cost.apply([&](std::size_t y, float* out) { std::copy_n(plane.row(y), width, out); }, filtered);
    return margin.read(filtered);
  };
  std::vector<double> values = margin.read(padded);
  std::vector<double> slope = slope_at(padded);
  std::vector<double> direction = slope;
  Array<float> trial(padded.shape(), 0);
  double steepness = margin_dot(slope, slope);
  for (int step = 0; step < margin_steps; ++step) {
    margin.write(direction, trial);
    const std::vector<double> change = slope_at(trial);
    const double bend = margin_dot(direction, change);
    if (!(bend > 0 && steepness > 0)) break;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] -= steepness / bend * direction[i];
      slope[i] -= steepness / bend * change[i];
    }
    const double before = std::exchange(steepness, margin_dot(slope, slope));
    for (std::size_t i = 0; i < values.size(); ++i)
      direction[i] = slope[i] + steepness / before * direction[i];
  }
  margin.write(values, padded);
}

/// Of the brightest pixel: the transform's rounding. It also keeps a black sky from going denormal.
constexpr float lucy_floor_share = 1e-7F;
/// A pixel that sends less than this share of its light into the image is corrected only in part.
constexpr float least_seen_share = 1e-3F;
constexpr float unobserved = -1;

/// By value, unlike std::max, so that loops vectorise.
float at_least(float value, float floor) { return value > floor ? value : floor; }

/// Circular convolution with a point-spread function, or with its mirror image.
class Blur {
 public:
  Blur(Engine& engine, const Array<float>& psf, std::size_t height, std::size_t width)
      : pool_(engine.pool()),
        fft_(engine, {height, width}),
        transfer_(transfer_of(engine, psf, height, width)),
        bins_(transfer_.shape()),
        result_({height, width}) {
    const float share = 1 / static_cast<float>(fft_.size());
    for (Complex& gain : transfer_) gain *= share;
  }

  const Complex* transfer() const { return transfer_.data(); }
  /// Of the last call. The next one's rows may read it.
  const float* result(std::size_t y) const { return result_.row(y); }

  void apply(RealFft<float>::RowFill rows, bool flipped) {
    fft_.forward(rows, bins_);
    const std::size_t count = bins_.shape()[1];
    for_each_row(pool_, bins_.shape()[0], count, [&](std::size_t y) {
      (flipped ? multiply_by_conjugates : multiply_bins)({bins_.row(y), count}, transfer_.row(y));
    });
    fft_.inverse(bins_, result_, 1);
  }

 private:
  static void multiply_by_conjugates(std::span<Complex> bins, const Complex* __restrict gains) {
    for (std::size_t x = 0; x < bins.size(); ++x)
      bins[x] = times(bins[x], {gains[x].real(), -gains[x].imag()});
  }

  ThreadPool& pool_;
  RealFft<float> fft_;
  Array<Complex> transfer_;
  Array<Complex> bins_;
  Array<float> result_;
};

/// The formula of LucyIterations. Each product is made as the transform takes its row.
void iterate(ThreadPool& pool, Blur& blur, const LucyIterations& job, const WorkingPlane& image,
             const Array<float>& observed, Array<float>& estimate) {
  const float floor = job.floor;
  const auto correct = [&](std::size_t y) {
    float* __restrict row = estimate.row(y);
    const float* weight = job.weight + y * job.width;
    const float* correction = blur.result(y);
    for (std::size_t x = 0, width = job.width; x < width; ++x)
      row[x] = at_least(row[x] * (1 + weight[x] * correction[x]), floor);
  };
  const auto misfit = [&](std::size_t y, float* __restrict out) {
    const std::size_t seen = y < image.height ? image.width : 0;
    const float* row = observed.row(y);
    const float* blurred = blur.result(y);
    for (std::size_t x = 0; x < seen; ++x) out[x] = row[x] / at_least(blurred[x], floor) - 1;
    std::fill(out + seen, out + job.width, 0.0F);
  };
  for (std::size_t iteration = 0; iteration < job.count; ++iteration) {
    blur.apply(
        [&](std::size_t y, float* out) {
          if (iteration > 0) correct(y);
          std::copy_n(estimate.row(y), job.width, out);
        },
        false);
    blur.apply(misfit, true);
  }
  for_each_row(pool, job.height, job.width, correct);
}

/// The bins at which a blur's gain is within one octave.
struct TransferClass {
  double transfer;
  /// The image's, from its median, which gratings do not move.
  double power;
  double count;
};

/// The median of this many powers is good to about a quarter.
constexpr double fewest_class_bins = 32;
/// Two such medians differ by under this factor.
constexpr double most_scene_rise = 3;

/// For the middle of the image, by falling gain. The last class has all the gains below 1/128.
std::vector<TransferClass> transfer_classes(Engine& engine, const WorkingPlane& image,
                                            const Array<float>& psf) {
  constexpr std::size_t longest_side = 256;
  constexpr std::size_t octaves = 8;
  const std::size_t height = std::min(image.height, longest_side);
  const std::size_t width = std::min(image.width, longest_side);
  if (2 * psf.shape()[0] > height || 2 * psf.shape()[1] > width) return {};
  Array<float> middle({height, width});
  for (std::size_t y = 0; y < height; ++y)
    std::copy_n(image.row((image.height - height) / 2 + y) + (image.width - width) / 2, width, middle.row(y));
  const Array<float> amplitudes = image_spectrum(engine, middle).amplitude;
  const Array<Complex> transfer = transfer_of(engine, psf, height, width);
  std::array<std::vector<float>, octaves> members;
  std::array<double, octaves> gains{};
  for (std::size_t i = 0; i < transfer.size(); ++i) {
    const float gain = power_of(transfer[i]);
    const auto octave =
        gain > 0 ? std::min<std::size_t>(std::max(0, -1 - std::ilogb(gain)) / 2, octaves - 1) : octaves - 1;
    members[octave].push_back(amplitudes[i]);
    gains[octave] += gain;
  }
  std::vector<TransferClass> classes(octaves);
  for (std::size_t i = 0; i < octaves; ++i) {
    const auto count = static_cast<double>(members[i].size());
    if (count > 0)
      classes[i] = {std::sqrt(gains[i] / count), square<double>(percentile(std::move(members[i]), 0.5)),
                    count};
  }
  return classes;
}

}  // namespace

Array<float> checked_psf(const Deconvolution& deconvolution, std::size_t height, std::size_t width,
                         const Listener& listener) {
  Array<float> psf = checked_kernel(deconvolution.psf, "point-spread function", height, width);
  remove_background(psf, listener);
  const auto total = [&] { return std::accumulate(psf.begin(), psf.end(), 0.0); };
  const double size = sum_in_lanes(psf.size(), [&](std::size_t i) { return std::abs(double{psf[i]}); });
  // Taps that cancel to within their rounding sum to 0.
  constexpr double rounding_share = 1e-5;
  if (total() <= rounding_share * size)
    throw Error(
        ErrorKind::input,
        "the point-spread function does not sum to above zero, so it is no blur; give the image of a point");
  if (deconvolution.iterations > 0 && std::ranges::min(psf) < 0) {
    listener.note("the point-spread function's negative values were set to 0, as Richardson-Lucy needs");
    for (float& tap : psf) tap = std::max(tap, 0.0F);
  }
  const double sum = total();
  for (float& tap : psf) tap = static_cast<float>(tap / sum);
  note_offset(psf, listener);
  return psf;
}

void check_deconvolution(Engine& engine, const WorkingPlane& image, const Array<float>& psf,
                         const Deconvolution& method, const Listener& listener) {
  const std::vector<TransferClass> classes = transfer_classes(engine, image, psf);
  if (classes.empty() || classes.back().count < fewest_class_bins) return;
  // Where the blur passes nothing, the image has only noise.
  const double noise = classes.back().power;
  double least_scene = HUGE_VAL;
  double restored = 0;
  double added = 0;
  for (const auto& [transfer, power, count] : classes) {
    if (count < fewest_class_bins) continue;
    // The share of the scene that comes back. Richardson-Lucy's steps act much as Landweber's do.
    const double share = method.iterations > 0 ? 1 - std::pow(1 - square(transfer), method.iterations)
                                               : square(transfer) / (square(transfer) + method.wiener);
    added += count * noise * (square(share / transfer) - 1);
    if (power < 2 * noise) continue;
    const double scene = (power - noise) / square(transfer);
    restored += count * scene * (square(1 - transfer) - square(1 - share));
    // The spectrum of a scene falls with frequency, or is level if the scene is points.
    if (scene > most_scene_rise * least_scene)
      return listener.warn({codes::unfit_psf,
                            "the image has detail that this point-spread function would have blurred away, "
                            "so the result will ring"});
    least_scene = std::min(least_scene, scene);
  }
  if (added > 2 * restored && added > 0)
    listener.warn({codes::amplified_noise, "the deconvolution adds more noise than it restores detail"});
}

void apply_wiener(Engine& engine, WorkingPlane& image, const Array<float>& psf, double noise_ratio) {
  const MirroredPlane mirror(image, static_cast<double>(psf.shape()[0]) + spare_wiener_margin,
                             static_cast<double>(psf.shape()[1]) + spare_wiener_margin);
  Array<float> padded({mirror.height(), mirror.width()});
  for_each_row(engine.pool(), mirror.height(), mirror.width(),
               [&](std::size_t y) { mirror(y, padded.row(y)); });
  Array<Complex> gains = transfer_of(engine, psf, mirror.height(), mirror.width());
  fit_margin(engine, image, gains, noise_ratio, padded);
  for (Complex& gain : gains) {
    const std::complex<double> transfer(gain);
    gain = Complex(std::conj(transfer) / (power_of(transfer) + noise_ratio));
  }
  image.copy_from(PlaneFilter(engine, mirror.width(), std::move(gains)).apply([&](std::size_t y, float* out) {
    std::copy_n(padded.row(y), mirror.width(), out);
  }));
  image.level /= 1 + noise_ratio;
}

// Richardson (1972) and Lucy (1974). The scene goes on beyond the image, and only its blur inside is known.
// So the estimate has a margin, which is solved for too, and no border rings (Bertero and Boccacci, "A simple
// method for the reduction of boundary effects in the Richardson-Lucy approach to image deconvolution",
// 2005).
bool apply_lucy(Engine& engine, const WorkingPlane& image, const Array<float>& psf, std::size_t iterations) {
  const ValueRange range = value_range_of(engine.pool(), image.view());
  const auto lift = static_cast<float>(std::max(image.level, -range.lowest));
  const auto brightest = static_cast<float>(range.highest + lift);
  // Taking the level out and putting it back can leave a black pixel a rounding below 0.
  constexpr float rounding_share = 10 * lucy_floor_share;
  const bool has_negatives = range.lowest + image.level < -rounding_share * brightest;
  if (range.highest == range.lowest) return has_negatives;

  const std::size_t height = fast_length(image.height + psf.shape()[0] - 1);
  const std::size_t width = fast_length(image.width + psf.shape()[1] - 1);
  Blur blur(engine, psf, height, width);
  Array<float> observed({height, width});
  blur.apply(
      [&](std::size_t y, float* out) {
        const std::size_t seen = y < image.height ? image.width : 0;
        for (std::size_t x = 0; x < seen; ++x) observed.row(y)[x] = at_least(image.row(y)[x] + lift, 0);
        std::fill(observed.row(y) + seen, observed.row(y) + width, unobserved);
        std::fill(std::fill_n(out, seen, 1.0F), out + width, 0.0F);
      },
      true);
  Array<float> weight({height, width});
  Array<float> estimate({height, width});
  for_each_row(engine.pool(), height, width, [&](std::size_t y) {
    std::transform(blur.result(y), blur.result(y) + width, weight.row(y),
                   [](float seen) { return 1 / at_least(seen, least_seen_share); });
    std::fill_n(estimate.row(y), width, static_cast<float>(range.mean + lift));
  });

  const LucyIterations job{height,    width, blur.transfer(), weight.data(), lucy_floor_share * brightest,
                           iterations};
  Chains* chains = engine.backend().chains();
  if (chains == nullptr || !chains->richardson_lucy(job, observed.data(), estimate.data()))
    iterate(engine.pool(), blur, job, image, observed, estimate);
  for_each_row(engine.pool(), image.height, image.width, [&](std::size_t y) {
    std::transform(estimate.row(y), estimate.row(y) + image.width, image.row(y),
                   [lift](float value) { return value - lift; });
  });
  return has_negatives;
}

}  // namespace phasor::image_filter

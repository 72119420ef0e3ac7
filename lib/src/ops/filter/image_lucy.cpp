#include <algorithm>

#include "dsp/vector_loops.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"

// Richardson (1972) and Lucy (1974). The scene goes on beyond the image, and only its blur inside is known.
// So the estimate has a margin, which is solved for too, and no border rings (Bertero and Boccacci, "A simple
// method for the reduction of boundary effects in the Richardson-Lucy approach to image deconvolution",
// 2005).
namespace phasor::image_filter {
namespace {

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
void iterate(ThreadPool& pool, Blur& blur, const LucyIterations& job, const Canvas& image,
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

}  // namespace

bool apply_lucy(Engine& engine, const Canvas& image, const Array<float>& psf, std::size_t iterations) {
  const ValueRange range = value_range_of(engine.pool(), image.view());
  const auto lift = static_cast<float>(std::max(image.level, -range.lowest));
  const auto brightest = static_cast<float>(range.highest + lift);
  // Taking the level out and putting it back can leave a black pixel a rounding below 0.
  const bool has_negatives = range.lowest + image.level < -10 * lucy_floor_share * brightest;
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

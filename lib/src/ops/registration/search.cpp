#include "ops/registration/search.hpp"

#include <algorithm>

#include "dsp/correlation.hpp"
#include "phasor/lag.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::registration {
namespace {

/// In cycles per pixel. Blur and noise leave only the low frequencies in agreement, so each band is a third
/// as wide as the last.
constexpr std::array search_bandwidths{0.35, 0.12, 0.04};
/// In medians. One in 500 gradients of Gaussian noise is larger, so dim images lose nothing by the clipping.
constexpr float gradient_limit = 3;
/// Whitening stops at this share of the mean magnitude, where the leakage of the borders would take over.
constexpr double whitening_floor = 0.2;
/// No narrower band could raise a rival to a match that is this sure.
constexpr double settled_confidence = 0.8;
/// The share of a whitened image's power that stays on the image. The rest spreads over the padding too.
constexpr double unspread_share = pi / 4;

std::vector<float> border_fade(std::size_t length) {
  // Short, so that a small overlap along a border still counts.
  constexpr double ramp_share = 1.0 / 12;
  std::vector<float> weights(length);
  for (std::size_t i = 0; i < length; ++i)
    weights[i] = static_cast<float>(end_fade(i, length, ramp_share * static_cast<double>(length)));
  return weights;
}

std::vector<float> gaussian_rolloff(std::size_t length, double bandwidth) {
  constexpr double negligible = 1e-6;  // smaller gains would only make denormal numbers
  std::vector<float> gains(length);
  for (std::size_t bin = 0; bin < length; ++bin) {
    const double gain = std::exp(-square(bin_frequency(bin, length) / bandwidth));
    gains[bin] = gain > negligible ? static_cast<float>(gain) : 0;
  }
  return gains;
}

/// The differences to the next pixel across and down, as x + iy, clipped in size and faded at the borders.
Array<Complex> clipped_gradients(const Array<float>& image, StrongEdges edges) {
  const std::size_t height = image.shape()[0];
  const std::size_t width = image.shape()[1];
  Array<Complex> gradients(image.shape());
  for (std::size_t y = 0; y < height; ++y) {
    const float* row = image.row(y);
    const float* below = image.row(std::min(y + 1, height - 1));
    for (std::size_t x = 0; x + 1 < width; ++x)
      gradients.row(y)[x] = {row[x + 1] - row[x], below[x] - row[x]};
    gradients.row(y)[width - 1] = {0, below[width - 1] - row[width - 1]};
  }
  // Blank areas say nothing about the usual gradient.
  std::vector<float> powers;
  for_each_sample(gradients.size(), [&](std::size_t i) {
    if (power_of(gradients[i]) > 0) powers.push_back(power_of(gradients[i]));
  });
  const float limit = powers.empty() ? 1 : gradient_limit * std::sqrt(percentile(std::move(powers), 0.5));
  const std::vector<float> down = border_fade(height);
  const std::vector<float> across = border_fade(width);
  for (std::size_t y = 0; y < height; ++y) {
    Complex* row = gradients.row(y);
    for (std::size_t x = 0; x < width; ++x) {
      const float size = std::sqrt(power_of(row[x]));
      const float excess = size > limit ? size / limit : 1;
      const float gain =
          down[y] * across[x] / (limit * (edges == StrongEdges::clipped ? excess : square(square(excess))));
      row[x] = {row[x].real() * gain, row[x].imag() * gain};
    }
  }
  return gradients;
}

double rms_of(const Array<float>& surface) {
  const float* values = surface.data();
  return std::sqrt(sum_in_lanes(surface.size(), [=](std::size_t i) { return square(values[i]); }) /
                   static_cast<double>(surface.size()));
}

/// Calls visit(row, column, fraction) for each local maximum above `threshold`, with the offset of the
/// parabola's top. The surface wraps around.
template <class Visit>
void for_each_maximum(const Array<float>& surface, float threshold, const Visit& visit) {
  const Shape& size = surface.shape();
  for (std::size_t row = 0; row < size[0]; ++row) {
    if (highest_of({surface.row(row), size[1]}) <= threshold) continue;
    for (std::size_t column = 0; column < size[1]; ++column) {
      const float height = surface.row(row)[column];
      if (height <= threshold) continue;
      const auto at = [&](std::ptrdiff_t dy, std::ptrdiff_t dx) {
        return surface.row(wrapped(row + dy, size[0]))[wrapped(column + dx, size[1])];
      };
      if (height < std::max({at(0, -1), at(0, 1), at(-1, 0), at(1, 0)})) continue;
      const auto top = [=](double before, double after) {
        return before == after ? 0 : (after - before) / (2 * (2 * height - before - after));
      };
      visit(row, column, Point(top(at(0, -1), at(0, 1)), top(at(-1, 0), at(1, 0))));
    }
  }
}

Match best_of(const std::vector<Peak>& peaks, double chance) {
  if (peaks.empty()) return {};
  const Peak best = std::ranges::max(peaks, {}, &Peak::score);
  Match match{.motion = {1, best.shift}, .score = best.score, .chance = chance};
  for (const Peak& peak : peaks) {
    if (peak.score <= match.rival || longer_axis(peak.shift - best.shift) <= std::max(peak.lobe, best.lobe))
      continue;
    match.rival = peak.score;
    match.rival_shift = peak.shift;
  }
  return match;
}

/// The pixels that two lines share, when the second is `shift` further on.
double overlap_length(std::size_t length_a, std::size_t length_b, double shift) {
  return std::max(0.0, std::min(static_cast<double>(length_a), static_cast<double>(length_b) - shift) -
                           std::max(0.0, -shift));
}

/// The standard deviation of unrelated images' correlation at a shift, over its RMS at all shifts.
double noise_at(Point shift, const Shape& a, const Shape& b, std::size_t shifts) {
  const double overlap = overlap_length(a[0], b[0], shift.imag()) * overlap_length(a[1], b[1], shift.real());
  const double mean_overlap =
      static_cast<double>(a[0] * a[1]) * static_cast<double>(b[0] * b[1]) / static_cast<double>(shifts);
  return std::sqrt(std::lerp(1.0, overlap / mean_overlap, square(unspread_share)));
}

/// The mean squared difference between neighbours.
double roughness_of(const Array<float>& image) {
  const float* pixels = image.data();
  const std::size_t width = image.shape()[1];
  return sum_in_lanes(image.size() - width,
                      [=](std::size_t i) { return square(pixels[i + width] - pixels[i]); }) /
         static_cast<double>(image.size());
}

/// The part of an image that another of size `other` shares, when that one is `shift` further on.
Array<float> overlap_of(const Array<float>& image, const Shape& other, Point shift) {
  const auto along = [&](const ArrayView& view, std::size_t axis, double by) {
    const double first = std::max(0.0, -by);
    return slice_of(view, axis, static_cast<std::size_t>(first),
                    static_cast<std::size_t>(first + overlap_length(view.shape[axis], other[axis], by)));
  };
  return Array<float>(along(along(image, 0, shift.imag()), 1, shift.real()));
}

Array<float> centred(const Array<float>& image) {
  const double mean = sum_in_lanes(image.size(), [&](std::size_t i) { return double{image[i]}; }) /
                      static_cast<double>(image.size());
  Array<float> result(image.shape());
  std::ranges::transform(image, result.begin(),
                         [=](float value) { return static_cast<float>(value - mean); });
  return result;
}

/// The sum of products of a with b at each shift. Negative shifts wrap around.
Array<float> products_of(Engine& engine, const Array<float>& a, const Array<float>& b, const Shape& shifts) {
  Array<float> products(shifts);
  RealFft<float> fft(engine, shifts);
  const auto spectrum = [&](const Array<float>& image) {
    Array<Complex> bins({fft.bin_count()});
    fft.forward(
        [&](std::size_t y, float* out) {
          std::fill_n(out, shifts[1], 0.0F);
          if (y < image.shape()[0]) std::copy_n(image.row(y), image.shape()[1], out);
        },
        bins);
    return bins;
  };
  Array<Complex> bins = spectrum(b);
  std::ranges::transform(bins, spectrum(a), bins.begin(),
                         [](Complex second, Complex first) { return times(second, std::conj(first)); });
  fft.inverse(bins, products);
  return products;
}

/// A summed-area table of an image's values and of their squares, as the two parts of complex numbers.
class Moments {
 public:
  explicit Moments(const Array<float>& image) : table_({image.shape()[0] + 1, image.shape()[1] + 1}, 0) {
    for (std::size_t y = 0; y < image.shape()[0]; ++y) {
      std::complex<double> row = 0;
      for (std::size_t x = 0; x < image.shape()[1]; ++x) {
        row += std::complex<double>(image.row(y)[x], square<double>(image.row(y)[x]));
        table_.row(y + 1)[x + 1] = table_.row(y)[x + 1] + row;
      }
    }
  }

  /// The sum over the pixels from a corner on, and that of their squared distances from their mean.
  std::pair<double, double> within(std::size_t top, std::size_t left, std::size_t tall,
                                   std::size_t wide) const {
    // What the transform's rounding leaves of the whole image's variance, in a flat window.
    constexpr double flat_share = 1e-8;
    const std::complex<double> sums = table_.row(top + tall)[left + wide] - table_.row(top + tall)[left] -
                                      table_.row(top)[left + wide] + table_.row(top)[left];
    const double squares = sums.imag() - square(sums.real()) / static_cast<double>(tall * wide);
    return {sums.real(), squares > flat_share * table_[table_.size() - 1].imag() ? squares : 0};
  }

 private:
  Array<std::complex<double>> table_;
};

/// Indices from b's size on stand for negative shifts.
Point shift_at(std::size_t row, std::size_t column, const Shape& shifts, const Shape& b) {
  return point_at(row, column) - point_at(row < b[0] ? 0 : shifts[0], column < b[1] ? 0 : shifts[1]);
}

/// Fisher's z of the normalised cross-correlation of the overlap at each shift (Padfield, "Masked object
/// registration in the Fourier domain", 2012), times its area. Both images have a mean of 0.
Array<float> overlap_scores(Engine& engine, const Array<float>& a, const Array<float>& b,
                            const Shape& shifts) {
  // What the transform's rounding leaves of a perfect match.
  constexpr double best_correlation = 1 - 1e-7;
  // Of the smaller image: a little under the quarter that is promised.
  constexpr double least_overlap = 0.2;
  Array<float> scores = products_of(engine, a, b, shifts);
  const Moments of_a(a);
  const Moments of_b(b);
  const auto smaller = static_cast<double>(std::min(a.size(), b.size()));
  for_each_row(engine.pool(), shifts[0], shifts[1], [&](std::size_t row) {
    for (std::size_t column = 0; column < shifts[1]; ++column) {
      const double product = std::exchange(scores.row(row)[column], 0);
      const Point shift = shift_at(row, column, shifts, b.shape());
      const double tall = overlap_length(a.shape()[0], b.shape()[0], shift.imag());
      const double wide = overlap_length(a.shape()[1], b.shape()[1], shift.real());
      if (tall * wide < least_overlap * smaller) continue;
      const auto overlap_in = [&](const Moments& moments, Point corner) {
        const auto whole = [](double length) { return static_cast<std::size_t>(std::max(0.0, length)); };
        return moments.within(whole(corner.imag()), whole(corner.real()), whole(tall), whole(wide));
      };
      const auto [sum_a, squares_a] = overlap_in(of_a, -shift);
      const auto [sum_b, squares_b] = overlap_in(of_b, shift);
      if (squares_a * squares_b == 0) continue;
      const double correlation = (product - sum_a * sum_b / (tall * wide)) / std::sqrt(squares_a * squares_b);
      scores.row(row)[column] = static_cast<float>(
          tall * wide * std::atanh(std::clamp(correlation, -best_correlation, best_correlation)));
    }
  });
  return scores;
}

/// Whitening spreads all of a picture's detail over a small overlap, and normalising does not.
Match match_overlaps(Engine& engine, const Array<float>& a, const Array<float>& b, const Shape& shifts,
                     const ShiftLimit& limit) {
  constexpr double lobe = 3;
  const Array<float> scores = overlap_scores(engine, centred(a), centred(b), shifts);
  const auto tried = static_cast<double>(scores.size() - std::ranges::count(scores, 0.0F));
  const double noise = rms_of(scores) * std::sqrt(static_cast<double>(scores.size()) / tried);
  std::vector<Peak> peaks;
  for_each_maximum(scores, 0, [&](std::size_t row, std::size_t column, Point) {
    const Point shift = shift_at(row, column, shifts, b.shape());
    if (limit.allows(shift)) peaks.push_back({shift, scores.row(row)[column] / noise, lobe});
  });
  Match match = best_of(peaks, chance_score(static_cast<double>(peaks.size())));
  match.is_placement = true;
  return match;
}

}  // namespace

bool is_patch_pair(const Shape& a, const Shape& b) {
  const auto& [small, large] = std::minmax(a, b);
  return small[1] <= large[1] && 2 * small[0] * small[1] <= large[0] * large[1];
}

double chance_score(double count) {
  // This keeps even a single trial from passing at under three standard deviations.
  constexpr double least_count = 8;
  return std::sqrt(2 * std::log(count + least_count));
}

PhaseCorrelation::PhaseCorrelation(Engine& engine, std::size_t least_height, std::size_t least_width)
    : pool_(engine.pool()),
      surface_({fast_length(least_height), fast_length(least_width)}),
      fft_(engine, surface_.shape()),
      product_({surface_.shape()[0], surface_.shape()[1] / 2 + 1}) {}

Array<Complex> PhaseCorrelation::phases(const Array<float>& image, StrongEdges edges) {
  // The divergence of the gradients is one real plane, with the same phases as the image.
  const Array<Complex> gradients = clipped_gradients(image, edges);
  Array<Complex> bins(product_.shape());
  fft_.forward(
      [&](std::size_t y, float* out) {
        std::fill_n(out, surface_.shape()[1], 0.0F);
        if (y >= image.shape()[0]) return;
        const std::size_t width = image.shape()[1];
        const Complex* row = gradients.row(y);
        for (std::size_t x = 0; x < width; ++x) out[x] = row[x].real() + row[x].imag();
        for (std::size_t x = 1; x < width; ++x) out[x] -= row[x - 1].real();
        for (std::size_t x = 0; y > 0 && x < width; ++x) out[x] -= (row - width)[x].imag();
      },
      bins);
  const Complex* values = bins.data();
  const double total =
      sum_in_lanes(bins.size(), [=](std::size_t i) { return std::sqrt(power_of(values[i])); });
  if (total == 0) return bins;
  const auto floor = static_cast<float>(whitening_floor * total / static_cast<double>(bins.size()));
  const std::size_t count = bins.shape()[1];
  for_each_row(pool_, bins.shape()[0], count, [&](std::size_t y) {
    for (Complex& bin : std::span(bins.row(y), count)) {
      const float gain = 1 / (std::sqrt(power_of(bin)) + floor);
      bin = {bin.real() * gain, bin.imag() * gain};
    }
  });
  return bins;
}

const Array<float>& PhaseCorrelation::correlate(const Array<Complex>& a, const Array<Complex>& b,
                                                double bandwidth) {
  if (std::exchange(bandwidth_, bandwidth) != bandwidth) {
    down_ = gaussian_rolloff(surface_.shape()[0], bandwidth);
    across_ = gaussian_rolloff(surface_.shape()[1], bandwidth);
  }
  const std::size_t count = product_.shape()[1];
  for_each_row(pool_, down_.size(), count, [&](std::size_t y) {
    const Complex* first = a.row(y);
    const Complex* second = b.row(y);
    Complex* out = product_.row(y);
    const float down = down_[y];
    for (std::size_t x = 0; x < count; ++x) {
      const Complex product = times({first[x].real(), -first[x].imag()}, second[x]);
      out[x] = {product.real() * down * across_[x], product.imag() * down * across_[x]};
    }
  });
  fft_.inverse(product_, surface_);
  return surface_;
}

ShiftSearch::ShiftSearch(Engine& engine, Array<float> a, std::size_t height_b, std::size_t width_b)
    : engine_(engine),
      a_(std::move(a)),
      correlation_(engine, a_.shape()[0] + height_b - 1, a_.shape()[1] + width_b - 1),
      phases_(correlation_.phases(a_)) {}

void ShiftSearch::add_peaks(const Array<float>& surface, double rms, double bandwidth, const Shape& shape_b,
                            const ShiftLimit& limit, std::vector<Peak>& peaks) const {
  // At no shift does a lower peak score above chance.
  constexpr double lowest_peak = 2.5;
  // The rolloff's own peak has fallen to a tenth here.
  const double lobe = 1 + 0.5 / bandwidth;
  for_each_maximum(
      surface, static_cast<float>(lowest_peak * rms),
      [&](std::size_t row, std::size_t column, Point fraction) {
        const Point shift = shift_at(row, column, surface.shape(), shape_b);
        if (limit.allows(shift))
          peaks.push_back(
              {shift + fraction,
               surface.row(row)[column] / rms / noise_at(shift, a_.shape(), shape_b, surface.size()), lobe});
      });
}

Match ShiftSearch::match_phases(const Array<float>& b, const ShiftLimit& limit, const ShiftSearch* from_b) {
  const Array<Complex> made = from_b == nullptr ? correlation_.phases(b) : Array<Complex>();
  const Array<Complex>& phases_b = from_b == nullptr ? made : from_b->phases_;
  std::vector<Peak> peaks;
  Match match;
  for (const double bandwidth : search_bandwidths) {
    const Array<float>& surface = correlation_.correlate(phases_, phases_b, bandwidth);
    add_peaks(surface, rms_of(surface), bandwidth, b.shape(), limit, peaks);
    match = best_of(peaks,
                    chance_score(std::min(static_cast<double>(surface.size()), square(2 * limit.reach + 1))));
    if (match.confidence() >= settled_confidence) break;
  }
  return match;
}

Match ShiftSearch::find(const Array<float>& b, const ShiftLimit& limit, const ShiftSearch* from_b) {
  const Match match = match_phases(b, limit, from_b);
  const Shape& shifts = correlation_.shape();
  if (is_patch_pair(a_.shape(), b.shape())) {
    if (match.confidence() >= settled_confidence) return match;
    const Match placed = match_overlaps(engine_, a_, b, shifts, limit);
    return match.confidence() > std::max(placed.confidence(), doubtful_confidence) ? match : placed;
  }
  if (match.confidence() >= doubtful_confidence || shifts[0] * shifts[1] > most_overlap_shifts) return match;
  const Match placed = match_overlaps(engine_, a_, b, shifts, limit);
  if (placed.confidence() < doubtful_confidence) return match;
  // Two bright stars can make up a whole correlation, so the overlap's phases have the last word.
  const Array<float> shared = overlap_of(b, a_.shape(), -placed.motion.offset);
  Match confirmed = ShiftSearch(engine_, overlap_of(a_, b.shape(), placed.motion.offset), shared.shape()[0],
                                shared.shape()[1])
                        .match_phases(shared, {1});
  confirmed.chance = match.chance;
  return confirmed.confidence() >= doubtful_confidence ? placed : match;
}

Residual ShiftSearch::residual(const Array<float>& b, Point shift) {
  if (faint_phases_.size() == 0) faint_phases_ = correlation_.phases(a_, StrongEdges::dropped);
  Array<Complex> odd = correlation_.phases(b, StrongEdges::dropped);
  const Shape& size = correlation_.shape();
  const auto undoing = [](std::size_t bin, std::size_t length, double by) {
    return Complex(std::polar(1.0, 2 * pi * bin_frequency(bin, length) * by));
  };
  std::vector<Complex> across(odd.shape()[1]);
  for (std::size_t x = 0; x < across.size(); ++x) across[x] = undoing(x, size[1], shift.real());
  const std::vector<float> coarse_down = gaussian_rolloff(size[0], search_bandwidths.back());
  const std::vector<float> coarse_across = gaussian_rolloff(size[1], search_bandwidths.back());
  double in_phase = 0;
  double total = 0;
  for (std::size_t y = 0; y < size[0]; ++y) {
    const Complex down = undoing(y, size[0], shift.imag());
    for (std::size_t x = 0; x < across.size(); ++x) {
      const Complex a = faint_phases_.row(y)[x];
      const Complex cross = times(times(std::conj(a), odd.row(y)[x]), times(down, across[x]));
      // Correlating with a takes a's phase out again.
      odd.row(y)[x] = times(a, Complex(0, cross.imag()));
      if (const float gain = coarse_down[y] * coarse_across[x]; gain > 0) {
        in_phase += gain * cross.real();
        total += gain * std::sqrt(power_of(cross));
      }
    }
  }
  std::vector<Peak> peaks;
  for (const double bandwidth : search_bandwidths) {
    // The odd part of unrelated images' phases has half of their power.
    const double rms = std::sqrt(pi / 4 / static_cast<double>(size[0] * size[1])) * bandwidth;
    add_peaks(correlation_.correlate(faint_phases_, odd, bandwidth), rms, bandwidth, b.shape(), {HUGE_VAL},
              peaks);
    // Aliasing bends the phases of the widest band, which shows as a peak close by.
    if (bandwidth == search_bandwidths.front())
      std::erase_if(peaks, [](const Peak& peak) { return longer_axis(peak.shift) < 2 * peak.lobe; });
  }
  Residual residual{total > 0 ? in_phase / total : 0,
                    best_of(peaks, chance_score(static_cast<double>(b.size())))};
  residual.other.motion.offset += shift;
  return residual;
}

bool differ_in_shapes(ThreadPool& pool, const Pixels& first, const Pixels& second, const Motion& motion) {
  constexpr std::size_t block = 4;
  // Noise gives 1, and under 2 even where a camera has smoothed it a little.
  constexpr double least_ratio = 2;
  if (shortest_side(first, second) < 4 * block) return false;
  // The motion takes the borders beyond the second image.
  const auto inner = [&](const Pixels& image, const Motion& by) {
    Array<float> part({first.height() - 2 * block, first.width() - 2 * block});
    sample_image(image, {by.gain, by(point_at(block, block))}, part.shape()[0], part.shape()[1], part.data(),
                 part.shape()[1]);
    return part;
  };
  const Array<float> a = inner(first, {});
  const Array<float> b = inner(second, motion);
  if (roughness_of(b) == 0) return false;
  const auto gain = static_cast<float>(std::sqrt(roughness_of(a) / roughness_of(b)));
  Array<float> difference(a.shape());
  std::ranges::transform(a, b, difference.begin(),
                         [=](float first, float second) { return first - gain * second; });
  return square(block) * roughness_of(binned(pool, Pixels(difference), block)) >
         least_ratio * roughness_of(difference);
}

}  // namespace phasor::registration

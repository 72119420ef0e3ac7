#include "dsp/spikes.hpp"

#include <algorithm>

#include "core/numeric.hpp"
#include "dsp/wide_vectors.hpp"

namespace phasor {
namespace {

/// In mean absolute second differences. This is 6.4 standard deviations of Gaussian noise.
constexpr float least_spike = 8;
/// In spreads of the neighbours. A star of 0.6 pixels standard deviation stands out by less.
constexpr float least_spike_contrast = 4;

struct Neighbourhood {
  /// The pixel is not on a border.
  Neighbourhood(const Pixels& image, std::size_t offset) {
    for (const std::size_t row : {0, 1, 2})
      image.read(offset / image.width() + row - 1, offset % image.width() - 1, 3, &sorted[3 * row]);
    centre = sorted[4];
    std::ranges::sort(sorted);
  }

  float median() const { return sorted[4]; }
  /// The spread leaves out two values at either end, so a spike may have one twin, but a line is no spike.
  bool is_spike() const {
    return std::abs(centre - median()) > least_spike_contrast * (sorted[6] - sorted[2]);
  }

  std::array<float, 9> sorted{};
  float centre;
};

float bend_at(const float* row, std::size_t x) { return std::abs(2 * row[x] - row[x - 1] - row[x + 1]); }

float mean_bend(const Pixels& image) {
  constexpr std::size_t sampled_rows = 16;
  std::vector<float> row(image.width());
  double sum = 0;
  for (std::size_t i = 0; i < sampled_rows; ++i) {
    image.read_row((2 * i + 1) * image.height() / (2 * sampled_rows), row.data());
    sum += sum_in_lanes(row.size() - 2, [&](std::size_t x) { return bend_at(row.data(), x + 1); });
  }
  return static_cast<float>(sum / static_cast<double>(sampled_rows * (row.size() - 2)));
}

}  // namespace

std::vector<std::size_t> find_spikes(ThreadPool& pool, const Pixels& image) {
  if (std::min(image.height(), image.width()) < 3) return {};
  const float limit = least_spike * mean_bend(image);
  const std::size_t rows = image.height() - 2;
  const std::size_t grain = ThreadPool::grain_for(image.width() / 4);
  std::vector<std::vector<std::size_t>> found(divide_up(rows, grain));
  pool.for_ranges(rows, grain, [&](std::size_t begin, std::size_t end) {
    std::vector<float> row(image.width());
    for (std::size_t y = begin + 1; y <= end; ++y) {
      image.read_row(y, row.data());
      int has_any = 0;  // no early exit, so that the loop vectorises
      with_wide_vectors([&] {
        for (std::size_t x = 1; x + 1 < row.size(); ++x) has_any |= int{bend_at(row.data(), x) > limit};
      });
      for (std::size_t x = 1; has_any != 0 && x + 1 < row.size(); ++x) {
        if (bend_at(row.data(), x) > limit) found[begin / grain].push_back(y * row.size() + x);
      }
    }
    found[begin / grain] = shared_spikes(image, std::move(found[begin / grain]));
  });
  std::vector<std::size_t> offsets;
  for (const auto& part : found) offsets.insert(offsets.end(), part.begin(), part.end());
  return offsets;
}

std::vector<std::size_t> shared_spikes(const Pixels& image, std::vector<std::size_t> offsets) {
  std::erase_if(offsets, [&](std::size_t offset) { return !Neighbourhood(image, offset).is_spike(); });
  return offsets;
}

Pixels without_spikes(const Pixels& image, const std::vector<std::size_t>& offsets) {
  Pixels repaired = image;
  for (const std::size_t offset : offsets) repaired.replace(offset, Neighbourhood(image, offset).median());
  return repaired;
}

}  // namespace phasor

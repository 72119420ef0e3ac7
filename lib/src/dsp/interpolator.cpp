#include "dsp/interpolator.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <numeric>

#include "dsp/kaiser.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/memory.hpp"

namespace phasor {
namespace {

/// Sums that run side by side in registers. Kernels are a multiple of this long.
constexpr std::size_t sinc_lanes = 8;
/// Straight lines between this many rows err by -112 dB.
constexpr double phases_per_sample = 768;
/// Up to this step, aliases fall inside the kernel's own transition band.
constexpr double largest_plain_step = 1.01;

double stretch_for(double step) { return step > largest_plain_step ? step : 1; }

/// The weights for a place that lies `fraction` after tap size / 2 - 1.
template <class T>
void fill_sinc(const SincKernel& kernel, double stretch, double fraction, std::span<T> weights) {
  const KaiserWindow window(kernel.attenuation_db);
  const double half = static_cast<double>(weights.size()) / 2;
  std::vector<double> exact(weights.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double offset = static_cast<double>(i + 1) - half - fraction;
    exact[i] = sinc(offset / stretch) * window(offset / half);
  }
  const double sum = std::accumulate(exact.begin(), exact.end(), 0.0);
  for (std::size_t i = 0; i < exact.size(); ++i) weights[i] = static_cast<T>(exact[i] / sum);
}

/// Copies the samples from `first` on, which may lie beyond either end.
template <class T>
void copy_bordered(std::span<const T> line, std::int64_t first, Border border, std::span<T> out) {
  for (std::int64_t i = 0; i < std::ssize(out); ++i) {
    const bool inside = first + i >= 0 && first + i < std::ssize(line);
    out[i] = inside || border == Border::mirror ? line[mirrored(first + i, line.size())] : T{};
  }
}

}  // namespace

template <class T>
Shifter<T>::Shifter(SincKernel kernel, double by)
    : by_(by), offset_(static_cast<std::int64_t>(std::floor(-by))), weights_{1} {
  if (by == std::floor(by)) return;
  weights_.resize(kernel.taps);
  fill_sinc<T>(kernel, 1, -by - std::floor(-by), weights_);
  offset_ -= static_cast<std::int64_t>(kernel.taps / 2 - 1);
}

template <class T>
void Shifter<T>::weigh(const T* in, std::span<T> out) const {
  const auto weigh_together = [&]<std::size_t count>(std::size_t start, std::array<T, count> sums) {
    for (std::size_t tap = 0; tap < weights_.size(); ++tap) {
      for (std::size_t i = 0; i < count; ++i) sums[i] += weights_[tap] * in[start + tap + i];
    }
    std::ranges::copy(sums, &out[start]);
  };
  constexpr std::size_t together = 128 / sizeof(T);  // what stays in registers
  with_wide_vectors([&] {
    std::size_t start = 0;
    for (; start + together <= out.size(); start += together)
      weigh_together(start, std::array<T, together>{});
    for (; start < out.size(); ++start) weigh_together(start, std::array<T, 1>{});
  });
}

template <class T>
void Shifter<T>::run(std::span<const T> in, std::span<T> out, Border border) const {
  const std::int64_t taps = std::ssize(weights_);
  const auto within = [](auto index, std::int64_t low, std::int64_t high) {
    return std::clamp(static_cast<std::int64_t>(index), low, high);
  };
  const bool mirrors = border == Border::mirror;
  const std::int64_t size = in.empty() ? 0 : std::ssize(out);
  const std::int64_t begin =
      mirrors ? within(std::ceil(by_ - 0.5), 0, size) : within(1 - taps - offset_, 0, size);
  const std::int64_t end = mirrors
                               ? within(std::floor(by_ + static_cast<double>(in.size()) + 0.5), begin, size)
                               : within(std::ssize(in) - offset_, begin, size);
  const std::int64_t inner_begin = within(-offset_, begin, end);
  const std::int64_t inner_end = within(std::ssize(in) - taps + 1 - offset_, inner_begin, end);

  std::fill(out.begin(), out.begin() + begin, T{});
  std::fill(out.begin() + end, out.end(), T{});
  if (inner_begin < inner_end)
    weigh(&in[inner_begin + offset_], out.subspan(inner_begin, inner_end - inner_begin));
  for (const auto& [from, to] : {std::pair(begin, inner_begin), std::pair(inner_end, end)}) {
    if (from == to) continue;
    std::vector<T> edge(to - from + taps - 1);
    copy_bordered<T>(in, from + offset_, border, edge);
    weigh(edge.data(), out.subspan(from, to - from));
  }
}

template <class T>
Resampler<T>::Resampler(SincKernel kernel, double step) : step_(step) {
  assert(step > 0 && kernel.taps % sinc_lanes == 0);
  const double stretch = stretch_for(step);
  const double taps = std::ceil(static_cast<double>(kernel.taps) * stretch);
  require_memory(taps * (2 * sizeof(T) + sizeof(double)));
  taps_ = divide_up(static_cast<std::size_t>(taps), sinc_lanes) * sinc_lanes;
  phases_ = static_cast<std::size_t>(std::ceil(phases_per_sample / stretch));
  table_.resize((phases_ + 1) * taps_);
  for (std::size_t phase = 0; 2 * phase <= phases_; ++phase) {
    const std::span<T> row(&table_[phase * taps_], taps_);
    fill_sinc(kernel, stretch, static_cast<double>(phase) / static_cast<double>(phases_), row);
    if (2 * phase < phases_) std::ranges::reverse_copy(row, &table_[(phases_ - phase) * taps_]);
  }
}

template <class T>
std::int64_t Resampler<T>::first_tap(double place) const {
  return static_cast<std::int64_t>(std::floor(place)) - static_cast<std::int64_t>(taps_ / 2 - 1);
}

template <class T>
std::pair<const T*, T> Resampler<T>::row_for(double place) const {
  const double phase = (place - std::floor(place)) * static_cast<double>(phases_);
  const std::size_t row = std::min(static_cast<std::size_t>(phase), phases_ - 1);
  return {&table_[row * taps_], static_cast<T>(phase - static_cast<double>(row))};
}

template <class T>
void Resampler<T>::weights(double place, T* out) const {
  const auto [row, onward] = row_for(place);
  for (std::size_t i = 0; i < taps_; ++i) out[i] = row[i] + onward * (row[taps_ + i] - row[i]);
}

template <class T>
T Resampler<T>::weighted_sum(double place, const T* samples) const {
  const auto [row, onward] = row_for(place);
  std::array<T, sinc_lanes> near{};
  std::array<T, sinc_lanes> far{};
  for (std::size_t tap = 0; tap < taps_; tap += sinc_lanes) {
#pragma GCC unroll 1  // or GCC vectorises the outer loop, with shuffles
    for (std::size_t i = 0; i < sinc_lanes; ++i) {
      near[i] += row[tap + i] * samples[tap + i];
      far[i] += row[taps_ + tap + i] * samples[tap + i];
    }
  }
  for (std::size_t i = 0; i < sinc_lanes; ++i) near[i] += onward * (far[i] - near[i]);
  return ((near[0] + near[4]) + (near[1] + near[5])) + ((near[2] + near[6]) + (near[3] + near[7]));
}

template <class T>
void Resampler<T>::run(std::span<const T> in, double first, std::span<T> out, Border border,
                       std::uint64_t skipped, std::uint64_t dropped) const {
  const auto taps = static_cast<std::int64_t>(taps_);
  std::vector<T> edge;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const double place = first + static_cast<double>(skipped + i) * step_;
    const std::int64_t start = first_tap(place) - static_cast<std::int64_t>(dropped);
    if (start >= 0 && start + taps <= std::ssize(in)) {
      with_wide_vectors([&] { out[i] = weighted_sum(place, &in[start]); });
    } else if (in.empty() ||
               (border == Border::mirror ? !covers(place - static_cast<double>(dropped), in.size())
                                         : start + taps <= 0 || start >= std::ssize(in))) {
      out[i] = 0;
    } else {
      edge.resize(taps_);
      copy_bordered<T>(in, start, border, edge);
      out[i] = weighted_sum(place, edge.data());
    }
  }
}

template class Shifter<float>;
template class Shifter<double>;
template class Resampler<float>;
template class Resampler<double>;

}  // namespace phasor

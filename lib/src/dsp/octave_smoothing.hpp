#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "phasor/error.hpp"

namespace phasor {

/// The mean over 1 / `per_octave` of an octave around each bin, of a spectrum whose first bin is at 0. T is
/// real or complex.
template <class T>
std::vector<T> octave_means(std::span<const T> bins, double per_octave) {
  if (!(per_octave > 0)) throw Error(ErrorKind::usage, "smoothing needs a part of an octave above 0");
  const double ratio = std::exp2(0.5 / per_octave);
  // A running sum would lose weak bins when it subtracts a strong one. So the window is summed in two parts
  // that only grow: from each bin up to `split`, and from there to the window's end.
  std::vector<T> up_to_split(bins.size() + 1);
  std::size_t split = 0;
  std::size_t end = 0;
  T from_split{};
  std::vector<T> means(bins.size());
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const auto first = static_cast<std::size_t>(std::ceil(static_cast<double>(bin) / ratio));
    for (; end < bins.size() && static_cast<double>(end) <= static_cast<double>(bin) * ratio; ++end)
      from_split += bins[end];
    if (first > split) {
      split = end;
      up_to_split[split] = from_split = T{};
      for (std::size_t i = split; i-- > first;) up_to_split[i] = up_to_split[i + 1] + bins[i];
    }
    means[bin] = (up_to_split[first] + from_split) / static_cast<double>(end - first);
  }
  return means;
}

}  // namespace phasor

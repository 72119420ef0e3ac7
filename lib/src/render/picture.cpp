#include "phasor/render/picture.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/units.hpp"

namespace phasor::render {
namespace {

constexpr std::size_t block = 1 << 13;

Shape stacked(const ArrayView& values) {
  require_samples(values);
  const std::size_t width = first_plane(values).shape[1];
  return {values.size() / width, width};
}

std::uint8_t level_of(double fraction) {
  return static_cast<std::uint8_t>(fraction > 0 ? std::min(fraction * 256, 255.0) : 0);
}

template <class Level>
Array<std::uint8_t> mapped(const ArrayView& values, const Level& level) {
  Array<std::uint8_t> levels(stacked(values));
  std::vector<double> some(block);
  for (std::size_t start = 0; start < levels.size(); start += block) {
    const std::size_t count = std::min(block, levels.size() - start);
    values.read(start, count, some.data());
    std::transform(some.data(), some.data() + count, levels.data() + start, level);
  }
  return levels;
}

/// Magnitudes from all over the array, at a step that no row length lines up with.
std::vector<double> sample_of(const ArrayView& values) {
  const std::size_t size = values.size();
  std::vector<double> sample(std::min<std::size_t>(size, 10000));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    std::complex<double> value;
    values.read(sample.size() == size ? i : i * 2654435761U % size, 1, &value);
    sample[i] = std::abs(value);
  }
  return sample;
}

/// A float's leading bits are its logarithm, to within 0.03 dB of power, so they can index a table of levels.
using PowerCode = std::uint16_t;
PowerCode code_of(float power) {
  return static_cast<PowerCode>(std::bit_cast<std::uint32_t>(power) >> 16 & 0x7FFF);
}
float power_of_code(std::uint32_t code) { return std::bit_cast<float>(code << 16); }

struct PowerCodes {
  Array<PowerCode> codes;
  PowerCode lowest;
  PowerCode highest;
};

PowerCodes power_codes(ThreadPool& pool, const ArrayView& bins, float scale) {
  Array<PowerCode> codes(stacked(bins));
  // Signed, which vectorises everywhere.
  std::vector<std::int16_t> lowest(divide_up(codes.size(), block));
  std::vector<std::int16_t> highest(lowest.size());
  pool.for_ranges(codes.size(), block, [&](std::size_t begin, std::size_t end) {
    std::vector<Complex> narrowed(bins.as<Complex>() != nullptr ? 0 : end - begin);
    if (!narrowed.empty()) bins.read(begin, end - begin, narrowed.data());
    const Complex* values = narrowed.empty() ? bins.as<Complex>() + begin : narrowed.data();
    PowerCode* out = codes.data() + begin;
    with_wide_vectors([&, scale] {
      std::int16_t least = INT16_MAX;
      std::int16_t most = 0;
      for (std::size_t i = 0; i < end - begin; ++i) {
        out[i] = code_of(power_of(values[i] * scale));
        least = std::min(least, static_cast<std::int16_t>(out[i]));
        most = std::max(most, static_cast<std::int16_t>(out[i]));
      }
      lowest[begin / block] = least;
      highest[begin / block] = most;
    });
  });
  return {std::move(codes), static_cast<PowerCode>(std::ranges::min(lowest)),
          static_cast<PowerCode>(std::ranges::max(highest))};
}

/// The compiler's own loop builds vectors a byte at a time, which is slower.
void look_up(const std::uint8_t* table, const PowerCode* codes, std::size_t count, std::uint8_t* levels) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) levels[i] = table[codes[i]];
}

/// As std::reverse_copy, which moves bytes one at a time.
void copy_reversed(const std::uint8_t* from, std::size_t count, std::uint8_t* to) {
  for (std::uint64_t word = 0; count >= sizeof word; count -= sizeof word, to += sizeof word) {
    std::memcpy(&word, from + count - sizeof word, sizeof word);
    word = __builtin_bswap64(word);
    std::memcpy(to, &word, sizeof word);
  }
  std::reverse_copy(from, from + count, to);
}

}  // namespace

std::pair<double, double> value_range(const ArrayView& values) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  std::vector<double> some;
  for (std::size_t start = 0, size = values.size(); start < size; start += block) {
    some.resize(std::min(block, size - start));
    values.read(start, some.size(), some.data());
    for (const double value : some) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  return low <= high ? std::pair(low, high) : std::pair(0.0, 0.0);
}

Picture linear_picture(const ArrayView& values, double low, double high) {
  if (!(high > low)) high = low + std::max(1.0, std::abs(low));
  const double scale = 1 / (high - low);
  Picture picture{.levels = {}, .low = low, .high = high, .pooling = Pooling::mean};
  // Not bools, which would keep the loop from vectorising.
  int below = 0;
  int above = 0;
  picture.levels = mapped(values, [&, low, high, scale](double value) {
    below |= static_cast<int>(value < low);
    above |= static_cast<int>(value > high);
    return level_of((value - low) * scale);
  });
  picture.exceeds_low = below != 0;
  picture.exceeds_high = above != 0;
  return picture;
}

Picture magnitude_picture(const ArrayView& magnitudes, std::optional<double> range_db) {
  require_samples(magnitudes);
  const auto [least, largest] = value_range(magnitudes);
  if (range_db) {
    const double low = 2 * power_to_db(largest > 0 ? largest : 1) - *range_db;
    return {
        .levels = mapped(magnitudes,
                         [&](double value) { return level_of((2 * power_to_db(value) - low) / *range_db); }),
        .low = low,
        .high = low + *range_db,
        .label = "Magnitude (dB)",
        .exceeds_low = 2 * power_to_db(least) < low};
  }
  const double bulk = percentile(sample_of(magnitudes), 0.99);
  Picture picture = linear_picture(magnitudes, 0, bulk > 0 ? bulk : largest);
  picture.label = "Magnitude";
  return picture;
}

Picture phase_picture(const ArrayView& phases, double low, double high) {
  Picture picture = linear_picture(phases, low, high);
  picture.colormap = Colormap::cyclic;
  picture.pooling = Pooling::nearest;
  picture.exceeds_low = picture.exceeds_high = false;  // a circle has no ends
  return picture;
}

Picture combined(Picture magnitude, Picture phase) {
  // Faint edges need some brightness before their hue can be told.
  for (std::uint8_t& level : magnitude.levels)
    level = static_cast<std::uint8_t>(std::sqrt(255.0F * static_cast<float>(level)));
  phase.hues = std::exchange(phase.levels, std::move(magnitude.levels));
  phase.pooling = magnitude.pooling;
  return phase;
}

Picture decibel_picture(Engine& engine, const ArrayView& bins, std::optional<double> range_db) {
  require_samples(bins);
  const std::vector<double> sample = sample_of(bins);
  // Relative to a large bin, powers stay within a float's range.
  const double largest_seen = std::ranges::max(sample);
  const double reference = largest_seen > 0 ? std::clamp(largest_seen, 1e-30, 1e30) : 1;
  const PowerCodes coded = power_codes(engine.pool(), bins, static_cast<float>(1 / reference));
  const Array<PowerCode>& codes = coded.codes;
  const auto decibels = [&](std::uint32_t code) {
    return 10 * std::log10(std::min(power_of_code(code), 1e38F)) + 20 * std::log10(reference);
  };
  const double top = coded.highest > 0 ? decibels(coded.highest) : 0;

  // Below this lies only single precision's rounding.
  double low = std::max(2 * power_to_db(percentile(sample, 0.1)), top - 130);
  const double high = std::min(top, std::max(2 * power_to_db(percentile(sample, 0.999)) + 12, low + 40));
  low = range_db ? high - *range_db : std::min(low, high - 20);

  std::vector<std::uint8_t> table(coded.highest + 1, 255);
  for (std::uint32_t code = table.size(); code-- > 0;) {
    table[code] = level_of((decibels(code) - low) / (high - low));
    if (table[code] > 0) continue;
    std::fill_n(table.begin(), code, 0);
    break;
  }
  Array<std::uint8_t> levels(codes.shape());
  engine.pool().for_ranges(codes.size(), 8 * block, [&](std::size_t begin, std::size_t end) {
    look_up(table.data(), codes.data() + begin, end - begin, levels.data() + begin);
  });
  return {.levels = std::move(levels),
          .low = low,
          .high = high,
          .label = "Magnitude (dB)",
          .exceeds_low = decibels(coded.lowest) < low,
          .exceeds_high = top > high};
}

Picture unfolded(Engine& engine, Picture half, const Unfolding& plane) {
  require_samples(half.levels);
  if (plane.height == 0 || plane.width == 0 || half.height() % plane.height != 0 ||
      half.width() != plane.width / 2 + 1)
    throw Error(ErrorKind::usage, "the picture is not of the bins of that plane");
  Array<std::uint8_t> whole({half.height(), plane.width});
  const std::size_t centre = plane.width / 2;
  const auto unfold_row = [&](std::size_t row) {
    const std::size_t first = row - row % plane.height;
    const std::size_t bin = (row + plane.height - plane.height / 2) % plane.height;
    const std::uint8_t* conjugates = half.levels.row(first + (plane.height - bin) % plane.height);
    std::uint8_t* out = whole.row(row);
    std::copy_n(half.levels.row(first + bin), plane.width - centre, out + centre);
    copy_reversed(conjugates + 1, centre, out);
    // A conjugate has the opposite phase.
    for (std::size_t x = 0; half.colormap == Colormap::cyclic && x < centre; ++x) out[x] = 255 - out[x];
  };
  engine.pool().for_ranges(half.height(), divide_up(32 * block, plane.width),
                           [&](std::size_t begin, std::size_t end) {
                             for (std::size_t row = begin; row < end; ++row) unfold_row(row);
                           });
  half.levels = std::move(whole);
  return half;
}

Array<std::uint8_t> rgb_of(const Picture& picture) {
  const Palette palette = palette_of(picture.colormap);
  const bool dimmed = picture.hues.size() > 0;
  Array<std::uint8_t> rgb({picture.height(), picture.width(), 3});
  const std::uint8_t* levels = picture.levels.data();
  const std::uint8_t* hues = picture.hues.data();
  std::uint8_t* out = rgb.data();
  for (std::size_t i = 0, size = picture.levels.size(); i < size; ++i) {
    Rgb colour = palette[dimmed ? hues[i] : levels[i]];
    for (std::size_t c = 0; dimmed && c < 3; ++c) colour[c] = (colour[c] * levels[i] + 127) / 255;
    std::memcpy(out + 3 * i, colour.data(), 3);
  }
  return rgb;
}

}  // namespace phasor::render

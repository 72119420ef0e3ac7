#include <bit>
#include <limits>

#include "ops/spectrum/frame_rows.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// 10 log10 of each power times `gain` squared, to the rounding of a float. The C library's logarithm takes
/// one value at a time, and would cost several times as much as the transform.
void powers_to_decibels(std::span<float> values, double gain) {
  constexpr auto root_half = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr auto smallest = std::bit_cast<std::int32_t>(std::numeric_limits<float>::min());
  constexpr int fraction_bits = std::numeric_limits<float>::digits - 1;
  constexpr auto per_neper = static_cast<float>(10 / std::numbers::ln10);
  constexpr auto per_doubling = static_cast<float>(10 * std::numbers::ln2 / std::numbers::ln10);
  // The power of two that a tile was scaled by joins the exponents, so that it cannot change the rounding.
  const int gain_exponent = std::ilogb(gain);
  const auto offset_db = static_cast<float>(20 * std::log10(std::scalbn(gain, -gain_exponent)));
  for (float& value : values) {
    // The value is m 2^e with m within a factor of √2 of 1, and ln m is 2 artanh((m - 1) / (m + 1)).
    const auto bits = std::bit_cast<std::int32_t>(value);
    const std::int32_t exponent = (bits - root_half) >> fraction_bits;
    const auto m = std::bit_cast<float>(bits - (exponent << fraction_bits));
    const float s = (m - 1) / (m + 1);
    const float t = s * s;
    const float logarithm = s * (2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7))));
    // Silence goes further down than any gain could lift it. A branch here would keep the loop scalar.
    const std::int32_t doublings =
        exponent + 2 * gain_exponent - (static_cast<std::int32_t>(bits < smallest) << 20);
    value = per_neper * logarithm + (per_doubling * static_cast<float>(doublings) + offset_db);
  }
  for (float& value : values) value = value > float{lowest_db} ? value : float{lowest_db};
}

class BinRows final : public FrameRows {
 public:
  BinRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options)
      : FrameRows(engine, format, options, {options.framing, options.window}) {
    set_rows(ElementType::float32, transform().bins(), format.frequencies(options.framing.frame).values());
  }

  void allow_merging(std::size_t frames) override {
    next_frames_per_row_ = std::bit_floor(std::clamp<std::size_t>(frames, 1, transform().frames_per_tile()));
  }

 private:
  void reduce(const Tile& tile) override {
    for (std::size_t first = 0; first < tile.frames; first += frames_per_row()) {
      auto* row = row_of<float>(tile, first);
      tile.each_power(first, [row](std::size_t bin, float power) { row[bin] = power; });
      for (std::size_t frame = first + 1; frame < std::min(tile.frames, first + frames_per_row()); ++frame)
        tile.each_power(
            frame, [row](std::size_t bin, float power) { row[bin] = power > row[bin] ? power : row[bin]; });
      convert({row, tile.bins}, std::abs(tile.gain()));
    }
  }

  void convert(std::span<float> row, double gain) const {
    if (options().values == RowValues::decibels)
      return with_wide_vectors([&] { powers_to_decibels(row, gain); });
    if (options().values == RowValues::rms) {
      const double to_rms = format().is_iq ? gain : gain / std::numbers::sqrt2;
      for (float& value : row) value = static_cast<float>(std::sqrt(value) * to_rms);
    } else {
      for (float& value : row) value = static_cast<float>(value * gain * gain);
    }
    if (find_beyond(row.data(), row.size(), std::numeric_limits<float>::max()) < row.size())
      throw Error(ErrorKind::input, "has levels too large for single precision; scale it down");
  }
};

}  // namespace

std::unique_ptr<FrameRows> make_bin_rows(Engine& engine, const SignalFormat& format,
                                         const SpectrogramOptions& options) {
  return std::make_unique<BinRows>(engine, format, options);
}

}  // namespace phasor

#include "io/audio/quantiser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "phasor/io/audio.hpp"

namespace phasor::io {
namespace {

/// A run that clips is done again with care, so runs are short.
constexpr std::size_t quantiser_run = 512;

/// Adding 1.5 * 2^(mantissa bits) rounds to even and leaves the integer in the low bits, with no branch and
/// no conversion, so this vectorises on any processor. False if a value is out of range, or not a number.
template <class Real, class From, class Sample>
bool round_unclipped(const From* __restrict values, std::size_t count, Real gain, std::size_t bits,
                     Sample* __restrict out) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto shifter = static_cast<Real>(Word{3} << (std::numeric_limits<Real>::digits - 2));
  const Word half_range = Word{1} << (bits - 1);
  const std::size_t unused_bits = 8 * sizeof(Sample) - bits;
  Word seen = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Word nearest =
        std::bit_cast<Word>(static_cast<Real>(values[i]) * gain + shifter) - std::bit_cast<Word>(shifter);
    seen |= nearest + half_range;
    out[i] = static_cast<Sample>(nearest << unused_bits);
  }
  return seen >> bits == 0;
}

/// Returns how many were clipped.
template <class From, class Sample>
std::size_t round_and_clip(const From* values, std::size_t count, double gain, std::size_t bits,
                           Sample* out) {
  // Floats have room for the trick up to 22 bits.
  const bool fits_float = std::is_same_v<From, float> && bits <= 16;
  if (fits_float ? round_unclipped(values, count, static_cast<float>(gain), bits, out)
                 : round_unclipped(values, count, gain, bits, out))
    return 0;
  const double steps = std::ldexp(1.0, static_cast<int>(bits - 1));
  const double spacing = full_scale(element_type_of<Sample>()) / steps;
  std::size_t clipped = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double nearest = std::rint(values[i] * gain);
    const double held = std::isnan(nearest) ? 0 : std::clamp(nearest, -steps, steps - 1);
    clipped += held == nearest ? 0 : 1;
    out[i] = static_cast<Sample>(held * spacing);
  }
  return clipped;
}

template <class Sample>
std::size_t quantise(const ArrayView& block, std::size_t bits, Sample* out) {
  const double gain = std::ldexp(1.0, static_cast<int>(bits - 1)) / full_scale(block.type);
  std::array<double, quantiser_run> wide{};
  std::size_t clipped = 0;
  for (std::size_t start = 0, size = block.size(); start < size; start += quantiser_run) {
    const std::size_t count = std::min(quantiser_run, size - start);
    if (const auto* values = block.as<float>()) {
      clipped += round_and_clip(values + start, count, gain, bits, out + start);
    } else {
      block.read(start, count, wide.data());
      clipped += round_and_clip(wide.data(), count, gain, bits, out + start);
    }
  }
  return clipped;
}

template <class Real>
void scale_to_one(const ArrayView& block, Real* out) {
  const std::size_t size = block.size();
  block.read(0, size, out);
  const auto scale = static_cast<Real>(1 / full_scale(block.type));
  for (std::size_t i = 0; scale != 1 && i < size; ++i) out[i] *= scale;
}

}  // namespace

ArrayView Quantiser::apply(const ArrayView& block) {
  if (const std::size_t size = block.size() * size_of(type_); result_.size() < size) result_ = Buffer(size);
  void* out = result_.data();
  if (type_ == ElementType::int16) clipped_ += quantise(block, bits_, static_cast<std::int16_t*>(out));
  if (type_ == ElementType::int32) clipped_ += quantise(block, bits_, static_cast<std::int32_t*>(out));
  if (type_ == ElementType::float32) scale_to_one(block, static_cast<float*>(out));
  if (type_ == ElementType::float64) scale_to_one(block, static_cast<double*>(out));
  return {out, type_, block.shape};
}

}  // namespace phasor::io

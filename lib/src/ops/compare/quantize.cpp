#include "phasor/quantize.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "core/complex_parts.hpp"
#include "core/visit.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// `Exact` holds every value of the source and of To.
template <class To, class Exact>
std::size_t quantize_as(const ArrayView& parts, double scale, To* out) {
  constexpr auto lowest = static_cast<Exact>(std::numeric_limits<To>::lowest());
  constexpr auto highest = static_cast<Exact>(std::numeric_limits<To>::max());
  std::size_t clipped = 0;
  std::array<Exact, 512> block{};
  for (std::size_t start = 0, size = parts.size(); start < size; start += block.size()) {
    const std::size_t count = std::min(block.size(), size - start);
    parts.read(start, count, block.data());
    for (std::size_t i = 0; i < count; ++i) {
      Exact value = block[i] * scale;
      if constexpr (std::is_integral_v<To>) {
        if (std::isnan(value)) {
          throw Error(ErrorKind::input, "the result is NaN at " + format_position(parts.shape, start + i) +
                                            ", which no integer holds; choose a float type");
        }
        value = std::round(value);
      }
      // A float type has infinities of its own.
      const bool beyond =
          (value < lowest || value > highest) && (std::is_integral_v<To> || std::isfinite(block[i]));
      clipped += beyond ? 1 : 0;
      out[start + i] = static_cast<To>(beyond ? std::clamp(value, lowest, highest) : value);
    }
  }
  return clipped;
}

}  // namespace

Converted quantized(const ArrayView& values, const Quantization& format) {
  if (format.type == ElementType::boolean || format.type == ElementType::float16 ||
      (format.pairs && is_complex(format.type)))
    throw Error(ErrorKind::usage, "values cannot be stored as " +
                                      std::string(format.pairs ? "pairs of " : "") +
                                      std::string(name_of(format.type)));
  if (!std::isfinite(format.scale)) throw Error(ErrorKind::usage, "the scale must be finite");
  if (checked_size(values.shape) > 0) require_samples(values);
  const bool into_complex = format.pairs || is_complex(format.type);
  if (is_complex(values.type) && !into_complex) {
    throw Error(ErrorKind::input, codes::complex_into_real,
                "the result is complex, and " + std::string(name_of(format.type)) + " is real");
  }
  if (into_complex && !is_complex(values.type)) return quantized(Array<std::complex<double>>(values), format);

  AnyArray copy;
  const ArrayView parts = as_parts(contiguous(values, copy));
  Converted result{AnyArray(format.type, format.pairs ? parts.shape : values.shape)};
  const auto is_wide = [](ElementType type) { return is_integer(type) && size_of(type) == 8; };
  visit_type(part_type(format.type), [&]<class To>(To) {
    if constexpr (std::is_arithmetic_v<To>) {
      To* out = reinterpret_cast<To*>(result.values.bytes());
      result.clipped = is_wide(parts.type) || is_wide(format.type)
                           ? quantize_as<To, long double>(parts, format.scale, out)
                           : quantize_as<To, double>(parts, format.scale, out);
    }
  });
  return result;
}

Message saturation_message(std::size_t clipped, const Quantization& format) {
  return {codes::saturated, "clipped " + counted(clipped, "value") + " to the range of " +
                                std::string(name_of(part_type(format.type)))};
}

}  // namespace phasor

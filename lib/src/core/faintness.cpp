#include "core/faintness.hpp"

#include <array>
#include <cmath>

#include "phasor/text.hpp"

namespace phasor {

void Faintness::add(const ArrayView& values) {
  if (values.type != ElementType::float64) return;
  std::array<double, 256> block;
  for (std::size_t start = 0, size = values.size(); start < size && largest_ < least_in_single;
       start += block.size()) {
    const std::size_t count = std::min(block.size(), size - start);
    values.read(start, count, block.data());
    for (std::size_t i = 0; i < count; ++i) largest_ = std::max(largest_, std::abs(block[i]));
  }
}

void Faintness::require_above(double least) const {
  if (largest_ == 0 || largest_ >= least) return;
  throw Error(ErrorKind::input, "its largest value is " + rounded(largest_, 2) +
                                    ", and results this small would be rounded to 0; scale the data up");
}

}  // namespace phasor

#include "core/faintness.hpp"

#include <cmath>

#include "phasor/text.hpp"

namespace phasor {

void Faintness::add(const ArrayView& values) {
  const auto* doubles = values.as<double>();
  if (doubles == nullptr) return;
  for (std::size_t i = 0, size = values.size(); i < size && largest_ < least_in_single; ++i)
    largest_ = std::max(largest_, std::abs(doubles[i]));
}

void Faintness::require_above(double least) const {
  if (largest_ == 0 || largest_ >= least) return;
  throw Error(ErrorKind::input, "its largest value is " + rounded(largest_, 2) +
                                    ", and results this small would be rounded to 0; scale the data up");
}

}  // namespace phasor

#include "phasor/units.hpp"

#include <algorithm>
#include <cmath>

namespace phasor {

double power_to_db(double power) {
  return power > 0 ? std::max(10 * std::log10(power), lowest_db) : lowest_db;
}

}  // namespace phasor

#pragma once

#include <string_view>

#include "phasor/delay.hpp"

namespace phasor {

/// Throws unless the delays are in range, and there is one, or one for each of `channels`. `each` names those
/// in the message.
void check_delays(const DelayOptions& options, std::size_t channels, std::string_view each);

/// Throws unless every delay is whole and not negative.
void require_state_allowed(const DelayOptions& options);

/// The delay nearest to 0 that gives the same output as `by` does, on `length` samples.
double shortest_equal_delay(double by, std::uint64_t length, bool tail);

}  // namespace phasor

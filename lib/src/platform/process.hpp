#pragma once

#include "phasor/process.hpp"

namespace phasor::process {

/// Names the function that the handler of a fatal signal calls before the program ends.
void clean_up_on_signal(void (*clean_up)());

}  // namespace phasor::process

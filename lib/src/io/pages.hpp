#pragma once

#include "phasor/io/pages.hpp"

namespace phasor::io {

/// Cuts the last two axes down to `box`, in place.
void crop_to(Data& data, const Rectangle& box);

[[noreturn]] void fail_page_of_audio();

}  // namespace phasor::io

#pragma once

#include "phasor/io/audio.hpp"
#include "platform/source.hpp"

namespace phasor::io {

class TableFile {};

}  // namespace phasor::io

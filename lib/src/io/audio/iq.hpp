#pragma once

#include <memory>

#include "phasor/io/audio.hpp"

namespace phasor::io {

/// Two channels of headerless samples, as a radio means them.
std::unique_ptr<AudioReader> read_as_iq(std::unique_ptr<AudioReader> pairs);

/// One complex signal as two channels. Values stay as they are.
std::unique_ptr<AudioReader> read_complex(AnyArray signal, double rate);

}  // namespace phasor::io

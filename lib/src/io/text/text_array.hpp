#pragma once

#include "core/listener.hpp"
#include "io/system/source.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

/// The numbers of a log, a hex dump or a C array.
AnyArray read_text_array(Source& source, const TextArray& format, const Listener& listener);

}  // namespace phasor::io

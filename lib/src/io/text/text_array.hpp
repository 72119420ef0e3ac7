#pragma once

#include "io/system/source.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

/// The numbers of a log, a hex dump or a C array. `warn` hears of lines that were skipped among the data.
AnyArray read_text_array(Source& source, const TextArray& format, const Notify& warn);

}  // namespace phasor::io

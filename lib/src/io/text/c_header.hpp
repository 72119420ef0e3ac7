#pragma once

#include "io/system/source.hpp"
#include "phasor/io.hpp"
#include "phasor/io/c_header.hpp"

namespace phasor::io {

/// Whether write_c_header wrote the file. Its first line then gives the shape and the type.
bool is_own_c_header(Source& source);
Data read_c_header(Source& source, const ReadOptions& options);

}  // namespace phasor::io

#pragma once

#include <string>

#include "phasor/array.hpp"
#include "phasor/io/sink.hpp"

namespace phasor::io {

/// An identifier of C and C++ that is as close to `name` as their rules allow: "2 fft" gives "array_2_fft".
std::string c_identifier(const std::string& name);

/// Writes a header for C99 and C++ with one flat `static const` array, called c_identifier(name). Its shape
/// is in the macros NAME_RANK, NAME_DIM0, NAME_DIM1 and so on, and its length in NAME_LENGTH. Floats read
/// back exactly. Complex values are pairs, on a further last axis of length 2.
void write_c_header(Sink& sink, const ArrayView& values, const std::string& name);

}  // namespace phasor::io

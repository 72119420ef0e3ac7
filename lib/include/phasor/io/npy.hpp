#pragma once

#include <optional>
#include <string_view>

#include "phasor/io.hpp"
#include "phasor/io/sink.hpp"

namespace phasor::io {

void write_npy(Sink& sink, const ArrayView& values);
/// For an array that is written in parts. The caller then writes its elements, in row-major order.
void write_npy_header(Sink& sink, ElementType type, const Shape& shape);

/// A type as NumPy spells it: "int16", "<f4", "c8".
std::optional<RawArray> parse_numpy_type(std::string_view name);

}  // namespace phasor::io

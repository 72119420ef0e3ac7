#pragma once

#include <optional>
#include <string_view>

#include "phasor/io.hpp"
#include "phasor/io/sink.hpp"

namespace phasor::io {

void write_npy(Sink& sink, const ArrayView& values);

/// A type as NumPy spells it: "int16", "<f4", "c8".
std::optional<RawArray> parse_numpy_type(std::string_view name);

}  // namespace phasor::io

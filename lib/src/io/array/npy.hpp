#pragma once

#include "io/sink.hpp"
#include "io/source.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

struct NpyHeader {
  RawArray layout;
  bool fortran_order = false;
  std::uint64_t data_offset = 0;
};

NpyHeader read_npy_header(Source& source);
AnyArray read_npy(Source& source, const ReadOptions& options);
void write_npy(Sink& sink, const ArrayView& values);

/// A headerless dump, whose size must be just what the layout says.
AnyArray read_raw_array(Source& source, const RawArray& layout, const ReadOptions& options);

/// A type as NumPy spells it: "int16", "<f4", "c8".
std::optional<RawArray> parse_numpy_type(std::string_view name);

}  // namespace phasor::io

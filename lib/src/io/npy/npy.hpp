#pragma once

#include "io/system/source.hpp"
#include "phasor/io/npy.hpp"

namespace phasor::io {

struct NpyHeader {
  RawArray layout;
  bool fortran_order = false;
  std::uint64_t data_offset = 0;
};

NpyHeader read_npy_header(Source& source);
AnyArray read_npy(Source& source, const ReadOptions& options);

/// A headerless dump, whose size must be just what the layout says.
AnyArray read_raw_array(Source& source, const RawArray& layout, const ReadOptions& options);

}  // namespace phasor::io

#pragma once

#include "io/audio/readers.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {

class TableFile;

/// One line of the table of input formats. One of the four readers is set.
struct InputFormat {
  const char* name;
  bool (*matches)(Source&);
  Raster (*read_image)(Source&, const RasterRequest&) = nullptr;
  std::unique_ptr<AudioReader> (*open_audio)(Source&, const Listener&) = nullptr;
  Data (*read_array)(Source&, const ReadOptions&) = nullptr;
  /// Beside read_image, for formats with pages.
  std::unique_ptr<RasterStack> (*open_stack)(Source&, const Listener&) = nullptr;
  std::unique_ptr<TableFile> (*open_table)(Source&, const ReadOptions&) = nullptr;
};

/// By content alone. A format that is known but not supported is named, with a command that converts `path`.
const InputFormat& identify(Source& source, const std::string& path);

}  // namespace phasor::io

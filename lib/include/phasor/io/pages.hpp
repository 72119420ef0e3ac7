#pragma once

#include <cstdint>
#include <optional>

#include "phasor/io.hpp"
#include "phasor/io/sink.hpp"

/// Stacks of images, a page at a time, so that memory does not grow with the number of pages.
namespace phasor::io {

/// Comes from Input::pages. A plain image has one page. An array has one for each index of the axes before
/// its last two. With ReadOptions::page, that page is the only one.
class PageReader {
 public:
  virtual ~PageReader() = default;

  /// At least 1.
  virtual std::size_t count() const = 0;
  /// [height, width] or [channels, height, width], after the channel choice and the crop. Pages may be read
  /// in any order, more than once, and from several threads. Those of a TIFF can differ in size and type.
  virtual Data read(std::size_t page) = 0;
};

struct TiffOptions {
  std::size_t pages = 1;
  std::optional<PixelSize> calibration = {};
  /// Stores channels as ImageJ does, not as grey or RGB with alpha. More than four are always stored so.
  bool separate_channels = false;
  /// Its frames and slices are kept if they account for all the pages.
  StackAxes stack = {};
};

/// Writes a TIFF that ImageJ and tifffile open with its frames, slices, channels and pixel size. It never
/// goes back over its bytes, so a pipe will do. Past 4 GiB the file is a BigTIFF.
class TiffWriter {
 public:
  TiffWriter(Sink& sink, TiffOptions options);

  /// [height, width] or [channels, height, width] of any type, the same for every page.
  void write(const ArrayView& page);
  /// Throws unless every page was written. The caller commits the sink.
  void finish();

 private:
  Sink& sink_;
  TiffOptions options_;
  /// The type and shape of the pages, without data.
  ArrayView first_;
  std::size_t written_ = 0;
};

}  // namespace phasor::io

namespace phasor::codes {
/// ReadOptions::page is beyond the last page.
inline constexpr Code no_such_page{"no_such_page"};
/// Audio has no pages.
inline constexpr Code page_of_audio{"page_of_audio"};
/// Pages that differ from the first were left out of a whole stack. They can be read one at a time.
inline constexpr Code unlike_pages{"unlike_pages"};
}  // namespace phasor::codes

#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/listener.hpp"
#include "io/image/calibration.hpp"
#include "io/system/source.hpp"
#include "phasor/io.hpp"
#include "platform/mapping.hpp"

namespace phasor::io {

struct RasterRequest {
  bool header_only = false;
  /// A decoder that stores luma may give only that.
  bool luma = false;
  double working_bytes = 0;
  Listener listener = {};
  /// As in ReadOptions.
  std::function<double(std::size_t height, std::size_t width)> working_bytes_at = {};
  /// Null where no second thread may be used.
  PagesAhead* pages_ahead = nullptr;
};

RasterRequest request_for(const ReadOptions& options);

enum class ChannelMeaning {
  colours,       ///< grey or RGB, perhaps followed by alpha
  grey_samples,  ///< three or more values for each pixel of a grey TIFF
  separate,      ///< a microscope's channels
};

/// EXIF's numbers. From `transposed_only` on, rows and columns are exchanged.
enum Orientation {
  upright = 1,
  mirrored,
  half_turn,
  upside_down,
  transposed_only,
  clockwise,
  transverse,
  anticlockwise
};

/// An image as its decoder gives it: [pages, height, width, channels].
struct Raster {
  ElementType type = ElementType::uint8;
  std::size_t pages = 1;
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;
  ChannelMeaning meaning = ChannelMeaning::colours;
  /// An Orientation.
  int orientation = upright;
  std::optional<Calibration> calibration;
  StackAxes stack;
  /// As Data::white.
  std::optional<double> white;
  Buffer pixels;

  std::size_t byte_size() const { return checked_size({pages, height, width, channels}, size_of(type)); }

  /// Call before allocating. Throws if the job cannot fit, and is false if the header was all that was
  /// wanted.
  bool admit(const RasterRequest& request) const;
  /// Lets an idle core fault in the caller's working memory. It is for a decoder that holds little beside the
  /// pixels, or the job's peak would rise.
  void prefault_working_memory(const RasterRequest& request) const;
};

/// A file whose pages can be decoded one at a time, in any order.
class RasterStack {
 public:
  virtual ~RasterStack() = default;

  /// At least 1.
  virtual std::size_t count() const = 0;
  /// One page, without its pixels.
  virtual Raster describe(std::size_t page) const = 0;
  virtual void read(std::size_t page, std::byte* out) = 0;

  /// The pages that are like the first, together.
  Raster read_all(const RasterRequest& request);
};

std::unique_ptr<RasterStack> open_tiff(Source& source, const Listener& listener);
std::unique_ptr<RasterStack> open_mrc(Source& source, const Listener& listener);

Raster read_png(Source& source, const RasterRequest& request);
Raster read_jpeg(Source& source, const RasterRequest& request);
Raster read_bmp(Source& source, const RasterRequest& request);
Raster read_gif(Source& source, const RasterRequest& request);
Raster read_tga(Source& source, const RasterRequest& request);
Raster read_webp(Source& source, const RasterRequest& request);
Raster read_hdr(Source& source, const RasterRequest& request);
Raster read_netpbm(Source& source, const RasterRequest& request);

bool is_bmp(Source& source);
bool is_mrc(Source& source);
bool is_tga(Source& source);
bool is_netpbm(Source& source);

/// Fills in the pixels and the number of channels through stb_image. 0 channels takes the file's own. It
/// reads `prefix` as if that stood before `file`.
void decode_with_stb(std::string_view file, Raster& raster, int channels = 0, std::string_view prefix = {});

struct Exif {
  int orientation = upright;
  std::optional<Calibration> calibration = {};
};

/// What is missing or damaged keeps its default.
Exif parse_exif(std::string_view exif);

/// Throws unless these are [height, width, 1 to 4 channels] of uint8 or uint16.
void require_pixels(const ArrayView& pixels);

/// Picks or mixes channels, and turns the image upright.
Data upright_image(Raster raster, const ReadOptions& options);

}  // namespace phasor::io

#include "io/image/raster.hpp"

#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "core/visit.hpp"
#include "io/bytes.hpp"
#include "phasor/io/pages.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

template <class T>
AnyArray mixed(Raster raster, const Shape& stored) {
  const ArrayView pixels{raster.pixels.data(), raster.type, stored};
  const bool is_rgb = raster.meaning == ChannelMeaning::colours;
  const std::size_t channels = pixels.shape.back();
  const Shape shape(pixels.shape.begin(), pixels.shape.end() - 1);
  // Deep pixels are mixed where they lie, which keeps them from being the peak of the job's memory.
  const bool in_place = channels * size_of(pixels.type) >= sizeof(T);
  Buffer storage = in_place ? std::move(raster.pixels) : Buffer(checked_size(shape, sizeof(T)));
  const std::span<T> grey(reinterpret_cast<T*>(storage.data()), checked_size(shape));
  constexpr std::size_t block = 1024;
  std::vector<double> values(block * channels);
  for (std::size_t start = 0; start < grey.size(); start += block) {
    const std::size_t count = std::min(block, grey.size() - start);
    pixels.read(start * channels, count * channels, values.data());
    for (std::size_t i = 0; i < count; ++i) {
      const double* pixel = &values[i * channels];
      // Written around green, so that a grey pixel keeps its exact value.
      grey[start + i] = static_cast<T>(
          is_rgb ? pixel[1] + 0.299 * (pixel[0] - pixel[1]) + 0.114 * (pixel[2] - pixel[1])
                 : std::accumulate(pixel, pixel + channels, 0.0) / static_cast<double>(channels));
    }
  }
  return {element_type_of<T>(), shape, std::move(storage)};
}

AnyArray one_channel(AnyArray pixels, std::size_t channel) {
  const std::size_t channels = pixels.shape().back();
  visit_size(pixels.type(), [&]<class T>(T) {
    T* values = reinterpret_cast<T*>(pixels.bytes());
    for (std::size_t i = 0, count = pixels.size() / channels; channels > 1 && i < count; ++i)
      values[i] = values[i * channels + channel];
  });
  pixels.resize({pixels.shape().begin(), pixels.shape().end() - 1});
  return pixels;
}

std::size_t channel_number(const Raster& raster, const ChannelChoice& choice) {
  if (choice.mode == ChannelChoice::alpha) {
    if (raster.meaning != ChannelMeaning::separate && (raster.channels == 2 || raster.channels == 4))
      return raster.channels - 1;
    throw Error(ErrorKind::input, codes::no_such_channel, "has no alpha channel");
  }
  if (choice.is_colour && raster.meaning == ChannelMeaning::separate && raster.channels == 2)
    throw Error(ErrorKind::input, codes::no_such_channel, "has the channels 0 and 1, which are not colours");
  if (choice.mode != ChannelChoice::index || (choice.is_colour && raster.channels < 3)) return 0;
  if (choice.number < raster.channels) return choice.number;
  throw Error(ErrorKind::input, codes::no_such_channel,
              "has " + counted(raster.channels, "channel") + ", counted from 0");
}

AnyArray turned_upright(AnyArray image, int orientation) {
  const std::size_t rank = image.shape().size();
  if (orientation >= transposed_only) {
    std::vector<std::size_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[rank - 2], order[rank - 1]);
    image = transposed(image, order);
  }
  const bool flip_x = orientation == mirrored || orientation == half_turn || orientation == clockwise ||
                      orientation == transverse;
  const bool flip_y = orientation == half_turn || orientation == upside_down || orientation == transverse ||
                      orientation == anticlockwise;
  const std::size_t width = image.shape()[rank - 1];
  const std::size_t area = image.shape()[rank - 2] * width;
  visit_size(image.type(), [&]<class T>(T) {
    T* const first = reinterpret_cast<T*>(image.bytes());
    T* const last = first + image.size();
    // Reversing a whole plane flips it both ways.
    for (T* plane = first; flip_y && plane < last; plane += area) std::reverse(plane, plane + area);
    for (T* row = first; flip_x != flip_y && row < last; row += width) std::reverse(row, row + width);
  });
  return image;
}

}  // namespace

RasterRequest request_for(const ReadOptions& options) {
  RasterRequest request{.luma = options.channel.mode == ChannelChoice::mix, .listener = Listener(options)};
  // The caller works on the crop, which may be far smaller than the image.
  if (options.crop) return request;
  request.working_bytes = options.working_bytes;
  request.working_bytes_at = options.working_bytes_at;
  return request;
}

bool Raster::admit(const RasterRequest& request) const {
  if (height == 0 || width == 0 || channels == 0)
    fail_damaged("its size is " + format_shape({height, width}));
  if (request.header_only) return false;
  const double count = static_cast<double>(pages) * static_cast<double>(height) * static_cast<double>(width);
  const auto [upright_height, upright_width] =
      orientation >= transposed_only ? std::pair(width, height) : std::pair(height, width);
  const double further =
      request.working_bytes_at ? request.working_bytes_at(upright_height, upright_width) : 0;
  require_memory(count * (static_cast<double>(channels * size_of(type)) + request.working_bytes + further));
  return true;
}

void Raster::prefault_working_memory(const RasterRequest& request) const {
  // Several channels would be mixed first, into yet another plane.
  if (request.pages_ahead == nullptr || channels > 1) return;
  request.pages_ahead->start(
      static_cast<std::size_t>(static_cast<double>(height * width) * request.working_bytes));
}

void require_pixels(const ArrayView& pixels) {
  const bool is_depth = pixels.type == ElementType::uint8 || pixels.type == ElementType::uint16;
  if (is_depth && pixels.shape.size() == 3 && pixels.size() > 0 && pixels.shape[2] <= 4) return;
  throw Error(ErrorKind::usage, "pixels are [height, width, 1 to 4 channels] of uint8 or uint16, not " +
                                    format_shape(pixels.shape) + " " + std::string(name_of(pixels.type)));
}

Data upright_image(Raster raster, const ReadOptions& options) {
  Data data;
  data.kind = Kind::image;
  data.stored_type = raster.type;
  data.white = raster.white;
  data.stack = raster.stack;
  data.separate_channels = raster.meaning == ChannelMeaning::separate;
  data.calibration_is_dpi = raster.calibration && raster.calibration->is_dpi;
  if (raster.calibration) data.calibration = raster.calibration->size;
  if (data.calibration && raster.orientation >= transposed_only)
    std::swap(data.calibration->y, data.calibration->x);

  Shape shape{raster.height, raster.width, raster.channels};
  if (options.page) data.stack = {};
  if (raster.pages > 1) shape.insert(shape.begin(), raster.pages);
  const int orientation = raster.orientation;
  const ChannelChoice::Mode mode = options.channel.mode;
  data.has_channel_axis = mode == ChannelChoice::all || (mode == ChannelChoice::keep && raster.channels > 1);
  if (data.has_channel_axis) {
    std::vector<std::size_t> order(shape.size(), shape.size() - 1);
    std::iota(order.begin() + 1, order.end(), 0);
    data.values = transposed(AnyArray(raster.type, shape, std::move(raster.pixels)), order);
  } else if (mode == ChannelChoice::mix &&
             raster.channels >= (raster.meaning == ChannelMeaning::separate ? 2 : 3)) {
    const bool wide = options.precise || !fits_float32(raster.type);
    data.values = (wide ? mixed<double> : mixed<float>)(std::move(raster), shape);
  } else {
    const std::size_t channel = channel_number(raster, options.channel);
    data.values = one_channel(AnyArray(raster.type, shape, std::move(raster.pixels)), channel);
  }
  data.values = turned_upright(std::move(data.values), orientation);
  return data;
}

Raster RasterStack::read_all(const RasterRequest& request) {
  const auto form = [](const Raster& page) {
    return std::tuple(page.type, page.height, page.width, page.channels, page.meaning, page.orientation);
  };
  Raster raster = describe(0);
  std::vector<std::size_t> alike;
  for (std::size_t page = 0; page < count(); ++page) {
    if (form(describe(page)) == form(raster)) alike.push_back(page);
  }
  if (alike.size() < count()) {
    request.listener.warn({codes::unlike_pages, "left out " + counted(count() - alike.size(), "page") +
                                                    " whose size or type differs from the first"});
  }
  raster.pages = alike.size();
  if (raster.pages < count()) raster.stack = {};
  if (!raster.admit(request)) return raster;
  raster.pixels = Buffer(raster.byte_size());
  for (std::size_t i = 0; i < alike.size(); ++i)
    read(alike[i], raster.pixels.data() + i * (raster.pixels.size() / alike.size()));
  return raster;
}

}  // namespace phasor::io

#include <algorithm>
#include <span>

#include "phasor/io/image.hpp"
#include "phasor/io/pages.hpp"
#include "phasor/text.hpp"
#include "render/encoders.hpp"

namespace phasor::render {
namespace {

/// An array as [pages, height, width, channels].
class Pixels {
 public:
  Pixels(const ArrayView& values, bool has_channels) : view_{values.bytes(), values.type, {}} {
    const ArrayView plane = first_plane(values);
    const std::size_t channels =
        has_channels && values.shape.size() > 2 && values.shape[0] <= 4 ? values.shape[0] : 1;
    if (channels > 1) {
      interleaved_ = transposed({values.data, values.type, {channels, values.size() / channels}}, {1, 0});
      view_.data = interleaved_.bytes();
    }
    view_.shape = {values.size() / plane.size() / channels, plane.shape[0], plane.shape[1], channels};
  }

  const ArrayView& view() const { return view_; }

 private:
  AnyArray interleaved_;
  ArrayView view_;
};

void write_page(const ArrayView& pixels, const Result& result, const Target& target) {
  const Format& format = target.format;
  const std::size_t channels = pixels.shape[2];
  if (format.channels != 0 && channels != format.channels) {
    fail_unfit(target,
               std::string(format.name) + " cannot hold " + counted(channels, "channel") + "; write PNG",
               format.channels == 1 ? codes::unfit_channels : Code{});
  }
  format.write_pixels(pixels, result, target);
}

/// That of deep pixels whose file stated one.
std::optional<std::uint16_t> white_of(const Result& result) {
  const double white = result.samples ? result.samples->white.value_or(0) : 0;
  return white > 255 && white < 65535 ? std::optional(static_cast<std::uint16_t>(white)) : std::nullopt;
}

void save_samples(const Result& result, const Target& target) {
  const io::Data& data = *result.samples;
  if (is_complex(data.values.type())) fail_unfit(target, "an image cannot hold complex numbers; write NPY");
  require_samples(data.values);
  ElementType depth = data.stored_type;
  if (depth != ElementType::uint8 && depth != ElementType::uint16) {
    depth = value_range(data.values).second < 255.5 ? ElementType::uint8 : ElementType::uint16;
  }
  Converted rounded = converted(data.values, depth);
  if (const auto white = white_of(result);
      white && depth == ElementType::uint16 && target.format.write_pixels == write_netpbm_pixels) {
    for (std::uint16_t& value :
         std::span(reinterpret_cast<std::uint16_t*>(rounded.values.bytes()), rounded.values.size()))
      rounded.clipped += std::exchange(value, std::min(value, *white)) > *white ? 1 : 0;
  }
  const Pixels pixels(rounded.values, data.has_channel_axis || data.kind == io::Kind::array);
  const Shape& shape = pixels.view().shape;
  if (shape[0] > 1)
    fail_unfit(target, std::string(target.format.name) + " cannot hold " + counted(shape[0], "page") +
                           "; write TIFF or NPY");
  write_page({pixels.view().data, depth, {shape[1], shape[2], shape[3]}}, result, target);
  if (rounded.clipped > 0)
    listener_of(target).warn("clipped " + counted(rounded.clipped, "value") + " in " + target.sink.name() +
                             "; TIFF and NPY hold them all");
}

void save_picture(Picture picture, const Target& target) {
  if (picture.colormap != Colormap::cyclic) picture.colormap = target.style.colormap.value_or(Colormap::gray);
  const ArrayView levels{picture.levels.data(), ElementType::uint8, {picture.height(), picture.width(), 1}};
  const std::size_t channels = target.format.channels;
  if (channels == 1 || (channels == 0 && picture.colormap == Colormap::gray))
    return write_page(levels, {}, target);
  if (target.format.write_pixels != write_png_pixels || picture.hues.size() > 0)
    return write_page(rgb_of(picture), {}, target);
  // PNG holds the colours as a palette, which is a third of the bytes to compress.
  const Palette colours = palette_of(picture.colormap);
  io::write_png(target.sink, target.engine, levels,
                {reinterpret_cast<const char*>(colours.data()), sizeof colours});
}

Figure figure_for(const Result& result, const Target& target) {
  if (!result.figure) fail_unfit(target, "this result has no figure; write CSV, JSON or NPY");
  return styled(result.figure(), target.style);
}

void save_figure(const Figure& figure, const Target& target) {
  const Size size = target.style.size.value_or(default_size(figure));
  Array<std::uint8_t> pixels = draw_raster(figure, size);
  if (target.format.channels == 1) {
    for (std::size_t i = 0; i < pixels.size() / 3; ++i)
      pixels[i] = (77 * pixels[3 * i] + 150 * pixels[3 * i + 1] + 29 * pixels[3 * i + 2]) >> 8;
    pixels.resize({size.height, size.width, 1});
  }
  write_page(pixels, {}, target);
}

/// Only an image has channels, axes and a calibration.
io::TiffOptions tiff_options(const io::Data* samples, std::size_t pages) {
  if (samples == nullptr || samples->kind != io::Kind::image) return {.pages = pages};
  return {.pages = pages,
          .calibration = samples->calibration,
          .separate_channels = samples->separate_channels,
          .stack = samples->stack};
}

class TiffEncoder final : public Encoder {
 public:
  TiffEncoder(io::Sink& sink, const WriterOptions& options)
      : writer_(sink, tiff_options(options.like.get(), checked_size(options.pages))) {}

  void append(const Result& piece) override { writer_.write(piece.array()); }
  void finish() override { writer_.finish(); }

 private:
  io::TiffWriter writer_;
};

}  // namespace

void write_png_pixels(const ArrayView& pixels, const Result& result, const Target& target) {
  io::write_png(target.sink, target.engine, pixels, {},
                result.samples ? result.samples->calibration : std::nullopt);
}

void write_netpbm_pixels(const ArrayView& pixels, const Result& result, const Target& target) {
  io::write_netpbm(target.sink, pixels, white_of(result));
}

void save_pixels(const Result& result, const Target& target) {
  if (!target.style.as_figure) {
    if (result.samples && result.samples->rate == 0) return save_samples(result, target);
    if (result.picture) return save_picture(result.picture(), target);
  }
  save_figure(figure_for(result, target), target);
}

void save_svg(const Result& result, const Target& target) {
  const Figure figure = figure_for(result, target);
  target.sink.write(draw_svg(figure, target.style.size.value_or(default_size(figure)),
                             [&](const ArrayView& rgb) { return io::encode_png(target.engine, rgb); }));
}

std::unique_ptr<Encoder> open_tiff(const Target& target, const WriterOptions& options) {
  return options.pieces == Pieces::pages ? std::make_unique<TiffEncoder>(target.sink, options) : nullptr;
}

void save_tiff(const Result& result, const Target& target) {
  const ExactValues values(result);
  if (values.view().size() == 0) fail_unfit(target, "TIFF cannot hold an empty result; write NPY or CSV");
  const ArrayView& all = values.view();
  const io::Data* image =
      result.samples && result.samples->kind == io::Kind::image ? result.samples.get() : nullptr;
  const ArrayView plane = first_plane(all);
  const std::size_t planes = all.size() / plane.size();
  std::size_t channels =
      image != nullptr && image->has_channel_axis && all.shape.size() > 2 ? all.shape[0] : 1;
  // Several results for each page of a stack, such as a magnitude and a phase, become its channels.
  const std::size_t pages = result.like ? result.like->stack.frames * result.like->stack.slices : 1;
  if (pages > 1 && planes % pages == 0) channels = planes / pages;
  io::TiffOptions options = tiff_options(result.like ? result.like.get() : image, planes / channels);
  if (result.like) options.separate_channels = true;
  io::TiffWriter writer(target.sink, options);

  // Channels come before pages in an array, and after them in the file.
  const std::size_t plane_size = plane.size() * size_of(all.type);
  const bool gathers = channels > 1 && options.pages > 1;
  Buffer gathered(gathers ? channels * plane_size : 0);
  for (std::size_t page = 0; page < options.pages; ++page) {
    const std::byte* first = all.bytes() + page * plane_size;
    for (std::size_t channel = 0; gathers && channel < channels; ++channel)
      std::copy_n(first + channel * options.pages * plane_size, plane_size,
                  gathered.data() + channel * plane_size);
    writer.write({gathers ? gathered.data() : first, all.type, {channels, plane.shape[0], plane.shape[1]}});
  }
  writer.finish();
}

}  // namespace phasor::render

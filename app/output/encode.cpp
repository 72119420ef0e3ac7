#include "output/encode.hpp"

#include "phasor/error.hpp"
#include "phasor/io/image.hpp"
#include "phasor/io/npy.hpp"

namespace phasor::app {
namespace {

[[noreturn]] void fail_unfit(const io::Sink& sink, const std::string& cause) {
  throw Error(ErrorKind::usage, cause, sink.name());
}

/// An array as [pages, height, width, channels].
class Pixels {
 public:
  Pixels(const ArrayView& values, bool has_channels) : view_(values) {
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

void write_page(const ArrayView& pixels, Format format, io::Sink& sink, Engine& engine,
                std::string_view palette = {}) {
  if (format == Format::png) return sink.write(io::encode_png(engine, pixels, palette));
  const std::size_t channels = pixels.shape[2];
  if (channels != (format == Format::pgm ? 1 : 3)) {
    fail_unfit(sink, name_of(format) + " cannot hold " + counted(channels, "channel") + "; write PNG" +
                         (format == Format::pgm ? ", or add --channel mix" : ""));
  }
  io::write_netpbm(sink, pixels);
}

void write_image(const io::Data& data, Format format, io::Sink& sink, const EncodeContext& context) {
  if (is_complex(data.values.type())) fail_unfit(sink, "an image cannot hold complex numbers; write NPY");
  ElementType depth = data.stored_type;
  if (depth != ElementType::uint8 && depth != ElementType::uint16) {
    depth = render::value_range(data.values).second < 255.5 ? ElementType::uint8 : ElementType::uint16;
  }
  const Converted rounded = converted(data.values, depth);
  const Pixels pixels(rounded.values, data.has_channel_axis || data.kind == io::Kind::array);
  const Shape& shape = pixels.view().shape;
  if (shape[0] > 1)
    fail_unfit(sink, name_of(format) + " cannot hold " + counted(shape[0], "page") + "; write TIFF or NPY");
  write_page({pixels.view().data, depth, {shape[1], shape[2], shape[3]}}, format, sink, context.engine);
  if (rounded.clipped > 0)
    context.warn("clipped " + counted(rounded.clipped, "value") + " in " + sink.name() +
                 "; TIFF and NPY hold them all");
}

void write_picture(render::Picture picture, Format format, io::Sink& sink, const EncodeContext& context) {
  const bool cyclic = picture.colormap == render::Colormap::cyclic;
  if (!cyclic) picture.colormap = context.picture.colormap.value_or(render::Colormap::gray);
  if (format == Format::ppm || (format == Format::png && picture.hues.size() > 0))
    return write_page(render::rgb_of(picture), format, sink, context.engine);
  const render::Palette colours = render::palette_of(picture.colormap);
  const std::string_view palette(reinterpret_cast<const char*>(colours.data()),
                                 picture.colormap == render::Colormap::gray ? 0 : sizeof colours);
  write_page({picture.levels.data(), ElementType::uint8, {picture.height(), picture.width(), 1}}, format,
             sink, context.engine, palette);
}

void write_figure(const Result& result, Format format, io::Sink& sink, const EncodeContext& context) {
  if (!result.figure) fail_unfit(sink, "this result has no figure; write CSV, JSON or NPY");
  const render::Figure figure = styled(result.figure(), context.picture);
  const render::Size size = context.picture.size.value_or(render::default_size(figure));
  if (format == Format::svg)
    return sink.write(render::draw_svg(
        figure, size, [&](const ArrayView& rgb) { return io::encode_png(context.engine, rgb); }));
  Array<std::uint8_t> pixels = render::draw_raster(figure, size);
  if (format == Format::pgm) {
    for (std::size_t i = 0; i < pixels.size() / 3; ++i)
      pixels[i] = (77 * pixels[3 * i] + 150 * pixels[3 * i + 1] + 29 * pixels[3 * i + 2]) >> 8;
    pixels.resize({size.height, size.width, 1});
  }
  write_page(pixels, format, sink, context.engine);
}

void write_signal(const Result& result, Format format, io::Sink& sink, const EncodeContext& context) {
  const io::Data* data = result.samples;
  if (data == nullptr || data->kind == io::Kind::image)
    fail_unfit(sink, "this result is not a signal; write NPY, CSV or an image");
  if (data->rate == 0) fail_unfit(sink, "the signal has no rate; add --rate HZ");
  AnyArray copy(data->values.type(), data->values.shape());
  std::copy_n(data->values.bytes(), copy.byte_size(), copy.bytes());
  const auto reader = io::read_from_memory(std::move(copy), data->rate, true);
  io::AudioWriter writer(sink, audio_container(format), reader->format(), context.warn);
  for (ArrayView block; (block = reader->next()).size() > 0;) writer.write(block);
  writer.finish();
}

void write_values(const Result& result, Format format, io::Sink& sink) {
  const Array<double> numbers = result.array ? Array<double>() : result.table().numbers();
  const ArrayView values = result.array ? result.array() : numbers;
  if (format == Format::npy) return io::write_npy(sink, values);
  if (format == Format::raw) return sink.write(values.data, values.size() * size_of(values.type));
  if (values.size() == 0) fail_unfit(sink, "TIFF cannot hold an empty result; write NPY or CSV");
  const bool colour = result.samples != nullptr && result.samples->kind == io::Kind::image &&
                      result.samples->has_channel_axis;
  io::write_tiff(sink, Pixels(values, colour).view());
}

}  // namespace

render::Figure styled(render::Figure figure, const PictureSettings& settings) {
  if (figure.picture && figure.picture->colormap != render::Colormap::cyclic)
    figure.picture->colormap = settings.colormap.value_or(figure.picture->colormap);
  return figure;
}

io::TextFormat text_format(Format format) {
  return format == Format::json  ? io::TextFormat::json
         : format == Format::tsv ? io::TextFormat::tsv
                                 : io::TextFormat::csv;
}

io::AudioContainer audio_container(Format format) {
  using enum io::AudioContainer;
  return format == Format::wav ? wav : format == Format::flac ? flac : format == Format::aiff ? aiff : raw;
}

void encode(const Result& result, Format format, io::Sink& sink, const EncodeContext& context) {
  if (format == Format::npy || format == Format::tif || format == Format::raw)
    return write_values(result, format, sink);
  if (is_audio(format)) return write_signal(result, format, sink, context);
  if (format != Format::svg && !context.picture.as_figure) {
    if (result.samples != nullptr && result.samples->rate == 0)
      return write_image(*result.samples, format, sink, context);
    if (result.picture) return write_picture(result.picture(), format, sink, context);
  }
  write_figure(result, format, sink, context);
}

}  // namespace phasor::app

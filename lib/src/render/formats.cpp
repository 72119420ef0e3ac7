#include "phasor/render/formats.hpp"

#include <algorithm>
#include <array>

#include "phasor/text.hpp"
#include "render/encoders.hpp"

namespace phasor::render {
namespace {

constexpr Format text_format(const char* name, io::TextFormat text) {
  return {.name = name,
          .content = Content::text,
          .save = save_text,
          .is_printable = true,
          .text = text,
          .open = open_text};
}

constexpr Format pixel_format(const char* name, decltype(Format::write_pixels) write,
                              std::size_t channels = 0) {
  return {.name = name,
          .content = Content::drawing,
          .save = save_pixels,
          .write_pixels = write,
          .channels = channels};
}

constexpr Format sound_format(const char* name, io::AudioContainer container, const char* alias = "") {
  return {.name = name,
          .content = Content::sound,
          .save = save_sound,
          .alias = alias,
          .audio = container,
          .open = open_sound};
}

constexpr auto format_table = std::to_array<Format>({
    text_format("csv", io::TextFormat::csv),
    text_format("tsv", io::TextFormat::tsv),
    text_format("json", io::TextFormat::json),
    {.name = "npy", .content = Content::values, .save = save_npy, .open = open_npy},
    pixel_format("png", write_png_pixels),
    {.name = "tif", .content = Content::values, .save = save_tiff, .alias = "tiff", .open = open_tiff},
    pixel_format("pgm", write_netpbm_pixels, 1),
    pixel_format("ppm", write_netpbm_pixels, 3),
    {.name = "svg", .content = Content::drawing, .save = save_svg, .is_printable = true},
    sound_format("wav", io::AudioContainer::wav),
    sound_format("flac", io::AudioContainer::flac),
    sound_format("aiff", io::AudioContainer::aiff, "aif"),
    {.name = "raw",
     .content = Content::values,
     .save = save_raw,
     .audio = io::AudioContainer::raw,
     .open = open_raw},
    {.name = "c", .content = Content::values, .save = save_c_header, .alias = "h", .is_printable = true},
});

}  // namespace

std::span<const Format> output_formats() { return format_table; }

const Format* format_named(const std::string& name) {
  const std::string lower = lowercase(name);
  const auto* found = std::ranges::find_if(
      format_table, [&](const Format& format) { return lower == format.name || lower == format.alias; });
  return found != format_table.end() && !name.empty() ? found : nullptr;
}

const Format* format_of_path(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string::npos && path[dot] == '.' ? format_named(path.substr(dot + 1)) : nullptr;
}

void save(Engine& engine, const Result& result, const std::string& path, const Style& style,
          const Notify& notify) {
  const Format* format = format_of_path(path);
  if (format == nullptr)
    throw Error(ErrorKind::usage, "the extension names no format that phasor writes", path);
  io::Sink sink(path);
  format->save(result, {.format = *format, .sink = sink, .engine = engine, .style = style, .notify = notify});
  sink.commit();
}

void save(Engine& engine, Figure figure, const std::string& path, const Style& style) {
  save(engine, Result{.figure = [&] { return std::move(figure); }}, path, style);
}

}  // namespace phasor::render

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "phasor/engine.hpp"
#include "phasor/io/audio.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

/// Whatever can be saved as one of these can be saved as those before it.
enum class Content { text, values, drawing, sound };

class Encoder;
struct Format;
struct WriterOptions;

/// Where a result goes, and how.
struct Target {
  const Format& format;
  io::Sink& sink;
  Engine& engine;
  Style style = {};
  /// Superseded by `notify`.
  Notify warn = [](const Message&) {};
  /// Hears of values that were clipped or rounded.
  Notify notify = {};
  /// Columns of one value each that a table of text starts with, such as the name of its input.
  std::vector<io::Column> labels = {};
};

/// One line of the table of output formats.
struct Format {
  /// Also the extension.
  const char* name;
  Content content;
  void (*save)(const Result& result, const Target& target);
  /// A second extension.
  const char* alias = "";
  /// Whether a terminal can show it as it is.
  bool is_printable = false;
  /// Set for formats that take a table a few rows at a time.
  std::optional<io::TextFormat> text = {};
  /// Set for formats that take sound a block at a time.
  std::optional<io::AudioContainer> audio = {};
  /// Set for images of whole numbers. The pixels are [height, width, channels] of uint8 or uint16.
  void (*write_pixels)(const ArrayView& pixels, const Result& result, const Target& target) = nullptr;
  /// The channels that those pixels must have; 0 for any number up to 4.
  std::size_t channels = 0;
  /// For Writer. Set for formats that can take some results a piece at a time.
  std::unique_ptr<Encoder> (*open)(const Target& target, const WriterOptions& options) = nullptr;
};

std::span<const Format> output_formats();
/// By a name or an extension, in any case. Null if there is none.
const Format* format_named(const std::string& name);
/// By the extension.
const Format* format_of_path(const std::string& path);

/// Writes a file, whole or not at all, in the format of its extension.
void save(Engine& engine, const Result& result, const std::string& path, const Style& style = {},
          const Notify& notify = {});
void save(Engine& engine, Figure figure, const std::string& path, const Style& style = {});

}  // namespace phasor::render

namespace phasor::codes {
/// The format cannot hold this many channels.
inline constexpr Code unfit_channels{"unfit_channels"};
}  // namespace phasor::codes

#include "io/image/tiff_description.hpp"

#include <algorithm>
#include <charconv>

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// ImageJ writes characters beyond ASCII as Java does: \u00B5.
std::string without_java_escapes(std::string_view text) {
  constexpr std::size_t escape_size = 6;
  std::string plain;
  while (!text.empty()) {
    std::uint32_t character = 0;
    const bool is_escape =
        text.size() >= escape_size && text.starts_with("\\u") &&
        std::from_chars(&text[2], text.data() + escape_size, character, 16).ptr == text.data() + escape_size;
    is_escape ? append_character(plain, character) : plain.push_back(text[0]);
    text.remove_prefix(is_escape ? escape_size : 1);
  }
  return plain;
}

std::string with_java_escapes(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const char32_t character = std::min(pop_character(text), U'\uFFFD');
    if (character >= ' ' && character <= '~' && character != '\\') {
      escaped += static_cast<char>(character);
      continue;
    }
    escaped += "\\u";
    for (int shift = 12; shift >= 0; shift -= 4) escaped += "0123456789ABCDEF"[character >> shift & 15];
  }
  return escaped;
}

}  // namespace

std::optional<ImagejDescription> parse_imagej(std::string_view description) {
  if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return std::nullopt;
  ImagejDescription stack;
  for (const std::string_view line : split(description, '\n')) {
    const std::string_view name = line.substr(0, line.find('='));
    const std::string_view value = trimmed(line.substr(std::min(name.size() + 1, line.size())));
    if (name == "images") stack.images = leading_number<std::uint32_t>(value);
    if (name == "channels") stack.channels = std::max(leading_number<std::uint32_t>(value), 1U);
    if (name == "unit") stack.x_unit = without_java_escapes(value);
    if (name == "yunit") stack.y_unit = without_java_escapes(value);
  }
  if (stack.y_unit.empty()) stack.y_unit = stack.x_unit;
  return stack;
}

std::string format_imagej(const ImagejDescription& stack) {
  std::string text = "ImageJ=1.11a\nimages=" + std::to_string(stack.images) + "\n";
  if (stack.channels > 1)
    text += "channels=" + std::to_string(stack.channels) + "\nhyperstack=true\nmode=composite\n";
  if (stack.images > stack.channels) text += "slices=" + std::to_string(stack.images / stack.channels) + "\n";
  if (!stack.x_unit.empty()) text += "unit=" + with_java_escapes(stack.x_unit) + "\n";
  return text;
}

std::size_t truncated_stack_values(std::string_view description) {
  constexpr std::string_view opening = R"("shape": [)";
  const std::size_t at = description.find(opening);
  if (at == std::string_view::npos || description.find(R"("truncated": true)") == std::string_view::npos)
    return 0;
  description.remove_prefix(at + opening.size());
  Shape shape;
  for (const std::string_view length : split(description.substr(0, description.find(']')), ','))
    shape.push_back(leading_number<std::uint32_t>(trimmed(length)));
  return checked_size(shape);
}

}  // namespace phasor::io

#include "io/image/tiff_description.hpp"

#include <algorithm>
#include <charconv>
#include <map>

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

/// tifffile's description is JSON.
Shape tifffile_shape(std::string_view description) {
  const std::string_view list = text_between(description, R"("shape": [)", "]");
  Shape shape;
  if (list.empty()) return shape;
  for (const std::string_view length : split(list, ','))
    shape.push_back(leading_number<std::uint32_t>(trimmed(length)));
  return shape;
}

}  // namespace

std::optional<ImagejDescription> parse_imagej(std::string_view description) {
  if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return std::nullopt;
  std::map<std::string_view, std::string_view> fields;
  for (const std::string_view line : split(description, '\n')) {
    if (const std::size_t at = line.find('='); at != std::string_view::npos)
      fields[line.substr(0, at)] = trimmed(line.substr(at + 1));
  }
  const auto count = [&](std::string_view name) {
    return std::max(leading_number<std::uint32_t>(fields[name]), 1U);
  };
  const auto number = [&](std::string_view name) { return leading_number<double>(fields[name]); };
  const auto unit = [&](std::string_view name, const std::string& otherwise) {
    return fields[name].empty() ? otherwise : without_java_escapes(fields[name]);
  };
  ImagejDescription stack{.images = leading_number<std::uint32_t>(fields["images"]),
                          .channels = count("channels"),
                          .x_unit = unit("unit", "")};
  stack.y_unit = unit("yunit", stack.x_unit);
  stack.axes = {.frames = count("frames"),
                .slices = count("slices"),
                .spacing = converted_length(number("spacing"), unit("zunit", stack.x_unit), stack.x_unit),
                .interval_s = converted_to_seconds(number("finterval"), unit("tunit", "s"))};
  // Function 0 is c0 + c1 x.
  const bool is_offset = fields["cf"] == "0" && number("c1") == 1;
  stack.is_signed = is_offset && number("c0") == INT16_MIN;
  stack.has_value_function = !fields["cf"].empty() && !stack.is_signed && !(is_offset && number("c0") == 0);
  return stack;
}

std::string format_imagej(const ImagejDescription& stack) {
  std::string text = "ImageJ=1.11a\nimages=" + std::to_string(stack.images) + "\n";
  const StackAxes& axes = stack.axes;
  if (stack.channels > 1) text += "channels=" + std::to_string(stack.channels) + "\n";
  // ImageJ takes any pile of pages for slices.
  const std::size_t slices = stack.images / stack.channels / axes.frames;
  if (slices > 1) text += "slices=" + std::to_string(slices) + "\n";
  if (axes.frames > 1) text += "frames=" + std::to_string(axes.frames) + "\n";
  if (stack.channels > 1 || axes.is_hyperstack()) text += "hyperstack=true\n";
  if (stack.channels > 1) text += "mode=composite\n";
  if (axes.spacing != 0) text += "spacing=" + rounded(axes.spacing, description_digits) + "\n";
  if (axes.interval_s != 0) text += "finterval=" + rounded(axes.interval_s, description_digits) + "\n";
  if (!stack.x_unit.empty()) text += "unit=" + with_java_escapes(stack.x_unit) + "\n";
  return text;
}

std::size_t truncated_stack_values(std::string_view description) {
  const Shape shape = tifffile_shape(description);
  return !shape.empty() && description.find(R"("truncated": true)") != std::string_view::npos
             ? checked_size(shape)
             : 0;
}

StackAxes tifffile_axes(std::string_view description) {
  const Shape shape = tifffile_shape(description);
  const std::string_view names = text_between(description, R"("axes": ")", "\"");
  if (names.size() != shape.size()) return {};
  const auto length = [&](char name) {
    return names.find(name) != std::string_view::npos ? shape[names.find(name)] : 1;
  };
  return {.frames = length('T'), .slices = length('Z'), .slices_outermost = names.starts_with("ZT")};
}

}  // namespace phasor::io

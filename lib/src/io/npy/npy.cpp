#include "io/npy/npy.hpp"

#include <charconv>
#include <numeric>

#include "core/complex_parts.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The text after a key of the header's dictionary.
std::string_view value_of(std::string_view header, const std::string& key) {
  const std::size_t at = std::min(header.find("'" + key + "'"), header.find('"' + key + '"'));
  const std::size_t colon = header.find(':', at);
  if (colon == std::string_view::npos) fail_damaged("the NPY header has no " + key);
  return trimmed(header.substr(colon + 1));
}

Shape parse_shape(std::string_view text) {
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos) fail_damaged("the NPY shape is not a tuple");
  Shape shape;
  for (std::string_view part : split(text.substr(1, end - 1), ',')) {
    part = trimmed(part);
    if (part.ends_with('L')) part.remove_suffix(1);  // Python 2
    if (part.empty()) continue;
    const auto [rest, error] = std::from_chars(part.begin(), part.end(), shape.emplace_back());
    if (error != std::errc{} || rest != part.end() || shape.size() > 64)
      fail_damaged("the NPY shape is not a tuple of sizes");
  }
  return shape;
}

AnyArray read_elements(Source& source, std::uint64_t offset, const RawArray& layout,
                       const ReadOptions& options) {
  const std::size_t size = checked_size(layout.shape, size_of(layout.type));
  if (source.size() && source.ready(offset, 0) < size) fail_cut_off();
  const Shape plane = first_plane({nullptr, layout.type, layout.shape}).shape;
  const double working_bytes =
      options.working_bytes + (options.working_bytes_at ? options.working_bytes_at(plane[0], plane[1]) : 0);
  require_memory(static_cast<double>(size) + static_cast<double>(checked_size(layout.shape)) * working_bytes);
  Buffer bytes = source.take(offset, size);
  if (bytes.size() < size) fail_cut_off();
  if (layout.big_endian)
    swap_bytes(bytes.data(), size, size_of(layout.type) / (is_complex(layout.type) ? 2 : 1));
  return {layout.type, layout.shape, std::move(bytes)};
}

}  // namespace

std::optional<RawArray> parse_numpy_type(std::string_view name) {
  RawArray layout;
  layout.big_endian = name.starts_with('>');
  if (!name.empty() && std::string_view("<>|=").find(name[0]) != std::string_view::npos)
    name.remove_prefix(1);
  std::optional<ElementType> type =
      name == "b1" || name == "?" ? ElementType::boolean : element_type_named(name);
  for (const std::string_view family : {"uint", "int", "float", "complex"}) {
    for (const int size : {1, 2, 4, 8, 16}) {
      if (name == family[0] + std::to_string(size))
        type = element_type_named(std::string(family) + std::to_string(8 * size));
    }
  }
  if (!type) return std::nullopt;
  layout.type = *type;
  return layout;
}

NpyHeader read_npy_header(Source& source) {
  const std::string lead = source.peek(0, 12);
  const std::size_t length_size = little(lead, 6, 1) == 1 ? 2 : 4;
  const std::size_t length = little(lead, 8, length_size);
  if (length > 1 << 20) fail_damaged("the NPY header is implausibly long");
  const std::string text = source.peek(8 + length_size, length);
  if (text.size() < length) fail_cut_off();

  const std::string_view description = value_of(text, "descr");
  const std::string_view name =
      description.empty() ? "" : description.substr(1, description.find(description[0], 1) - 1);
  const std::optional<RawArray> layout = parse_numpy_type(name);
  if (!layout) {
    throw Error(
        ErrorKind::input,
        "holds " +
            (description.starts_with('[') ? "records" : "'" + std::string(name.substr(0, 20)) + "' values") +
            ", not plain numbers; save it with np.save(name, array.astype('float64'))");
  }
  NpyHeader header{*layout, value_of(text, "fortran_order").starts_with("True"), 8 + length_size + length};
  header.layout.shape = parse_shape(value_of(text, "shape"));
  if (header.layout.shape.empty()) header.layout.shape = {1};
  return header;
}

AnyArray read_npy(Source& source, const ReadOptions& options) {
  NpyHeader header = read_npy_header(source);
  if (header.fortran_order) std::ranges::reverse(header.layout.shape);
  AnyArray values = read_elements(source, header.data_offset, header.layout, options);
  if (!header.fortran_order) return values;
  std::vector<std::size_t> order(values.shape().size());
  std::iota(order.rbegin(), order.rend(), 0);
  return transposed(values, order);
}

AnyArray read_raw_array(Source& source, const RawArray& layout, const ReadOptions& options) {
  RawArray stored = layout;
  if (layout.pairs) stored.shape.push_back(2);
  source.spool();
  const std::size_t size = checked_size(stored.shape, size_of(stored.type));
  if (source.size() != size) {
    throw Error(ErrorKind::input, codes::wrong_raw_size,
                "has " + counted(source.size().value_or(0), "byte") + ", but its layout describes " +
                    std::to_string(size));
  }
  AnyArray values = read_elements(source, 0, stored, options);
  return layout.pairs ? complex_from_pairs(values) : std::move(values);
}

void write_npy_header(Sink& sink, ElementType type, const Shape& shape) {
  const std::size_t size = size_of(type);
  std::string header = std::string("{'descr': '") + (size == 1 ? '|' : '<') + name_of(type)[0] +
                       std::to_string(size) + "', 'fortran_order': False, 'shape': (";
  for (const std::size_t length : shape) header += std::to_string(length) + ", ";
  header += "), }";
  header.append(63 - (10 + header.size()) % 64, ' ') += '\n';  // the data starts on a 64-byte boundary
  sink.write("\x93NUMPY" + as_little(1, 2) + as_little(header.size(), 2) + header);
}

void write_npy(Sink& sink, const ArrayView& values) {
  if (AnyArray copy; !values.is_contiguous()) return write_npy(sink, contiguous(values, copy));
  if (checked_size(values.shape) > 0) require_samples(values);
  write_npy_header(sink, values.type, values.shape);
  sink.write(values.data, values.size() * size_of(values.type));
}

void save_npy(const std::string& path, const ArrayView& values) {
  Sink sink(path);
  write_npy(sink, values);
  sink.commit();
}

}  // namespace phasor::io

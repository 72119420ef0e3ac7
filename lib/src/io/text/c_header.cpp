#include "io/text/c_header.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/complex_parts.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "io/bytes.hpp"
#include "io/text/cells.hpp"
#include "io/text/text_array.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The keywords of C and C++, and the short names of their standard libraries that a file may well be called.
constexpr std::string_view reserved_in_c =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return"
    " co_yield compl concept const const_cast consteval constexpr constinit continue decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
    " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected"
    " public register reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename typeof"
    " union unsigned using virtual void volatile while xor xor_eq main std linux unix errno assert complex"
    " imaginary stdin stdout stderr time clock signal index read write free exit rand random abs div"
    " printf puts remove rename system gamma y0 y1 yn j0 j1 jn nan exp exp2 log log2 log10 pow sqrt cbrt"
    " hypot sin cos tan asin acos atan atan2 sinh cosh tanh erf fabs floor ceil round trunc remainder conj"
    " I EOF NULL NAN INFINITY ";

constexpr std::size_t c_line_width = 100;
/// It ends the first line, which starts as "/* 8x9 complex64,".
constexpr std::string_view c_header_signature = ". Written by phasor. */";
constexpr std::size_t longest_c_title = 512;

template <class T>
std::string c_literal(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    // C reads a minus sign and a positive number, which would be too large.
    if (value == std::numeric_limits<T>::min()) return "INT64_MIN";
  }
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  if (std::is_floating_point_v<T> && text.find_first_of(".e") == std::string::npos) text += ".0";
  return text + (std::is_same_v<T, float> ? "f" : std::is_same_v<T, std::uint64_t> ? "u" : "");
}

/// Each run of `row` values starts a line, so that the text has the array's shape.
template <class T>
void write_c_values(Sink& sink, const T* values, std::size_t count, std::size_t row) {
  std::string line;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string item = " " + c_literal(values[i]) + ",";
    if (!line.empty() && (i % row == 0 || line.size() + item.size() > c_line_width))
      sink.write(" " + std::exchange(line, {}) + "\n");
    line += item;
  }
  sink.write(" " + line + "\n");
}

bool has_non_finite(const ArrayView& parts) {
  const auto any_in = [&]<class T>(const T* values) {
    return values != nullptr &&
           find_beyond(values, parts.size(), std::numeric_limits<T>::max()) < parts.size();
  };
  return any_in(parts.as<float>()) || any_in(parts.as<double>());
}

std::string c_type_of(ElementType type) {
  if (is_integer(type))
    return std::string(name_of(type == ElementType::boolean ? ElementType::uint8 : type)) + "_t";
  return type == ElementType::float32 ? "float" : "double";
}

}  // namespace

std::string c_identifier(const std::string& name) {
  // Leading and doubled underscores are the compiler's, so each run of other characters gives one at most.
  std::string identifier;
  bool parted = false;
  for (const unsigned char c : name) {
    const bool plain = c < 0x80 && std::isalnum(c) != 0;
    if (plain && parted && !identifier.empty()) identifier += '_';
    if (plain) identifier += static_cast<char>(c);
    parted = !plain;
  }
  if (identifier.empty()) return "values";
  if (std::isdigit(identifier[0]) != 0) return "array_" + identifier;
  const bool like_stdint =
      identifier.ends_with("_t") || identifier.ends_with("_MAX") || identifier.ends_with("_MIN");
  const bool reserved = like_stdint || is_among(identifier, reserved_in_c);
  return reserved ? identifier + "_values" : identifier;
}

void write_c_header(Sink& sink, const ArrayView& values, const std::string& name) {
  require_samples(values);  // C has no empty arrays
  if (values.type == ElementType::float16) return write_c_header(sink, Array<float>(values), name);
  AnyArray copy;
  const ArrayView parts = as_parts(contiguous(values, copy));
  const Shape& shape = parts.shape;
  const std::string identifier = c_identifier(name);
  std::string macro = identifier;
  for (char& c : macro) c = static_cast<char>(std::toupper(c));

  std::string head = "/* " + format_shape(values.shape) + " " + std::string(name_of(values.type)) +
                     ", with the last axis running fastest" +
                     (is_complex(values.type) ? " and each real part before its imaginary part" : "") +
                     std::string(c_header_signature) + "\n";
  head += "#ifndef PHASOR_" + macro + "_H\n#define PHASOR_" + macro + "_H\n\n";
  if (is_integer(parts.type)) head += "#include <stdint.h>\n\n";
  if (has_non_finite(parts)) head += "#include <math.h>\n\n";
  const auto define = [&](const std::string& suffix, std::size_t value) {
    head += "#define " + macro + suffix + " " + std::to_string(value) + "\n";
  };
  define("_RANK", shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) define("_DIM" + std::to_string(axis), shape[axis]);
  define("_LENGTH", parts.size());
  sink.write(head + "\nstatic const " + c_type_of(parts.type) + " " + identifier + "[" + macro +
             "_LENGTH] = {\n");

  const bool has_pairs = shape.size() > 1 && shape.back() == 2;
  const std::size_t row = shape.empty() ? 1 : shape.back() * (has_pairs ? shape[shape.size() - 2] : 1);
  visit_type(parts.type, [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>)
      write_c_values(sink, static_cast<const T*>(parts.data), parts.size(), row);
  });
  sink.write("};\n\n#endif\n");
}

bool is_own_c_header(Source& source) {
  return source.peek(0, 3) == "/* " &&
         LineReader(source.peek(0, longest_c_title)).take_line().ends_with(c_header_signature);
}

Data read_c_header(Source& source, const ReadOptions& options) {
  const std::string title = source.peek(0, longest_c_title);
  const std::vector<std::string_view> words = split(std::string_view(title).substr(0, title.find(',')), ' ');
  const std::optional<ElementType> type = words.size() == 3 ? element_type_named(words[2]) : std::nullopt;
  if (!type) fail_damaged("its first line gives no shape and type");
  TextArray format{{*type}};
  for (const std::string_view length : split(words[1], 'x'))
    format.layout.shape.push_back(leading_number<std::size_t>(length));
  if (checked_size(format.layout.shape) == 0) fail_damaged("its first line gives no shape");
  Data data;
  data.values = read_text_array(source, format, Listener(options));
  return data;
}

}  // namespace phasor::io

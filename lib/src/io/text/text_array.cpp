#include "io/text/text_array.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/complex_parts.hpp"
#include "core/visit.hpp"
#include "io/text/text_cells.hpp"
#include "io/text/text_file.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::string_view value_separators = " \t\r,;{}";

/// Takes comments and a terminal's colours out of lines. A block comment may span them.
class CommentStripper {
 public:
  std::string_view strip(std::string_view line) {
    code_.clear();
    while (!line.empty()) {
      if (in_comment_) {
        const std::size_t end = line.find("*/");
        in_comment_ = end == std::string_view::npos;
        line.remove_prefix(in_comment_ ? line.size() : end + 2);
      } else if (line.starts_with("//") || (line[0] == '#' && trimmed(code_).empty())) {
        break;
      } else if (remove_any(line, {"/*"})) {
        in_comment_ = true;
        code_ += ' ';
      } else if (remove_any(line, {"\x1B["})) {
        line.remove_prefix(std::min(line.find_first_not_of("0123456789;"), line.size() - 1) + 1);
      } else {
        code_ += line[0];
        line.remove_prefix(1);
      }
    }
    return code_;
  }

 private:
  std::string code_;
  bool in_comment_ = false;
};

/// A number as a program prints it or as C spells it.
struct Literal {
  std::string_view text;
  /// Without its sign, its 0x and its suffix.
  std::string_view digits;
  bool negative = false;
  bool is_hex = false;
  /// A decimal, or a hexadecimal float such as 0x1.8p3.
  double value = 0;
};

std::optional<Literal> parse_literal(std::string_view text, bool all_hex) {
  if (text == "INT64_MIN") return Literal{text, "9223372036854775808", true, false, -0x1p63};
  Literal literal{.text = text, .digits = text, .negative = text.starts_with('-')};
  std::string_view& digits = literal.digits;
  remove_any(digits, {"-", "+"});
  const bool has_prefix = remove_any(digits, {"0x", "0X"});
  const bool is_hex_float = has_prefix && digits.find_first_of("pP") != std::string_view::npos;
  literal.is_hex = (has_prefix || all_hex) && !is_hex_float;
  if (digits.empty() || digits[0] == '-' || digits[0] == '+') return std::nullopt;
  if (is_digit(digits[0]) || digits[0] == '.' || has_prefix)
    digits = digits.substr(0, digits.find_last_not_of(literal.is_hex ? "uUlL" : "uUlLfF") + 1);
  if (literal.is_hex)
    return !digits.empty() && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos
               ? std::optional(literal)
               : std::nullopt;
  if (is_hex_float) {
    const auto [end, error] =
        std::from_chars(digits.begin(), digits.end(), literal.value, std::chars_format::hex);
    if (end != digits.end() || error != std::errc{}) return std::nullopt;
    digits = {};
  } else if (const std::optional<double> value = parse_plain_number(digits)) {
    literal.value = *value;
  } else {
    return std::nullopt;
  }
  if (literal.negative) literal.value = -literal.value;
  return literal;
}

/// Hex is a pattern of bits. With a minus sign, it is the size of an integer.
template <class T>
std::optional<T> value_of(const Literal& literal) {
  std::uint64_t size = 0;
  const auto [end, error] =
      std::from_chars(literal.digits.begin(), literal.digits.end(), size, literal.is_hex ? 16 : 10);
  const bool is_whole = error == std::errc{} && end == literal.digits.end();
  if (literal.is_hex && !literal.negative) {
    // printf's %x widens a negative short to 32 or 64 bits.
    constexpr int bits = 8 * sizeof(T);
    const std::uint64_t above = size >> (bits - 1);
    const bool is_widened =
        std::is_integral_v<T> && std::is_signed_v<T> &&
        (above == UINT64_MAX >> (bits - 1) || (bits < 32 && above == UINT32_MAX >> (bits - 1) % 32));
    T pattern{};
    std::memcpy(&pattern, &size, sizeof pattern);
    return is_whole && (above <= 1 || is_widened) ? std::optional(pattern) : std::nullopt;
  }
  if constexpr (std::is_integral_v<T>) {
    const long double value = is_whole ? (literal.negative ? -1.0L : 1.0L) * size : literal.value;
    const bool fits = value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max() &&
                      value == std::floor(value);
    return fits && (is_whole || !literal.is_hex) ? std::optional(static_cast<T>(value)) : std::nullopt;
  } else if constexpr (std::is_floating_point_v<T>) {
    // Read straight from its digits, a float is not rounded twice.
    auto value = static_cast<T>(std::abs(literal.value));
    std::from_chars(literal.digits.begin(), literal.digits.end(), value);
    const bool overflows =
        std::isinf(value) && (literal.digits.empty() || std::ranges::any_of(literal.digits, is_digit));
    return literal.is_hex || overflows ? std::nullopt : std::optional(literal.negative ? -value : value);
  }
  return std::nullopt;
}

class LogReader {
 public:
  LogReader(ElementType type, bool all_hex) : all_hex_(all_hex), values_(type, {0}) {}

  void add(std::string_view text, std::size_t line) {
    text = stripper_.strip(text);
    text = text.substr(text.find_last_of("=:") + 1);
    literals_.clear();
    for (std::size_t start = 0;
         (start = text.find_first_not_of(value_separators)) != std::string_view::npos;) {
      const std::string_view word = text.substr(start, text.find_first_of(value_separators, start) - start);
      text.remove_prefix(start + word.size());
      const std::optional<Literal> literal = parse_literal(word, all_hex_);
      if (!literal) return skip(line, word, text);
      literals_.push_back(*literal);
    }
    if (literals_.empty()) return;
    if (count_ + literals_.size() > values_.size()) values_.resize({count_ + count_ / 2 + literals_.size()});
    visit_type(values_.type(), [&]<class T>(T) {
      if constexpr (!is_complex_type<T>) {
        for (const Literal& literal : literals_) {
          const std::optional<T> value = value_of<T>(literal);
          if (!value) fail_unfit(line, literal);
          reinterpret_cast<T*>(values_.bytes())[count_++] = *value;
        }
      }
    });
    skipped_among_data_ = skipped_;
  }

  AnyArray take() {
    values_.resize({count_});
    return std::move(values_);
  }

  /// Empty if none was.
  std::string skipped_lines() const {
    if (skipped_among_data_ == 0) return {};
    return "skipped line " + std::to_string(first_skipped_) + " among the data, as '" + first_skipped_word_ +
           "' is not a number" +
           (skipped_among_data_ > 1 ? ", and " + std::to_string(skipped_among_data_ - 1) + " more like it"
                                    : "");
  }
  /// The first skipped line that would be data if numbers were hexadecimal, or 0.
  std::size_t hex_line() const { return hex_line_; }

 private:
  void skip(std::size_t line, std::string_view word, std::string_view rest) {
    const auto is_hex_or_separator = [](char c) {
      return std::isxdigit(static_cast<unsigned char>(c)) != 0 ||
             value_separators.find(c) != std::string_view::npos;
    };
    if (!all_hex_ && hex_line_ == 0 && word.size() > 1 && parse_literal(word, true) &&
        std::ranges::all_of(rest, is_hex_or_separator))
      hex_line_ = line;
    if (count_ == 0 || skipped_++ > 0) return;
    first_skipped_ = line;
    first_skipped_word_ = word.substr(0, 40);
  }

  [[noreturn]] void fail_unfit(std::size_t line, const Literal& literal) const {
    const bool needs_pattern = values_.type() == ElementType::float16 && !literal.is_hex;
    throw Error(ErrorKind::input,
                "line " + std::to_string(line) + ": " + std::string(literal.text.substr(0, 40)) +
                    (needs_pattern ? " is decimal, and float16 is read only as hex; read it as float32"
                                   : " does not fit " + std::string(name_of(values_.type())) +
                                         "; correct it, or give another type"));
  }

  bool all_hex_;
  CommentStripper stripper_;
  std::vector<Literal> literals_;
  AnyArray values_;
  std::size_t count_ = 0;
  /// Of the lines after the first number.
  std::size_t skipped_ = 0;
  std::size_t skipped_among_data_ = 0;
  std::size_t first_skipped_ = 0;
  std::string first_skipped_word_;
  std::size_t hex_line_ = 0;
};

/// The shape of the numbers, with its free axis settled.
Shape shape_for(std::size_t count, Shape shape, const LogReader& log) {
  const auto free_axis = std::ranges::find(shape, 0);
  const bool is_free = free_axis != shape.end();
  if (is_free) *free_axis = 1;
  const std::size_t size = checked_size(shape);
  if (count > 0 && (is_free ? count % size == 0 : count == size)) {
    if (is_free) *free_axis = count / size;
    return shape;
  }
  const std::string skipped = log.skipped_lines();
  throw Error(ErrorKind::input, log.hex_line() > 0 ? codes::maybe_hex : codes::wrong_text_count,
              "holds " + counted(count, "number") + ", but its layout takes " +
                  (is_free ? "a multiple of " : "") + std::to_string(size) +
                  (skipped.empty() ? "" : " (" + skipped + ")"));
}

}  // namespace

AnyArray read_text_array(Source& source, const TextArray& format, const Notify& warn) {
  const RawArray& layout = format.layout;
  if (std::ranges::count(layout.shape, 0) > 1 || (layout.pairs && is_complex(layout.type)))
    throw Error(ErrorKind::usage,
                "a text array has at most one free axis, and only real types come in pairs");
  const TextFile file(source);
  LogReader log(part_type(layout.type), format.hex);
  Buffer storage;
  std::size_t line_number = 0;
  for (std::size_t piece = 0; piece < file.pieces(); ++piece) {
    for (LineReader lines(file.piece(piece, storage)); !lines.rest().empty();)
      log.add(lines.take_line(), ++line_number);
  }

  AnyArray values = log.take();
  const bool is_paired = layout.pairs || is_complex(layout.type);
  Shape shape = layout.shape;
  if (is_paired) shape.push_back(2);
  values.resize(shape_for(values.size(), shape, log));
  if (log.hex_line() > 0)
    warn({codes::maybe_hex,
          "skipped line " + std::to_string(log.hex_line()) + ", which could be hexadecimal numbers"});
  else if (const std::string skipped = log.skipped_lines(); !skipped.empty())
    warn(skipped);
  return is_paired ? complex_from_pairs(values) : std::move(values);
}

}  // namespace phasor::io

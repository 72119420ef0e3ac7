#include "io/text/text_array.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "core/complex_parts.hpp"
#include "core/visit.hpp"
#include "io/text/cells.hpp"
#include "io/text/log_line.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_file.hpp"
#include "phasor/detail/from_chars.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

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
  if (literal.is_hex) return is_hex_word(digits) ? std::optional(literal) : std::nullopt;
  if (is_hex_float) {
    const auto [end, error] =
        portable::from_chars(digits.begin(), digits.end(), literal.value, std::chars_format::hex);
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
    const bool fits = value >= std::numeric_limits<T>::min() &&
                      value < std::ldexp(1.0L, std::numeric_limits<T>::digits) && value == std::floor(value);
    return fits && (is_whole || !literal.is_hex) ? std::optional(static_cast<T>(value)) : std::nullopt;
  } else if constexpr (std::is_floating_point_v<T>) {
    // Read straight from its digits, a float is not rounded twice.
    auto value = static_cast<T>(std::abs(literal.value));
    portable::from_chars(literal.digits.begin(), literal.digits.end(), value);
    const bool overflows = std::isinf(value) && (literal.digits.empty() || has_digit(literal.digits));
    return literal.is_hex || overflows ? std::nullopt : std::optional(literal.negative ? -value : value);
  }
  return std::nullopt;
}

std::string line_called(std::size_t number) { return "line " + std::to_string(number); }

/// Keeps what is needed to tell which line of a log does not belong to its data.
class LogSurvey {
 public:
  /// `limit` is the count of numbers that is expected, or 0.
  explicit LogSurvey(std::size_t limit) : limit_(limit) {}

  void add_data(std::size_t number, const LogLine& line, bool ends_open) {
    const std::size_t count = line.words.size();
    // A list may go on over lines that do not repeat its label.
    if (!line.label.empty() || !list_is_open_) label_ = line.label;
    list_is_open_ =
        ends_open || (count > 1 && !line.has_named_parts) || (list_is_open_ && line.label.empty());
    if (by_label_.size() < most_tallies || by_label_.contains(label_)) by_label_[label_].add(number, count);
    // The last line may be short, so a line's length counts once another follows it.
    if (last_count_ > 0 && (by_length_.size() < most_tallies || by_length_.contains(last_count_)))
      by_length_[last_count_].add(last_line_, 1);
    std::tie(last_line_, last_count_) = std::pair(number, count);
    if (total_ <= limit_ && total_ + count > limit_) surplus_line_ = number;
    total_ += count;
    skipped_among_data_ = skipped_;
  }

  /// Words above and below the data are expected, unless they follow numbers on their line.
  void add_skipped(std::size_t number, std::string_view word, bool follows_numbers) {
    const auto sentence = [&] {
      return "skipped " + line_called(number) + ", as " + excerpt(word) + " is not a number";
    };
    if (total_ == 0 && has_digit(word)) last_title_ = sentence();
    if (total_ == 0 && !follows_numbers) return;
    if (skipped_++ == 0) first_skipped_ = sentence();
    if (follows_numbers) skipped_among_data_ = skipped_;
  }

  /// Empty if none was.
  std::string skipped_lines() const {
    if (skipped_among_data_ <= 1) return skipped_among_data_ == 0 ? "" : first_skipped_;
    return first_skipped_ + ", and " + std::to_string(skipped_among_data_ - 1) + " more like it";
  }

  /// If some numbers have another label than most.
  std::optional<Message> odd_label() const {
    if (by_label_.size() < 2) return std::nullopt;
    const auto [usual, odd] = usual_and_odd(by_label_);
    const auto called = [](const std::string& label) {
      return label.empty() ? "no label" : "the label " + excerpt(label);
    };
    const std::string sentence = line_called(odd->second.first_line) + " has " + called(odd->first) +
                                 ", and most numbers have " + called(usual->first);
    if (usual->first.empty()) return sentence + "; remove the lines that are not data";
    return Message(codes::mixed_labels, sentence, {{"label", usual->first}});
  }

  /// The likeliest cause of a wrong count, other than a label. It may be empty.
  std::string cause_of_wrong_count() const {
    const bool has_surplus = limit_ > 0 && total_ > limit_;
    if (!has_surplus && skipped_among_data_ > 0) return skipped_lines();
    if (total_ == 0) return last_title_;
    if (by_length_.size() == 2) {
      const auto [usual, odd] = usual_and_odd(by_length_);
      return line_called(odd->second.first_line) + " has " + std::to_string(odd->first) +
             ", and most lines have " + std::to_string(usual->first);
    }
    return has_surplus ? "the surplus starts on " + line_called(surplus_line_) : "";
  }

 private:
  struct Tally {
    std::size_t first_line = 0;
    std::size_t weight = 0;

    void add(std::size_t line, std::size_t more) {
      if (weight == 0) first_line = line;
      weight += more;
    }
  };
  static constexpr std::size_t most_tallies = 64;

  /// The heaviest entry, and the earliest of the others.
  template <class Map>
  static std::pair<typename Map::const_pointer, typename Map::const_pointer> usual_and_odd(
      const Map& tallies) {
    const auto* usual =
        &*std::ranges::max_element(tallies, {}, [](const auto& entry) { return entry.second.weight; });
    return {usual, &*std::ranges::min_element(tallies, {}, [&](const auto& entry) {
              return &entry == usual ? SIZE_MAX : entry.second.first_line;
            })};
  }

  std::size_t limit_;
  std::size_t total_ = 0;
  std::size_t surplus_line_ = 0;
  std::string label_;
  bool list_is_open_ = false;
  std::map<std::string, Tally> by_label_;
  std::map<std::size_t, Tally> by_length_;
  std::size_t last_line_ = 0;
  std::size_t last_count_ = 0;
  /// Of the lines after the first number.
  std::size_t skipped_ = 0;
  std::size_t skipped_among_data_ = 0;
  std::string first_skipped_;
  std::string last_title_;
};

class LogReader {
 public:
  LogReader(const TextArray& format, std::size_t expected_count)
      : format_(format), survey_(expected_count), values_(part_type(format.layout.type), {0}) {}

  void add(std::string_view text, std::size_t number) {
    const std::size_t match = text.find(format_.match);
    if (match == std::string_view::npos) return;
    has_match_ = true;
    // A mark at the end of the match stays, as the first of several named numbers may follow it.
    const bool ends_in_mark = format_.match.ends_with('=') || format_.match.ends_with(':');
    text = trimmed(stripper_.strip(text.substr(match + format_.match.size() - (ends_in_mark ? 1 : 0))));
    split_log_line(text, line_);
    literals_.clear();
    for (const std::string_view word : line_.words) {
      const std::optional<Literal> literal = parse_literal(word, format_.hex);
      if (!literal) return skip(number, word);
      literals_.push_back(*literal);
    }
    if (literals_.empty()) return;
    store_literals(number);
    if (line_.has_named_parts && named_line_ == 0) named_line_ = number;
    survey_.add_data(number, line_, text.ends_with(','));
  }

  /// `shape` may have one axis of length 0, which takes its length from the count.
  AnyArray finish(Shape shape, const Listener& listener) {
    if (!has_match_)
      throw Error(ErrorKind::input, "has no line with " + excerpt(format_.match) + "; check its spelling");
    if (!unfit_.empty()) fail(unfit_, {}, "; correct it, or give another type");
    const auto free_axis = std::ranges::find(shape, 0);
    const bool is_free = free_axis != shape.end();
    if (is_free) *free_axis = 1;
    const std::size_t size = checked_size(shape);
    if (count_ == 0 || (is_free ? count_ % size != 0 : count_ != size))
      fail_count((is_free ? "a multiple of " : "") + std::to_string(size));
    if (is_free) *free_axis = count_ / size;

    if (hex_line_ > 0) {
      listener.warn(
          {codes::maybe_hex, "skipped " + line_called(hex_line_) + ", which could be hexadecimal numbers"});
    } else if (const std::string skipped = survey_.skipped_lines(); !skipped.empty()) {
      listener.warn(skipped);
    }
    // A count that was given and is met speaks for every line.
    if (const std::optional<Message> odd = survey_.odd_label(); odd && is_free) listener.warn(*odd);
    if (named_line_ > 0) listener.note("took every named number, as on " + line_called(named_line_));
    values_.resize(shape);
    return std::move(values_);
  }

 private:
  void store_literals(std::size_t number) {
    if (count_ + literals_.size() > values_.size()) values_.resize({count_ + count_ / 2 + literals_.size()});
    visit_type(values_.type(), [&]<class T>(T) {
      if constexpr (!is_complex_type<T>) {
        for (const Literal& literal : literals_) {
          const std::optional<T> value = value_of<T>(literal);
          if (!value && unfit_.empty()) unfit_ = unfit_sentence(number, literal);
          reinterpret_cast<T*>(values_.bytes())[count_++] = value.value_or(T{});
        }
      }
    });
  }

  void skip(std::size_t number, std::string_view word) {
    if (!format_.hex && hex_line_ == 0 && word.size() > 1 && std::ranges::all_of(line_.words, is_hex_word))
      hex_line_ = number;
    survey_.add_skipped(number, word, literals_.size() > 1);
  }

  /// A line with an odd label is the likeliest cause of any fault. Failing that, `detail` ends the sentence.
  [[noreturn]] void fail(const std::string& fault, Code code, const std::string& detail) const {
    if (const std::optional<Message> odd = survey_.odd_label(); odd && code != codes::maybe_hex)
      throw Error(ErrorKind::input, odd->code, fault + "; " + *odd, odd->facts);
    throw Error(ErrorKind::input, code, fault + detail);
  }

  [[noreturn]] void fail_count(const std::string& wanted) const {
    const std::string cause = survey_.cause_of_wrong_count();
    fail("holds " + counted(count_, "number") + ", but its layout takes " + wanted,
         hex_line_ > 0 ? codes::maybe_hex : codes::wrong_text_count, cause.empty() ? "" : " (" + cause + ")");
  }

  std::string unfit_sentence(std::size_t number, const Literal& literal) const {
    const bool needs_pattern = values_.type() == ElementType::float16 && !literal.is_hex;
    return line_called(number) + ": " + excerpt(literal.text) +
           (needs_pattern ? " is decimal, and float16 is read only as hex"
                          : " does not fit " + std::string(name_of(values_.type())));
  }

  const TextArray& format_;
  CommentStripper stripper_;
  LogSurvey survey_;
  LogLine line_;
  std::vector<Literal> literals_;
  AnyArray values_;
  std::size_t count_ = 0;
  bool has_match_ = false;
  /// About the first number that its type cannot hold. Later lines may show that it is no data.
  std::string unfit_;
  /// The first line with several named numbers, or 0.
  std::size_t named_line_ = 0;
  /// The first skipped line that would be data if numbers were hexadecimal, or 0.
  std::size_t hex_line_ = 0;
};

}  // namespace

AnyArray read_text_array(Source& source, const TextArray& format, const Listener& listener) {
  const RawArray& layout = format.layout;
  if (std::ranges::count(layout.shape, 0) > 1 || (layout.pairs && is_complex(layout.type)))
    throw Error(ErrorKind::usage,
                "a text array has at most one free axis, and only real types come in pairs");
  const bool is_paired = layout.pairs || is_complex(layout.type);
  Shape shape = layout.shape;
  if (is_paired) shape.push_back(2);

  const TextFile file(source);
  LogReader log(format, checked_size(shape));
  Buffer storage;
  std::size_t line_number = 0;
  for (std::size_t piece = 0; piece < file.pieces(); ++piece) {
    for (LineReader lines(file.piece(piece, storage)); !lines.rest().empty();)
      log.add(lines.take_line(), ++line_number);
  }
  AnyArray values = log.finish(shape, listener);
  return is_paired ? complex_from_pairs(values) : std::move(values);
}

}  // namespace phasor::io

#include "io/text/log_line.hpp"

#include <algorithm>

#include "io/text/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/stamps.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::string_view value_separators = " \t\r,;{}[]()";
constexpr std::string_view label_ends = "=:";
/// A number with one of these names only counts or times its line.
constexpr std::string_view counter_names =
    " i j k n t ts idx index bin row col line sample frame time tick ticks ch id seq  ";

void add_words(std::string_view text, std::vector<std::string_view>& words) {
  for (std::size_t start = 0; (start = text.find_first_not_of(value_separators)) != std::string_view::npos;) {
    text.remove_prefix(start);
    words.push_back(text.substr(0, text.find_first_of(value_separators)));
    text.remove_prefix(words.back().size());
  }
}

Cells words_in(std::string_view text) {
  Cells words;
  add_words(text, words);
  return words;
}

/// Drops all up to the end of a time of day that stands as a word: "07:10:01.123", "2025-01-06T07:10:01Z]".
std::string_view after_time_of_day(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return text;
  const std::size_t start = text.find_last_of(" \t[(", colon) + 1;
  std::string_view word = text.substr(start, text.find_first_of(" \t])", colon) - start);
  if (std::ranges::count(word, ':') < 2 || !is_stamp(word)) return text;
  text.remove_prefix(start + word.size());
  remove_any(text, {" AM", " PM"});
  return text;
}

/// Drops a first word that ends in `>`: the "->" of Arduino's monitor, or the "00>" of an RTT terminal.
std::string_view after_prompt(std::string_view text) {
  text = trimmed(text);
  const std::size_t end = text.find('>');
  return end < text.find_first_of(" \t") ? text.substr(end + 1) : text;
}

/// Drops the groups in brackets that a logger puts before a line, such as the kernel's "[   12.000001]". A
/// group is data where it ends the line or a list goes on, and one of several numbers also before a further
/// group.
std::string_view after_tags(std::string_view text) {
  for (;;) {
    text = trimmed(text);
    if (!text.starts_with('[') && !text.starts_with('(')) return text;
    const std::size_t end = text.find_first_of("[]()", 1);
    if (end == std::string_view::npos || !has_char("])", text[end])) return text;
    const std::string_view rest = trimmed(text.substr(end + 1));
    const bool is_list = words_in(text.substr(0, end)).size() > 1;
    // The kernel may print nothing after its stamp.
    constexpr std::string_view kernel_stamp = "[   12.000001]";
    const bool is_lone_stamp = rest.empty() && !is_list && text.size() == kernel_stamp.size() &&
                               text.find('.') == kernel_stamp.find('.');
    if (!is_lone_stamp && (rest.empty() || has_char(",;])", rest[0]) || (is_list && has_char("[(", rest[0]))))
      return text;
    text = rest;
  }
}

/// The last word that is a name, and not an index or an address.
std::string_view last_name(std::string_view text) {
  constexpr std::size_t shortest_address = 4;
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  for (std::size_t end = text.size(), start = 0; end > 0; end = start - (start > 0 ? 1 : 0)) {
    for (start = end; start > 0 && is_in_word(text[start - 1]);) start -= 1;
    const std::string_view word = text.substr(start, end - start);
    if (word.empty() || is_digit(word[0]) || (word.size() >= shortest_address && is_hex_word(word))) continue;
    return word.substr(0, word.find_last_not_of("0123456789_") + 1);
  }
  return {};
}

/// With `head` ending in the name of the line's one number, as "bin 0: re=1 im" does, adds the named numbers
/// before it. Returns what is left of `head`.
std::string_view take_named_parts(std::string_view head, Cells& numbers) {
  for (std::size_t mark = 0; (mark = head.find_last_of(label_ends)) != std::string_view::npos;) {
    const Cells words = words_in(head.substr(mark + 1));
    const bool is_number_and_name = words.size() >= 2 && is_letter(words[1][0]) &&
                                    (is_number(words[0]) || (is_digit(words[0][0]) && is_hex_word(words[0])));
    if (!is_number_and_name) break;
    // Only an index in brackets may follow the name.
    if (words.size() > 2 && !trimmed(head).ends_with(']')) break;
    const Cells before = words_in(head.substr(0, mark));
    const bool is_named = before.empty() || is_letter(before.back()[0]) || head[mark] == '=';
    const std::string name = lowercase(last_name(head.substr(0, mark)));
    const bool is_in_phase_part = name == "i" && lowercase(words[1]) == "q";
    if (!is_named || (is_among(name, counter_names) && !is_in_phase_part)) break;
    numbers.insert(numbers.begin(), words[0]);
    head = head.substr(0, mark);
  }
  return head;
}

}  // namespace

std::string_view CommentStripper::strip(std::string_view line) {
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

void split_log_line(std::string_view text, LogLine& line) {
  line.words.clear();
  line.label = {};
  line.has_named_parts = false;
  const std::string_view timeless = after_time_of_day(text);
  // A date and time that ends in its year, as a terminal program starts a capture.
  if (timeless.size() < text.size() && !text.starts_with('[') && words_in(timeless).size() == 1 &&
      is_stamp(text))
    return;
  text = after_tags(after_prompt(timeless));
  const std::size_t mark = text.find_last_of(label_ends);
  add_words(text.substr(mark + 1), line.words);
  if (mark == std::string_view::npos) return;
  std::string_view head = text.substr(0, mark);
  if (line.words.size() == 1) {
    // Each step back looks at the whole head again, and no line names this many parts.
    constexpr std::size_t longest_named_line = 1024;
    if (head.size() <= longest_named_line) head = take_named_parts(head, line.words);
    line.has_named_parts = line.words.size() > 1;
  }
  line.label = last_name(head);
}

}  // namespace phasor::io

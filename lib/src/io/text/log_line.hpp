#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Finding the numbers in a line that a device or a program printed.
namespace phasor::io {

/// Takes comments and a terminal's colours out of lines. A block comment may span them.
class CommentStripper {
 public:
  /// Valid until the next call.
  std::string_view strip(std::string_view line);

 private:
  std::string code_;
  bool in_comment_ = false;
};

struct LogLine {
  /// The name before the numbers, without an index: "out" in "out[3] = 5". It may be empty.
  std::string_view label;
  /// What should be numbers.
  std::vector<std::string_view> words;
  /// Each number has a name of its own, as in "re=1 im=2".
  bool has_named_parts = false;
};

/// The numbers follow any time stamp or prompt, and the last `=` or `:`.
void split_log_line(std::string_view text, LogLine& line);

}  // namespace phasor::io

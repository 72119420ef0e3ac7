#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace phasor::io {

/// Gives floats the text of std::to_chars, the shortest that reads back the same. One float's digits are a
/// long chain of steps, so several are worked out side by side, in a third of the time.
class FloatTexts {
 public:
  static constexpr std::size_t capacity = 64;
  /// The characters that `print` may overwrite.
  static constexpr std::size_t room = 24;

  void prepare(const float* values, std::size_t stride, std::size_t count);
  /// Returns the end of the text.
  char* print(std::size_t index, char* out) const;

 private:
  std::array<float, capacity> values_;
  std::array<std::int32_t, capacity> decimals_;
  /// Twelve digits, in fours.
  std::array<std::array<std::uint32_t, capacity>, 3> digits_;
};

}  // namespace phasor::io

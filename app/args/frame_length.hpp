#pragma once

#include <optional>

#include "args/flags.hpp"

namespace phasor::app {

/// The value of --frame or --hop: a count of samples, or a time.
class FrameLength {
 public:
  Flag& add_to(FlagSet& flags, const char* name, const std::string& help, std::size_t least = 1,
               std::size_t most = std::size_t{1} << 40);

  bool is_given() const { return length_.has_value(); }
  /// Nothing if the flag was not given. `rate` is 0 for an input that has none.
  std::optional<std::size_t> samples(double rate) const;

 private:
  std::string name_;
  std::size_t least_ = 1;
  std::size_t most_ = 1;
  std::optional<io::Duration> length_;
};

}  // namespace phasor::app

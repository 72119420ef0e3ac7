#include "args/frame_length.hpp"

#include <cmath>

#include "phasor/delay.hpp"

namespace phasor::app {

Flag& FrameLength::add_to(FlagSet& flags, const char* name, const std::string& help, std::size_t least,
                          std::size_t most) {
  name_ = name;
  least_ = least;
  most_ = most;
  return flags.value(name, "N|TIME", help, length_, [least, most](std::string_view text) {
    if (const io::Duration length = parse_duration(text); length.in_seconds) return parse_time_span(text);
    if (text.ends_with("smp")) text.remove_suffix(3);
    return io::Duration{static_cast<double>(parse_count(text, least, most))};
  });
}

std::optional<std::size_t> FrameLength::samples(double rate) const {
  if (!length_) return std::nullopt;
  if (length_->in_seconds && rate == 0)
    throw Error(ErrorKind::input, codes::time_without_rate,
                "has no sample rate, so a time for " + name_ + " means nothing");
  const double count = std::round(length_->samples(rate));
  if (count >= static_cast<double>(least_) && count <= static_cast<double>(most_))
    return static_cast<std::size_t>(count);
  throw Error(ErrorKind::input, "has " + rounded(count) + " samples in " + rounded(length_->value) +
                                    " s; give " + name_ + " a " +
                                    (count < static_cast<double>(least_) ? "longer" : "shorter") + " time");
}

}  // namespace phasor::app

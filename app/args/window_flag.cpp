#include "args/window_flag.hpp"

namespace phasor::app {

void add_window_flag(FlagSet& flags, WindowChoice& window, const std::string& by_default) {
  using enum Window;
  Flag& flag = flags.choice("--window", "default " + by_default + "; kaiser:BETA sets its beta (20)", window,
                            Choices<Taper>{{"none", none},
                                           {"hann", hann},
                                           {"hamming", hamming},
                                           {"blackman", blackman},
                                           {"blackman-harris", blackman_harris},
                                           {"flattop", flattop},
                                           {"kaiser", kaiser}});
  flag.set = [&window, set_by_name = flag.set](const std::string& text) {
    constexpr std::string_view prefix = "kaiser:";
    if (!text.starts_with(prefix)) return set_by_name(text);
    const double beta = parse_non_negative(text.substr(prefix.size()));
    if (beta > Taper::highest_beta)
      fail_expecting(text, "kaiser:BETA with a beta of at most " + rounded(Taper::highest_beta));
    window = Taper(kaiser, beta);
  };
}

}  // namespace phasor::app

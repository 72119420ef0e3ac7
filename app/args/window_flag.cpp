#include "args/window_flag.hpp"

namespace phasor::app {

void add_window_flag(FlagSet& flags, WindowChoice& window, const std::string& by_default) {
  using enum Window;
  flags.choice("--window", "default " + by_default, window,
               Choices<Window>{{"none", none},
                               {"hann", hann},
                               {"hamming", hamming},
                               {"blackman", blackman},
                               {"blackman-harris", blackman_harris},
                               {"flattop", flattop}});
}

}  // namespace phasor::app

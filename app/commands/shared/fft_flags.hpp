#pragma once

#include "args/flags.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::app {

/// The flags that rfft2d and irfft2d must agree on.
struct FftFlags {
  FftNorm norm = FftNorm::backward;
  bool rows_only = false;
  bool double_precision = false;

  void add_to(FlagSet& flags) {
    using enum FftNorm;
    flags.choice("--norm", "as in NumPy", norm,
                 Choices<FftNorm>{{"backward", backward}, {"ortho", ortho}, {"forward", forward}});
    flags.choice("--precision", "", double_precision, Choices<bool>{{"single", false}, {"double", true}});
    flags.toggle("--rows", "transform each row alone", rows_only);
  }
};

}  // namespace phasor::app

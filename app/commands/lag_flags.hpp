#pragma once

#include <optional>

#include "run/job.hpp"

/// What `lag` and `align` share, for signals and for images.
namespace phasor::app {

struct LagFlags {
  std::optional<io::Duration> max_lag;

  void add_to(FlagSet& flags, Settings& settings);
  /// In samples or pixels; infinite if there is none. `rate` is 0 for an image.
  double limit(double rate) const;
};

/// A job's inputs, opened with their channels mixed unless the user chose one. They are both audio, or
/// neither is.
struct LagInputs {
  explicit LagInputs(Job& job);

  io::Input& a;
  /// Null where `a` is stereo or a stack.
  io::Input* b;
};

/// A column of one value, without the digits that would be noise.
io::Column measured(const char* name, double value, double resolution = 1e4);

}  // namespace phasor::app

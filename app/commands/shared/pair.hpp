#pragma once

#include <optional>

#include "run/job.hpp"

/// What the commands share that hold B against A.
namespace phasor::app {

void add_reference_flag(FlagSet& flags, Settings& settings);

/// The flags of `lag` and `align`.
struct LagFlags {
  std::optional<io::Duration> max_lag;
  bool drift = false;
  bool rotation = false;
  std::optional<Rectangle> region;
  /// The one to measure on.
  std::optional<std::size_t> channel;
  bool against_previous = false;

  void add_to(FlagSet& flags, Settings& settings);
  /// In samples or pixels; infinite if there is none. `rate` is 0 for an image.
  double limit(double rate) const;
};

/// --channel picks from whichever signal of a pair has several channels, and leaves a mono one as it is. Call
/// this before they are read. `b` is null if there is no pair.
void spare_mono_signal(Job& job, io::Input& a, io::Input* b);

/// A job's inputs. They are both signals, or neither is.
struct Pair {
  /// A lone input is opened as `of_lone` says.
  Pair(Job& job, DefaultChannels of_a, DefaultChannels of_b, DefaultChannels of_lone);

  io::Input& a;
  /// Null where `a` is stereo or a stack.
  io::Input* b;
};

}  // namespace phasor::app

#pragma once

#include <vector>

#include "backends/opencl/tile_plan.hpp"

namespace phasor::opencl {

/// Transforms of one length along one axis. Lines that fit a tile take one launch, and longer ones take one
/// for each factor that does. If a prime factor fits no tile, Bluestein's algorithm runs in global memory.
template <class Real>
class LinePlan {
 public:
  /// `whole_rows` promises that Lines::inner will be 1.
  LinePlan(Session& session, std::size_t length, bool whole_rows);

  /// The complex values that a line takes in the scratch buffers, at most.
  static std::size_t working_length(const DeviceTraits& traits, std::size_t length, bool whole_rows);

  /// `in` may be `out` if both are complex values. It uses Scratch::ping and Scratch::pong.
  void run(Workspace& workspace, Side in, Side out, const Lines& lines, Direction<Real> direction) const;

 private:
  class Route;

  Session& session_;
  std::size_t length_;
  /// The length at which the tiles run: `length_`, or that of Bluestein's convolution.
  std::size_t padded_;
  std::vector<TilePlan<Real>> tiles_;
  Memory split_roots_;
  Memory chirp_;
  Memory chirp_spectrum_;
};

}  // namespace phasor::opencl

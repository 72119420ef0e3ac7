#pragma once

#include <vector>

#include "backends/opencl/workspace.hpp"

namespace phasor::opencl {

/// How a line of complex values lies in global memory. The kernels' formats.cl has the same list.
enum class Format {
  complex_values,  ///< also real samples of even length, taken in pairs
  real_samples,    ///< of odd length
  half_spectrum,   ///< the bins of real samples of odd length
  split_spectrum,  ///< the bins of real samples that were taken in pairs
};

/// One end of a launch.
struct Side {
  cl_mem memory;
  Format format = Format::complex_values;
};

/// Values as [outer, length, inner], to be transformed along the middle axis.
struct Lines {
  std::size_t outer;
  std::size_t inner;
};

template <class Real>
struct Direction {
  /// -1 conjugates what is read and what is written, which makes the transform an inverse.
  Real sign = 1;
  Real scale = 1;
};

/// The constants and the table of root_of in formats.cl.
template <class Real>
KernelRecipe transform_recipe(std::string name, std::vector<std::string_view> sources, std::size_t lanes);
template <class Real>
Memory root_table(const Session& session, std::size_t n);

/// One launch of transform_tiles, with its tables: transforms of one length, done in local memory.
template <class Real>
class TilePlan {
 public:
  /// The slots that a line takes in a tile: its length, or that of Bluestein's convolution.
  static std::size_t slots_for(std::size_t length);
  /// The most that it may take. A tile of columns needs several lines, to read whole memory transactions.
  static std::size_t slot_limit(const DeviceTraits& traits, bool whole_rows);

  /// It merges transforms of length `span`, which earlier launches have done, into ones `length` times as
  /// long.
  TilePlan(Session& session, std::size_t length, std::size_t span);

  /// `total` is the length of the whole lines.
  void run(Workspace& workspace, Side in, Side out, const Lines& lines, std::size_t total,
           Direction<Real> direction) const;

 private:
  std::size_t packs_for(std::size_t lines, bool whole_rows) const;

  const DeviceTraits& traits_;
  const Kernel& kernel_;
  std::size_t length_;
  std::size_t span_;
  std::size_t slots_;
  std::size_t step_count_ = 0;
  Memory roots_;
  Memory steps_;
  Memory factors_;
  Memory places_;
};

}  // namespace phasor::opencl

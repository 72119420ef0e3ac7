#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/steps.hpp"

namespace phasor::cpu {

/// An axis of a pass's input and output. The strides count floats or doubles.
struct PassAxis {
  std::size_t length;
  std::ptrdiff_t from;
  std::ptrdiff_t to;
};

enum class PassKind { forward, inverse, real_forward, real_inverse };

/// Transforms along one axis of a strided array, at every index of the other axes.
struct PassLayout {
  PassKind kind;
  /// Its length is that of the samples.
  PassAxis along;
  std::vector<PassAxis> others;
  /// From a real part to its imaginary part. It is not 1 where bins are kept in the place of strided samples.
  std::ptrdiff_t from_imaginary = 1;
  std::ptrdiff_t to_imaginary = 1;
  /// For a real inverse whose last bins lie apart from the rest: their stride along each of `others`.
  std::vector<std::ptrdiff_t> last_bin_strides = {};
};

template <class T>
struct PassData {
  const T* from;
  T* to;
  /// It is 1 for a forward transform.
  T scale = 1;
  /// See PassLayout::last_bin_strides.
  const T* last_bins = nullptr;
};

template <class T>
class AxisPass : public Step {
 public:
  /// Each line's output is in the place of its input, or apart from all the input.
  virtual void run(const PassData<T>& data, const Workers<T>& workers) const = 0;
};

template <class T>
std::unique_ptr<const AxisPass<T>> make_axis_pass(StepMaker<T>& steps, PassLayout layout);

}  // namespace phasor::cpu

#pragma once

#include <array>
#include <complex>
#include <memory>

#include "backends/backend.hpp"
#include "backends/cpu/row_vector_passes.hpp"
#include "backends/cpu/workers.hpp"
#include "backends/dimensions.hpp"

/// A CPU back end supplies transforms of rows and of columns, and make_plan composes them.
namespace phasor::cpu {

/// Real or complex values as the floats or doubles that they consist of.
template <class Value>
auto* parts(Value* values) {
  using T = RealOf<std::remove_const_t<Value>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<Value>, const T, T>*>(values);
}

/// A part of a transform. It holds only tables, so plans and threads share it.
class Step {
 public:
  virtual ~Step() = default;
  /// The most threads that one call could use.
  virtual std::size_t tasks() const { return 1; }
  /// The floats or doubles that so many threads need.
  virtual std::size_t scratch_size(std::size_t threads) const = 0;
};

/// Data of this size or more will not stay in the second-level cache.
inline constexpr std::size_t least_uncached_bytes = 1 << 20;

/// Where a thread's next rows will be read and written, and the floats or doubles of their samples. The size
/// is 0 if there are none, or if they are in the cache anyway.
template <class T>
struct NextRows {
  const T* in = nullptr;
  const T* out = nullptr;
  std::size_t size = 0;
};

/// Rows that are transformed together. Each `out` is its `in`, or apart from it.
template <class T>
struct RowGroup {
  /// Two rows for each lane of the widest vector.
  static constexpr std::size_t capacity = 32;

  std::size_t count;
  std::array<const T*, capacity> in;
  std::array<T*, capacity> out;
  NextRows<T> next;
};

/// Where the bins of a real row lie, counted in floats or doubles. Bin 0 is real, and comes first.
struct BinLayout {
  std::size_t bin_one;
  /// For an even width, whose last bin is real too.
  std::size_t nyquist;

  static BinLayout plain(std::size_t width) { return {2, width}; }
  /// Without the imaginary parts that are zero, the bins fit in the place of the samples.
  static BinLayout packed(std::size_t width) { return {2 - width % 2, 1}; }
};

/// Turns the packed bins of a real row of even width into plain ones.
template <class T>
void unpack_row(T* bins, std::size_t width) {
  bins[width] = bins[1];
  bins[width + 1] = 0;
  bins[1] = 0;
}

template <class T>
class RowFft : public Step {
 public:
  /// The rows that one call takes at most.
  virtual std::size_t group_size() const { return 1; }
  /// Whether a full group takes no longer than one row.
  virtual bool works_in_lanes() const { return false; }
  /// A real row comes out packed if its width is even, and otherwise plain.
  virtual void forward(RowGroup<T>& rows, const Workers<T>& workers) const = 0;
  virtual void inverse(RowGroup<T>& rows, BinLayout layout, T scale, const Workers<T>& workers) const = 0;
};

/// Adjacent complex columns. `to` is `from`, or apart from it. Strides count floats or doubles.
template <class T>
struct Columns {
  const T* from;
  std::size_t from_stride;
  T* to;
  std::size_t to_stride;
  std::size_t count;

  Columns part(std::size_t begin, std::size_t end) const {
    return {from + 2 * begin, from_stride, to + 2 * begin, to_stride, end - begin};
  }
};

template <class T>
class ColumnFft : public Step {
 public:
  /// A call should take at least so many columns.
  virtual std::size_t group_size() const = 0;
  virtual void run(const Columns<T>& columns, bool inverse, const Workers<T>& workers) const = 0;
  /// The same arithmetic in another order, or null.
  virtual const RowVectorPasses<T>* row_vector_passes() const { return nullptr; }
};

/// A whole row or plane in one call, with no scratch. `out` is `in`, or apart from it. Real bins are plain,
/// but the inverse of one row reads its last bin at in[nyquist]. A forward transform ignores `scale` and
/// `nyquist`.
template <class T>
struct WholeFft {
  using Kernel = void (*)(const T* in, T* out, T scale, std::size_t nyquist);
  Kernel forward = nullptr;
  Kernel inverse = nullptr;

  explicit operator bool() const { return forward != nullptr; }
};

/// Makes the steps of one back end at one precision. Threads may call it at once.
template <class T>
class StepMaker {
 public:
  virtual ~StepMaker() = default;
  /// Empty unless the shape is small enough for one kernel.
  virtual WholeFft<T> whole(std::size_t /*height*/, std::size_t /*width*/, bool /*real*/) { return {}; }
  /// The choice may depend on the shape but not on the batch, so that a row's bytes do not either.
  virtual std::shared_ptr<const RowFft<T>> rows(std::size_t height, std::size_t width, bool real) = 0;
  virtual std::shared_ptr<const ColumnFft<T>> columns(std::size_t height, std::size_t count) = 0;
};

/// The length of the complex transform behind a row: an even real row is taken as half as many complex
/// values.
constexpr std::size_t line_length(std::size_t width, bool real) {
  return real && width % 2 == 0 ? width / 2 : width;
}

template <class Sample>
std::unique_ptr<FftPlan<Sample>> make_plan(ThreadPool& pool, StepMaker<RealOf<Sample>>& steps,
                                           const Planes& planes);
template <class Sample>
std::unique_ptr<FftPlan<Sample>> make_plan(ThreadPool& pool, StepMaker<RealOf<Sample>>& steps,
                                           const Dimensions& dimensions);

}  // namespace phasor::cpu

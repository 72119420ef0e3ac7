#pragma once

#include "backends/fft_math.hpp"
#include "backends/opencl/session.hpp"

namespace phasor::opencl {

/// Real transforms on the device. Planes that fit its buffers stay there from rows to columns; a larger one
/// goes through in bands of rows, and then in strips of columns.
class DeviceFft {
 public:
  explicit DeviceFft(Session& session) : session_(session) {}

  void forward(const Planes& planes, const RowSource<float>& rows, Complex* bins);
  void inverse(const Planes& planes, Complex* bins, float* out);

 private:
  /// Complex values as [outer, length, inner], to be transformed along the middle axis.
  struct Lines {
    std::size_t outer;
    std::size_t length;
    std::size_t inner;

    std::size_t size() const { return outer * length * inner; }
  };

  struct Plan {
    Memory roots;
    /// For Bluestein's algorithm, which then runs on `roots`.
    Memory chirp;
    Memory chirp_spectrum;
  };

  /// The rows to send at once: whole planes if one fits, which `with_columns` then says.
  struct Bands {
    std::size_t rows;
    bool with_columns;
  };

  Bands bands_for(const Planes& planes) const;
  std::size_t lines_that_fit(std::size_t length) const;
  void columns_in_strips(const Planes& planes, bool inverse, Complex* bins);

  Memory transform(Memory values, const Lines& lines);
  Memory run_passes(Memory values, const Lines& lines, const Memory& roots);
  /// Pads or crops each line to `length`, and multiplies by `factors` if there are any. Conjugates before or
  /// after.
  Memory reshaped(const Memory& values, const Lines& lines, std::size_t length, const Memory& factors,
                  bool before, bool after);
  Memory conjugated(const Memory& values, const Lines& lines);

  Session& session_;
  PlanCache<Plan> plans_;
};

}  // namespace phasor::opencl

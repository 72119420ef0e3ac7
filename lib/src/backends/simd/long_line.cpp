#include "backends/simd/long_line.hpp"

#include <cmath>

#include "backends/fft_math.hpp"

namespace phasor::simd {
namespace {

std::size_t divisor_near_root(std::size_t n) {
  auto divisor = static_cast<std::size_t>(std::sqrt(static_cast<double>(n)));
  while (n % divisor != 0) --divisor;
  return divisor;
}

/// The four-step algorithm: transform the columns, twiddle, transpose, transform the columns again.
class FoldedLine final : public LineFft<float> {
 public:
  FoldedLine(const LaneDriver& driver, std::size_t n)
      : driver_(driver), down_(divisor_near_root(n)), across_(n / down_.length), roots_(n) {}

  void forward(Complex* in, Complex* out) const override {
    const std::size_t height = down_.length;
    const std::size_t width = across_.length;
    driver_.columns(down_, in, width, width, false);
    driver_.pool.for_ranges(height, tile, [&](std::size_t top, std::size_t bottom) {
      twiddle_and_transpose(in, top, bottom - top, out);
    });
    driver_.columns(across_, out, height, height, false);
  }

 private:
  static constexpr std::size_t tile = 32;

  void twiddle_and_transpose(const Complex* in, std::size_t top, std::size_t rows, Complex* out) const {
    const std::size_t height = down_.length;
    const std::size_t width = across_.length;
    // root(y x) = root(y left) root(y (x - left)), which needs only a few roots for each tile.
    Array<Complex> within({tile, tile});
    Array<Complex> block({tile, tile});
    for (std::size_t y = 0; y < rows; ++y) {
      for (std::size_t x = 0; x < std::min(tile, width); ++x)
        within.row(y)[x] = Complex(roots_[(top + y) * x]);
    }
    for (std::size_t left = 0; left < width; left += tile) {
      const std::size_t count = std::min(tile, width - left);
      for (std::size_t y = 0; y < rows; ++y) {
        const Complex corner(roots_[(top + y) * left]);
        const Complex* from = in + (top + y) * width + left;
        const Complex* factors = within.row(y);
        Complex* to = block.row(y);
        for (std::size_t x = 0; x < count; ++x) to[x] = times(times(from[x], corner), factors[x]);
      }
      for (std::size_t x = 0; x < count; ++x) {
        Complex* to = out + (left + x) * height + top;
        for (std::size_t y = 0; y < rows; ++y) to[y] = block[y * tile + x];
      }
    }
  }

  LaneDriver driver_;
  Plan down_;
  Plan across_;
  Roots roots_;
};

}  // namespace

SharedLine<float> make_long_line(const LaneDriver& driver, std::size_t n) {
  if (is_smooth(n, 7)) return std::make_shared<FoldedLine>(driver, n);
  return make_bluestein_line<float>(n, make_long_line(driver, bluestein_length(n)));
}

}  // namespace phasor::simd

// Plans for a back end that has only whole real transforms.
#include "backends/backend.hpp"

namespace phasor {
namespace {

template <class T>
class AdaptedRealPlan final : public FftPlan<T> {
  using Bin = std::complex<T>;

 public:
  AdaptedRealPlan(Backend& backend, const Planes& planes) : backend_(backend), planes_(planes) {}

  void forward(std::size_t count, const RowSource<T>& rows, Bin* bins) override {
    planes_.count = count;
    if constexpr (std::is_same_v<T, float>)
      backend_.forward(planes_, rows, bins);
    else
      backend_.forward_double(planes_, rows, bins);
  }
  void inverse(std::size_t count, const Bin* bins, T scale, T* samples) override {
    planes_.count = count;
    Array<Bin> scaled({planes_.rows(), planes_.bins()});
    for (std::size_t i = 0; i < scaled.size(); ++i) scaled[i] = bins[i] * scale;
    if constexpr (std::is_same_v<T, float>)
      backend_.inverse(planes_, scaled.data(), samples);
    else
      backend_.inverse_double(planes_, scaled.data(), samples);
  }

 private:
  Backend& backend_;
  Planes planes_;
};

/// Transforms the real and the imaginary parts apart.
template <class T>
class AdaptedComplexPlan final : public FftPlan<std::complex<T>> {
  using Bin = std::complex<T>;

 public:
  AdaptedComplexPlan(Backend& backend, const Planes& planes) : real_(backend, planes), planes_(planes) {}

  void forward(std::size_t count, const RowSource<Bin>& rows, Bin* bins) override {
    const auto [batch, height, width] = planes_;
    const std::size_t total = count * height;
    Array<T> parts({2 * total, width});
    Array<Bin> halves({2 * total, planes_.bins()});
    for (std::size_t row = 0; row < total; ++row) {
      const Bin* values = rows.get(row, bins + row * width);
      for (std::size_t x = 0; x < width; ++x) {
        parts.row(row)[x] = values[x].real();
        parts.row(total + row)[x] = values[x].imag();
      }
    }
    real_.forward(2 * count, {parts.data(), width}, halves.data());
    const auto at = [&, height = height, width = width](std::size_t row, std::size_t x) {
      const std::size_t y = row % height;
      return 2 * x <= width ? halves.row(row)[x]
                            : std::conj(halves.row(row - y + (height - y) % height)[width - x]);
    };
    for (std::size_t row = 0; row < total; ++row) {
      for (std::size_t x = 0; x < width; ++x)
        bins[row * width + x] = at(row, x) + Bin(0, 1) * at(total + row, x);
    }
  }
  void inverse(std::size_t count, const Bin* bins, T scale, Bin* samples) override {
    const std::size_t size = count * planes_.height * planes_.width;
    for (std::size_t i = 0; i < size; ++i) samples[i] = std::conj(bins[i]) * scale;
    forward(count, {samples, planes_.width}, samples);
    for (std::size_t i = 0; i < size; ++i) samples[i] = std::conj(samples[i]);
  }

 private:
  AdaptedRealPlan<T> real_;
  Planes planes_;
};

}  // namespace

std::unique_ptr<FftPlan<float>> Backend::plan_real(const Planes& planes) {
  return std::make_unique<AdaptedRealPlan<float>>(*this, planes);
}
std::unique_ptr<FftPlan<double>> Backend::plan_real_double(const Planes& planes) {
  return std::make_unique<AdaptedRealPlan<double>>(*this, planes);
}
std::unique_ptr<FftPlan<Complex>> Backend::plan_complex(const Planes& planes) {
  return std::make_unique<AdaptedComplexPlan<float>>(*this, planes);
}
std::unique_ptr<FftPlan<std::complex<double>>> Backend::plan_complex_double(const Planes& planes) {
  return std::make_unique<AdaptedComplexPlan<double>>(*this, planes);
}

}  // namespace phasor

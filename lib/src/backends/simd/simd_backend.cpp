#include "backends/fft_math.hpp"
#include "backends/simd/long_line.hpp"

namespace phasor::simd {
namespace {

/// Beyond this length, a transform in every lane no longer fits the cache.
constexpr std::size_t longest_in_lanes = 16384;

/// Even rows leave their two real bins packed in column 0, which saves a strip of columns. By symmetry, the
/// transform of that column separates into those of the first column and the last.
void unpack_edge_columns(Complex* plane, std::size_t height, std::size_t stride) {
  for (std::size_t y = 0; 2 * y <= height; ++y) {
    Complex* row = plane + y * stride;
    Complex* mirror = plane + (y == 0 ? 0 : height - y) * stride;
    const Complex a = row[0] * 0.5F;
    const Complex b = mirror[0] * 0.5F;
    mirror[0] = {a.real() + b.real(), b.imag() - a.imag()};
    mirror[stride - 1] = {a.imag() + b.imag(), a.real() - b.real()};
    row[0] = {a.real() + b.real(), a.imag() - b.imag()};
    row[stride - 1] = {a.imag() + b.imag(), b.real() - a.real()};
  }
}

class SimdBackend final : public CpuBackend {
 public:
  SimdBackend(ThreadPool& pool, const Kernels& kernels)
      : CpuBackend(pool, kernels.polar, kernels.gradient_row), driver_{kernels, pool} {}

  void forward(const Planes& planes, const RowSource<float>& rows, Complex* bins) override {
    const std::size_t length = row_transform_length(planes.width);
    const bool packed = planes.width % 2 == 0;
    const std::size_t stride = planes.bins();
    if (length > longest_in_lanes) {
      ByLines<float>::forward_rows(pool(), *long_line(length), planes, rows, bins);
      return columns(planes, false, bins);
    }
    const auto across = plan(length);
    if (planes.height == 1 || planes.height > longest_in_lanes) {
      driver_.forward_rows(*across, {planes.rows(), 1, planes.width}, rows, 0, planes.rows(), bins);
      for (std::size_t row = 0; packed && row < planes.rows(); ++row)
        unpack_edge_columns(bins + row * stride, 1, stride);
      return columns(planes, false, bins);
    }
    const auto down = plan(planes.height);
    for_each_plane(planes, [&](std::size_t index) {
      Complex* plane = bins + index * planes.height * stride;
      driver_.forward_rows(*across, planes, rows, index * planes.height, planes.height, bins);
      driver_.columns(*down, plane, stride, packed ? stride - 1 : stride, false);
      if (packed) unpack_edge_columns(plane, planes.height, stride);
    });
  }

  void inverse(const Planes& planes, Complex* bins, float* out) override {
    columns(planes, true, bins);
    const std::size_t length = row_transform_length(planes.width);
    if (length > longest_in_lanes)
      return ByLines<float>::inverse_rows(pool(), *long_line(length), planes, bins, out);
    driver_.inverse_rows(*plan(length), planes, bins, out);
  }

  void forward_double(const Planes& planes, const RowSource<double>& rows,
                      std::complex<double>* bins) override {
    portable_->forward_double(planes, rows, bins);
  }
  void inverse_double(const Planes& planes, std::complex<double>* bins, double* out) override {
    portable_->inverse_double(planes, bins, out);
  }

 private:
  /// Threads share out the planes when there are enough, and otherwise the work within each.
  template <class Work>
  void for_each_plane(const Planes& planes, const Work& work) {
    const bool many = planes.count > 1 && planes.count >= std::size_t{4} * pool().size();
    const std::size_t grain = many ? ThreadPool::grain_for(planes.height * planes.width) : planes.count;
    pool().for_ranges(planes.count, grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) work(index);
    });
  }

  void columns(const Planes& planes, bool inverse, Complex* bins) {
    if (planes.height == 1) return;
    if (planes.height > longest_in_lanes) {
      return ByLines<float>::columns(pool(), *long_line(planes.height), planes, inverse, bins);
    }
    const auto down = plan(planes.height);
    for_each_plane(planes, [&](std::size_t index) {
      driver_.columns(*down, bins + index * planes.height * planes.bins(), planes.bins(), planes.bins(),
                      inverse);
    });
  }

  std::shared_ptr<const Plan> plan(std::size_t n) {
    return plans_.get(n, [n] { return std::make_shared<Plan>(n); });
  }
  SharedLine<float> long_line(std::size_t n) {
    return long_lines_.get(n, [&] { return make_long_line(driver_, n); });
  }

  LaneDriver driver_;
  std::unique_ptr<Backend> portable_ = kissfft_backend.create(pool(), 0);
  PlanCache<Plan> plans_;
  PlanCache<LineFft<float>> long_lines_;
};

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Kernels* kernels : supported_kernels()) names.emplace_back(kernels->name);
  return names;
}

std::unique_ptr<Backend> create(ThreadPool& pool, std::size_t target) {
  return std::make_unique<SimdBackend>(pool, *supported_kernels().at(target));
}

}  // namespace
}  // namespace phasor::simd

const phasor::BackendEntry phasor::simd_backend{"simd", simd::target_names, simd::create,
                                                "this processor has neither SSSE3 nor NEON"};

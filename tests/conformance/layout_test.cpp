#include <numeric>
#include <thread>

#include "conformance/oracle.hpp"
#include "phasor/fft.hpp"
#include "support/allocations.hpp"

namespace phasor::testing {
namespace {

using Axes = std::vector<std::size_t>;

/// The definition along each of `axes` in turn. The last of them keeps only `kept` bins.
Array<Wide> naive_dft_along(const ArrayView& samples, const Axes& axes, std::size_t kept) {
  Array<Wide> values(samples);
  for (const std::size_t axis : axes) {
    const std::size_t length = values.shape()[axis];
    const auto stride = static_cast<std::size_t>(row_major_strides(values.shape())[axis]);
    const std::vector<Wide> roots = roots_of_unity(length);
    Array<Wide> sums(values.shape(), 0);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::size_t k = i / stride % length;
      for (std::size_t n = 0; n < length; ++n)
        sums[i] += values[i - k * stride + n * stride] * roots[k * n % length];
    }
    values = std::move(sums);
  }
  return Array<Wide>(slice_of(values, axes.back(), 0, kept));
}

/// A strided array, whose gaps and ends hold a value that must not change.
template <class T>
class Scattered {
 public:
  Scattered(const Shape& shape, const Strides& strides)
      : shape_(shape), strides_(strides), storage_({extent_of(shape, strides).size + 2}, unused) {}

  std::span<T> span() { return {storage_.data() + 1, storage_.size() - 2}; }
  void assign(const ArrayView& values) {
    const Array<T> flat(values);
    for (std::size_t i = 0; i < flat.size(); ++i) at(i) = flat[i];
  }
  Array<T> values() {
    Array<T> flat(shape_);
    for (std::size_t i = 0; i < flat.size(); ++i) flat[i] = at(i);
    REQUIRE(std::cmp_equal(std::ranges::count(storage_, unused), storage_.size() - flat.size()));
    return flat;
  }

 private:
  T& at(std::size_t offset) {
    T* value = span().data() + extent_of(shape_, strides_).origin;
    for (std::size_t axis = shape_.size(); axis-- > 0; offset /= shape_[axis])
      value += static_cast<std::ptrdiff_t>(offset % shape_[axis]) * strides_[axis];
    return *value;
  }

  static constexpr T unused = 12345;
  Shape shape_;
  Strides strides_;
  Array<T> storage_;
};

/// Row-major, padded, or with the axes in any order, stepped and reversed.
Strides random_strides(const Shape& shape, std::mt19937& random) {
  const std::size_t wildness = random() % 3;
  Axes order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (wildness == 2) std::ranges::shuffle(order, random);
  Strides strides(shape.size());
  std::size_t step = wildness == 2 ? 1 + random() % 2 : 1;
  for (const std::size_t axis : order) {
    strides[axis] = static_cast<std::ptrdiff_t>(step) * (wildness == 2 && random() % 3 == 0 ? -1 : 1);
    step = step * shape[axis] + (wildness > 0 ? random() % 4 : 0);
  }
  return strides;
}

template <class Sample>
void check_layout(Engine& engine, const Shape& shape, const Axes& axes, std::mt19937& random) {
  using Bin = typename Fft<Sample>::Bin;
  Shape bin_shape = shape;
  if (std::is_floating_point_v<Sample>) bin_shape[axes.back()] = shape[axes.back()] / 2 + 1;
  const FftLayout layout{axes, random_strides(shape, random), random_strides(bin_shape, random)};
  CAPTURE(shape, axes, layout.sample_strides, layout.bin_strides, name_of(element_type_of<Sample>()));
  const Fft<Sample> fft(engine, shape, layout);
  REQUIRE(fft.bin_shape() == bin_shape);

  const Array<Sample> given = noise_of<Sample>(shape);
  Array<Wide> want = naive_dft_along(given, axes, bin_shape[axes.back()]);
  for (Wide& bin : want) bin *= 2;
  Scattered<Sample> samples(shape, layout.sample_strides);
  Scattered<Bin> bins(bin_shape, layout.bin_strides);
  samples.assign(given);
  REQUIRE(allocations_in([&] { fft.forward(samples.span(), bins.span(), 2); }) == 0);
  const Array<Bin> got = bins.values();
  REQUIRE(relative_error(got, want) < plan_tolerance<Sample>);
  REQUIRE(relative_error(samples.values(), given) == 0);

  Scattered<Sample> back(shape, layout.sample_strides);
  const auto scale = static_cast<RealOf<Sample>>(0.5 / static_cast<double>(fft.size()));
  REQUIRE(allocations_in([&] { fft.inverse(bins.span(), back.span(), scale); }) == 0);
  REQUIRE(relative_error(back.values(), given) < 2 * plan_tolerance<Sample>);
  REQUIRE(relative_error(bins.values(), got) == 0);
}

void layouts_match_the_definition(Engine& engine) {
  constexpr std::size_t most_samples = 2500;
  const Shape lengths{1, 2, 3, 4, 5, 6, 8, 9, 11, 16, 17, 19, 32, 35, 64, 67, 128};
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    for_each_sample_type([&]<class Sample>(Sample) {
      Shape shape(1 + random() % 4);
      do {
        for (std::size_t& length : shape) length = lengths[random() % lengths.size()];
      } while (checked_size(shape) > most_samples);
      Axes axes(shape.size());
      std::iota(axes.begin(), axes.end(), 0);
      if (random() % 3 > 0) std::ranges::shuffle(axes, random);
      axes.erase(axes.begin(), axes.begin() + static_cast<std::ptrdiff_t>(random() % axes.size()));
      check_layout<Sample>(engine, shape, axes, random);
    });
  }
}

void batches_of_volumes_match_the_definition(Engine& engine) {
  for_each_sample_type([&]<class Sample>(Sample) {
    for (const Shape& shape :
         std::vector<Shape>{{5, 6, 7}, {16, 16, 16}, {3, 1, 4, 10}, {2, 3, 4, 5, 2}, {9, 20, 1}}) {
      CAPTURE(shape);
      const Fft<Sample> fft(engine, shape, 3);
      Shape batch = shape;
      batch.insert(batch.begin(), 2);
      Axes axes(shape.size());
      std::iota(axes.begin(), axes.end(), 1);
      const Array<Sample> samples = noise_of<Sample>(batch);
      Array<typename Fft<Sample>::Bin> bins({2, fft.bin_count()});
      fft.forward(samples, bins);
      REQUIRE(relative_error(bins, naive_dft_along(samples, axes, fft.bin_shape().back())) <
              plan_tolerance<Sample>);

      decltype(bins) filled(bins.shape());
      fft.forward([&](std::size_t row, Sample* out) { std::copy_n(samples.row(row), shape.back(), out); },
                  filled);
      REQUIRE(relative_error(filled, bins) == 0);
      Array<Sample> back(batch);
      fft.inverse(bins, back);
      REQUIRE(relative_error(back, samples) < 2 * plan_tolerance<Sample>);
    }
  });
}

template <class Sample>
void check_in_place(Engine& engine, const Shape& shape, const Axes& axes) {
  using Bin = typename Fft<Sample>::Bin;
  CAPTURE(shape, axes, name_of(element_type_of<Sample>()));
  const Strides strides = std::is_same_v<Sample, Bin> ? row_major_strides(shape) : in_place_strides(shape);
  const Fft<Sample> fft(engine, shape, {axes, strides});
  Array<Bin> bins(fft.bin_shape());
  const std::span samples(reinterpret_cast<Sample*>(bins.data()), bins.size() * sizeof(Bin) / sizeof(Sample));
  const Array<Sample> given = noise_of<Sample>(shape);
  const std::size_t rows = given.size() / shape.back();
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(given.row(row), shape.back(), &samples[row * (samples.size() / rows)]);

  fft.forward(samples, bins);
  REQUIRE(relative_error(bins, naive_dft_along(given, axes, fft.bin_shape()[axes.back()])) <
          plan_tolerance<Sample>);
  fft.inverse(bins, samples);
  REQUIRE(relative_error(ArrayView::of(samples, shape, strides), given) < 2 * plan_tolerance<Sample>);
}

void transforms_work_in_place(Engine& engine) {
  for_each_sample_type([&]<class Sample>(Sample) {
    for (const std::size_t width : {1, 2, 9, 16, 38, 64, 135, 256}) {
      check_in_place<Sample>(engine, {width}, {0});
      check_in_place<Sample>(engine, {19, width}, {1});
      check_in_place<Sample>(engine, {8, width}, {0, 1});
      check_in_place<Sample>(engine, {3, 2, width}, {0, 2});
      check_in_place<Sample>(engine, {3, 4, width}, {0, 1, 2});
    }
  });
  check_in_place<Complex>(engine, {20, 35}, {0});
}

}  // namespace

TEST_CASE("Any axes and strides match the definition") {
  on_every_device(false, layouts_match_the_definition);
}
TEST_CASE("Batches of volumes match the definition") {
  on_every_device(false, batches_of_volumes_match_the_definition);
}
TEST_CASE("Real and complex transforms work in place") { on_every_device(false, transforms_work_in_place); }

TEST_CASE("The number of threads changes no bit of a volume or of a strided transform") {
  const Shape shape{24, 45, 50};
  const Array<float> samples = noise(shape, 1);
  for (const Axes& axes : std::vector<Axes>{{0, 1, 2}, {0}, {2, 1}, {0, 2}}) {
    const auto both_ways = [&](unsigned threads) {
      Engine engine({.threads = threads});
      const RealFft<float> fft(engine, shape, {.axes = axes});
      std::pair results{Array<Complex>(fft.bin_shape()), Array<float>(shape)};
      fft.forward(samples, results.first);
      fft.inverse(results.first, results.second);
      return results;
    };
    const auto one = both_ways(1);
    const auto five = both_ways(5);
    REQUIRE(relative_error(one.second, samples) < 2 * plan_tolerance<float>);
    REQUIRE(relative_error(five.first, one.first) == 0);
    REQUIRE(relative_error(five.second, one.second) == 0);
  }
}

TEST_CASE("Threads may share one plan") {
  for (const char* backend : {"simd", "kissfft"}) {
    for (const Shape& shape : std::vector<Shape>{{64}, {4099}, {150, 128}, {20, 30, 40}}) {
      CAPTURE(backend, shape);
      Engine engine({.backend = backend, .threads = 2});
      const RealFft<float> fft(engine, shape);
      const auto round_trip = [&](const Array<float>& samples) {
        Array<Complex> bins(fft.bin_shape());
        Array<float> back(shape);
        fft.forward(samples, bins);
        fft.inverse(bins, back);
        return back;
      };
      std::atomic<int> wrong = 0;
      std::vector<std::thread> threads;
      for (unsigned seed = 0; seed < 4; ++seed) {
        Array<float> samples = noise(shape, seed);
        auto want = round_trip(samples);
        threads.emplace_back([&, want = std::move(want), samples = std::move(samples)] {
          for (int round = 0; round < 20; ++round)
            wrong += std::ranges::equal(round_trip(samples), want) ? 0 : 1;
        });
      }
      for (std::thread& thread : threads) thread.join();
      REQUIRE(wrong == 0);
    }
  }
}

TEST_CASE("A call made while a plan is running gets scratch memory of its own") {
  Engine engine({.threads = 1});
  const Array<float> samples = noise({40, 3001}, 1);
  const RealFft<float> fft(engine, {3001}, 40);
  Array<Complex> want({40, fft.bin_count()});
  fft.forward(samples, want);
  Array<Complex> outer(want.shape());
  Array<Complex> inner(want.shape());
  fft.forward(
      [&](std::size_t row, float* out) {
        fft.forward({samples.row(row), fft.size()}, {inner.row(row), fft.bin_count()});
        std::copy_n(samples.row(row), fft.size(), out);
      },
      outer);
  REQUIRE(relative_error(outer, want) == 0);
  REQUIRE(relative_error(inner, want) == 0);
}

TEST_CASE("Mirrored bins are the whole spectrum, along any axes") {
  Engine engine;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Shape shape(1 + random() % 4);
    for (std::size_t& length : shape) length = 1 + random() % 7;
    Axes axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random);
    axes.resize(1 + random() % axes.size());
    CAPTURE(shape, axes);
    const Array<float> samples = noise_of<float>(shape);
    Array<Complex> bins(shape);
    RealFft<float>(engine, shape, {.axes = axes}).forward(samples, bins);
    mirror_bins(bins, shape, axes);
    REQUIRE(relative_error(bins, naive_dft_along(samples, axes, shape[axes.back()])) < plan_tolerance<float>);
  }
  Array<Wide> bins({3, 4}, 0);
  REQUIRE(failure_of([&] { mirror_bins(bins, {3, 6}); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { mirror_bins(bins, {3, 4}, {2}); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { mirror_bins(std::span(bins.data(), 1), {}); }) == ErrorKind::usage);
}

TEST_CASE("A careless layout is refused") {
  Engine engine;
  const auto planning = [&](const Shape& shape, const FftLayout& layout) {
    return failure_of([&] { RealFft<float>(engine, shape, layout); });
  };
  REQUIRE(planning({}, {}) == ErrorKind::usage);
  REQUIRE(planning({0, 4}, {.axes = {1}}) == ErrorKind::usage);
  REQUIRE(planning({4, 4}, {.axes = {2}}) == ErrorKind::usage);
  REQUIRE(planning({4, 4}, {.axes = {1, 1}}) == ErrorKind::usage);
  REQUIRE(planning({4, 4}, {.sample_strides = {4}}) == ErrorKind::usage);
  REQUIRE(planning({4, 4}, {.sample_strides = {PTRDIFF_MIN, 1}}) == ErrorKind::too_large);

  std::vector<Complex> bins(12);
  std::vector<float> samples(16, 1);
  const RealFft<float> padded(engine, {4, 4}, {.sample_strides = {5, 1}});
  REQUIRE(failure_of([&] { padded.forward(samples, bins); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] {
            padded.forward({reinterpret_cast<float*>(bins.data()), 24}, bins);
          }) == ErrorKind::usage);

  // One row may be read four times, but not written four times.
  const RealFft<float> repeated(engine, {4, 4}, {.sample_strides = {0, 1}});
  repeated.forward(samples, bins);
  REQUIRE(bins[0] == Complex(16));
  REQUIRE(failure_of([&] { repeated.inverse(bins, samples); }) == ErrorKind::usage);
}

TEST_CASE("OpenCL takes the last axes of row-major arrays, and refuses other layouts", "[opencl]") {
  on_every_device(true, [](Engine& engine) {
    const Array<float> samples = noise({3, 4, 6}, 1);
    Array<Complex> bins({3, 4, 4});
    RealFft<float>(engine, samples.shape(), {.axes = {1, 2}}).forward(samples, bins);
    REQUIRE(relative_error(bins, naive_dft(samples, 4)) < plan_tolerance<float>);
    REQUIRE(failure_of([&] { RealFft<float>(engine, {3, 4, 6}); }) == ErrorKind::backend);
    REQUIRE(failure_of([&] { RealFft<float>(engine, {3, 4}, {.axes = {0}}); }) == ErrorKind::backend);
  });
}

}  // namespace phasor::testing

#include <bit>
#include <thread>

#include "conformance/oracle.hpp"
#include "phasor/fft.hpp"
#include "phasor/rfft2d.hpp"
#include "support/allocations.hpp"

namespace phasor::testing {
namespace {

/// Values that start one element past an aligned address, between two that must not change.
template <class T>
class Fenced {
 public:
  explicit Fenced(std::size_t size) : storage_({size + 2}, fence) {}
  explicit Fenced(const ArrayView& values) : Fenced(values.size()) {
    values.read(0, values.size(), span().data());
  }

  std::span<T> span() { return {storage_.data() + 1, storage_.size() - 2}; }
  ArrayView view() const {
    REQUIRE((storage_[0] == fence && storage_[storage_.size() - 1] == fence));
    return {storage_.data() + 1, element_type_of<T>(), {storage_.size() - 2}};
  }

 private:
  static constexpr T fence = 12345;
  Array<T> storage_;
};

/// [batch, height, width] samples and their bins.
struct KnownTransform {
  AnyArray samples;
  Array<Wide> bins;
};

template <class Sample>
void check_both_ways(Engine& engine, const KnownTransform& known) {
  using Bin = typename Fft<Sample>::Bin;
  const Shape& shape = known.samples.shape();
  INFO(format_shape(shape) << " " << name_of(element_type_of<Sample>()));
  Fft<Sample> fft(engine, {shape[1], shape[2]}, shape[0]);
  Fenced<Bin> bins(known.bins.size());
  fft.forward(Fenced<Sample>(known.samples).span(), bins.span());
  REQUIRE(relative_error(bins.view(), known.bins) < plan_tolerance<Sample>);

  Fenced<Bin> exact(known.bins);
  Fenced<Sample> samples(known.samples.size());
  fft.inverse(exact.span(), samples.span());
  REQUIRE(relative_error(samples.view(), known.samples) < plan_tolerance<Sample>);
  REQUIRE(relative_error(exact.view(), Array<Bin>(ArrayView(known.bins))) == 0);
}

void check_known(Engine& engine, const std::vector<KnownTransform>& cases) {
  for (const KnownTransform& known : cases) {
    const bool real = known.samples.type() == ElementType::float64;
    (real ? check_both_ways<float> : check_both_ways<Complex>)(engine, known);
    (real ? check_both_ways<double> : check_both_ways<Wide>)(engine, known);
  }
}

/// Every radix in every place, lengths on both sides of each choice of method, and ragged vectors.
void plans_match_the_definition(Engine& engine) {
  static const std::vector<KnownTransform> cases = [] {
    std::vector<Shape> shapes{{1, 64, 64},  {1, 128, 32}, {1, 105, 77}, {1, 37, 127}, {1, 2, 256},
                              {1, 600, 6},  {1, 343, 10}, {70, 8, 8},   {3, 17, 30},  {5, 33, 35},
                              {1, 18, 280}, {37, 1, 24},  {1, 60, 100}, {1, 17, 512}, {1, 143, 34},
                              {1, 134, 17}, {2, 4, 4},    {1, 8, 4},    {1, 4, 8},    {1, 16, 8},
                              {1, 8, 16},   {3, 16, 16},  {1, 32, 8}};
    for (std::size_t n = 1; n <= 70; ++n) shapes.insert(shapes.end(), {{1, n, 1}, {1, n, 71 - n}});
    for (std::size_t n = 1; n <= 200; ++n) shapes.push_back({2, 1, n});
    for (const std::size_t n :
         {243, 256, 343, 400, 480, 490, 512, 576, 625, 686, 976, 1000, 1001, 1009, 1024, 1292})
      shapes.push_back({1, 1, n});
    std::vector<KnownTransform> made;
    for (const Shape& shape : shapes) {
      made.push_back({noise_of<double>(shape), naive_dft(noise_of<double>(shape), shape[2] / 2 + 1)});
      made.push_back({noise_of<Wide>(shape), naive_dft(noise_of<Wide>(shape), shape[2])});
    }
    return made;
  }();
  check_known(engine, cases);
}

/// A few impulses have a spectrum in closed form, at any length.
template <class Sample>
KnownTransform impulses(std::size_t height, std::size_t width) {
  const std::size_t columns = std::is_same_v<Sample, double> ? width / 2 + 1 : width;
  const std::vector<Wide> down = roots_of_unity(height);
  const std::vector<Wide> across = roots_of_unity(width);
  Array<Sample> samples({1, height, width}, 0);
  Array<Wide> bins({height, columns}, 0);
  std::mt19937 random(1);
  for (const Sample value : noise_of<Sample>({5})) {
    const std::size_t at = random() % samples.size();
    samples[at] += value;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      bins[i] +=
          value * down[i / columns * (at / width) % height] * across[i % columns * (at % width) % width];
    }
  }
  return {std::move(samples), std::move(bins)};
}

void plans_transform_long_axes(Engine& engine) {
  static const std::vector<KnownTransform> cases = [] {
    std::vector<KnownTransform> made;
    for (const Shape& shape : std::vector<Shape>{{1, 4096},
                                                 {1, 32768},
                                                 {1, 65536},
                                                 {1, 131072},
                                                 {130, 1920},
                                                 {1, 48000},
                                                 {1, 50625},
                                                 {1, 20011},
                                                 {2, 16418},
                                                 {16800, 3},
                                                 {16411, 2},
                                                 {1024, 70},
                                                 {521, 66},
                                                 {1, 7429},
                                                 {256, 256},
                                                 {440, 128},
                                                 {273, 400},
                                                 {42, 1000}}) {
      made.push_back(impulses<double>(shape[0], shape[1]));
      made.push_back(impulses<Wide>(shape[0], shape[1]));
    }
    return made;
  }();
  check_known(engine, cases);
}

/// The widths that the SIMD back end folds are among these.
void plans_transform_rows_of_small_factors(Engine& engine) {
  static const std::vector<KnownTransform> cases = [] {
    std::vector<KnownTransform> made;
    for (std::size_t width = 48; width <= 16384; width += 4) {
      if (fast_length(width) == width) made.push_back(impulses<double>(1, width));
    }
    return made;
  }();
  check_known(engine, cases);
}

void every_way_of_calling_agrees(Engine& engine) {
  for_each_sample_type([&]<class Sample>(Sample) {
    using Bin = typename Fft<Sample>::Bin;
    for (const Shape& shape :
         std::vector<Shape>{{15}, {32}, {256}, {400}, {131}, {12, 20}, {35, 9}, {8, 8}, {40, 256}}) {
      INFO(format_shape(shape));
      Fft<Sample> fft(engine, shape, 19);
      const Array<Sample> samples = noise_of<Sample>({19 * fft.size() / shape.back(), shape.back()});
      Array<Bin> want({19, fft.bin_count()});
      fft.forward(samples, want);

      Array<Bin> got(want.shape());
      fft.forward([&](std::size_t row, Sample* out) { std::copy_n(samples.row(row), shape.back(), out); },
                  got);
      REQUIRE(relative_error(got, want) == 0);

      Fenced<Bin> last(fft.bin_count());
      fft.forward({samples.end() - fft.size(), fft.size()}, last.span());
      REQUIRE(relative_error(last.view(), entry_of(want, 18)) == 0);

      if constexpr (std::is_same_v<Sample, Bin>) {
        Array<Bin> values{ArrayView(samples)};
        fft.forward(values, values);
        REQUIRE(relative_error(values, want) == 0);
        fft.inverse(values, values);
        REQUIRE(relative_error(values, samples) < 2 * plan_tolerance<Sample>);
      }
    }
  });
}

/// The result is the real part of the inverse of the bins with their mirror images.
void an_inverse_ignores_broken_symmetry(Engine& engine) {
  for (const Shape& shape : std::vector<Shape>{
           {1, 1, 8}, {1, 1, 9}, {1, 1, 256}, {1, 1, 135}, {1, 6, 40}, {1, 5, 41}, {1, 8, 8}, {1, 1, 64}}) {
    INFO(format_shape(shape));
    const Array<Wide> bins = noise_of<Wide>({shape[1], shape[2] / 2 + 1});
    Array<Wide> conjugates(shape, 0);
    for (std::size_t y = 0; y < shape[1]; ++y) {
      for (std::size_t x = 0; 2 * x <= shape[2]; ++x) {
        conjugates.row(y)[x] = std::conj(bins.row(y)[x]) * (x == 0 || 2 * x == shape[2] ? 3.0 : 6.0);
      }
    }
    Array<Wide> want = naive_dft(conjugates, shape[2]);
    for (Wide& value : want) value.imag(0);
    Array<double> samples(shape);
    RealFft<double>(engine, {shape[1], shape[2]}).inverse(bins, samples, 3);
    REQUIRE(relative_error(samples, want) < plan_tolerance<double>);
  }
}

/// The bytes of a forward and an inverse transform, which allocate nothing even the first time.
template <class Sample>
std::string bytes_both_ways(Engine& engine, const Array<Sample>& samples) {
  const Shape& shape = samples.shape();
  Fft<Sample> fft(engine, {shape[1], shape[2]}, shape[0]);
  Array<typename Fft<Sample>::Bin> bins({shape[0], fft.bin_count()});
  Array<Sample> back(shape);
  REQUIRE(allocations_in([&] {
            fft.forward([&](std::size_t row, Sample* out) { std::copy_n(samples.row(row), shape[2], out); },
                        bins);
            fft.inverse(bins, back);
          }) == 0);
  const auto bytes = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.begin()),
                       reinterpret_cast<const char*>(values.end()));
  };
  return bytes(bins) + bytes(back);
}

}  // namespace

CONFORMANCE_TEST("Plans match the definition at hundreds of sizes", plans_match_the_definition)
CONFORMANCE_TEST("Plans transform long axes", plans_transform_long_axes)
CONFORMANCE_TEST("Filled rows, part of a batch and a transform in place agree", every_way_of_calling_agrees)
CONFORMANCE_TEST("A real inverse ignores broken symmetry", an_inverse_ignores_broken_symmetry)

TEST_CASE("Real rows of every length with small factors match the closed form") {
  on_every_device(false, plans_transform_rows_of_small_factors);
}

TEST_CASE("The inverse of a row takes bins near the largest float") {
  on_every_device(false, [](Engine& engine) {
    for (const std::size_t width : {16, 100, 1024, 40000}) {
      CAPTURE(width);
      Array<float> impulse({width}, 0);
      impulse[0] = 1e38F;
      Array<float> samples({width});
      RealFft<float>(engine, {width}).inverse(Array<Complex>({width / 2 + 1}, impulse[0]), samples);
      REQUIRE(relative_error(samples, impulse) < plan_tolerance<float>);
    }
  });
}

TEST_CASE("Zeros between the samples of a row of doubles come back as exact zeros") {
  for (const Device& device : list_devices({"simd"})) {
    Engine engine({device.backend, device.name});
    for (const std::size_t width : {256, 400, 512, 960, 8192}) {
      for (const std::size_t first_zero : {0, 1}) {
        CAPTURE(device.name, width, first_zero);
        Array<double> samples = noise_of<double>({width});
        for (std::size_t i = first_zero; i < width; i += 2) samples[i] = 0;
        const RealFft<double> fft(engine, {width});
        Array<Wide> bins({width});
        const std::span half(bins.data(), fft.bin_count());
        fft.forward(samples, half);
        fft.inverse(half, samples);
        for (std::size_t i = first_zero; i < width; i += 2) REQUIRE(samples[i] == 0);
        if (!std::has_single_bit(width)) continue;
        mirror_bins(bins, {width});
        ComplexFft<double>(engine, {width}).inverse(bins, bins);
        for (std::size_t i = first_zero; i < width; i += 2) REQUIRE(bins[i] == 0.0);
      }
    }
  }
}

TEST_CASE("Plans allocate nothing, and the number of threads changes no bit") {
  for_each_sample_type([]<class Sample>(Sample) {
    for (const Shape& shape : std::vector<Shape>{{1, 150, 243},
                                                 {21, 36, 50},
                                                 {2, 130, 280},
                                                 {1, 1, 37800},
                                                 {1, 140, 1024},
                                                 {1, 1, 9001},
                                                 {999, 1, 35}}) {
      const Array<Sample> samples = noise_of<Sample>(shape);
      for (const Device& device : list_devices({"simd", "kissfft"})) {
        INFO(device.name << " " << format_shape(shape));
        Engine one({device.backend, device.name, 1});
        Engine five({device.backend, device.name, 5});
        REQUIRE((bytes_both_ways(five, samples) == bytes_both_ways(one, samples)));
      }
    }
  });
}

TEST_CASE("Threads may make and run plans of one engine at once") {
  Engine engine({.threads = 3});
  const Array<float> samples = noise({200, 300}, 1);
  const auto transform = [&] {
    Array<Complex> bins({200, 151});
    for (int round = 0; round < 5; ++round) RealFft<float>(engine, samples.shape()).forward(samples, bins);
    return bins;
  };
  std::vector<Array<Complex>> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Array<Complex>& result : results) threads.emplace_back([&] { result = transform(); });
  }
  for (const Array<Complex>& result : results) REQUIRE(relative_error(result, transform()) == 0);
}

TEST_CASE("A careless call of a plan is refused") {
  Engine engine;
  for (const Shape& shape : std::vector<Shape>{{}, {0}, {4, 0}}) {
    REQUIRE(failure_of([&] { RealFft<float>(engine, shape); }) == ErrorKind::usage);
  }
  REQUIRE(failure_of([&] { RealFft<float>(engine, {8}, 0); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { RealFft<float>(engine, {1ULL << 40, 1ULL << 40}); }) == ErrorKind::too_large);
  REQUIRE(failure_of([&] { RealFft<float>(engine, {1ULL << 50}); }) == ErrorKind::too_large);
  REQUIRE(failure_of([&] { RealFft<float>(engine, {(1ULL << 50) + 1}); }) == ErrorKind::too_large);

  RealFft<float> fft(engine, {8}, 2);
  std::vector<float> samples(24);
  std::vector<Complex> bins(15);
  const auto with_sizes = [&](std::size_t sample_count, std::size_t bin_count) {
    return failure_of([&] { fft.forward({samples.data(), sample_count}, {bins.data(), bin_count}); });
  };
  REQUIRE(!with_sizes(16, 10));
  REQUIRE(!with_sizes(0, 0));
  for (const auto& [sample_count, bin_count] : {std::pair{7, 5}, {8, 4}, {8, 10}, {24, 15}, {0, 5}, {8, 0}}) {
    REQUIRE(with_sizes(sample_count, bin_count) == ErrorKind::usage);
  }
  REQUIRE(failure_of([&] {
            fft.inverse({bins.data(), 5}, {reinterpret_cast<float*>(bins.data()), 8});
          }) == ErrorKind::usage);
  REQUIRE(failure_of([&] {
            ComplexFft<float>(engine, {8}).forward({&bins[0], 8}, {&bins[1], 8});
          }) == ErrorKind::usage);
}

}  // namespace phasor::testing

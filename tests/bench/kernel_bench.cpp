// Times public calls beside their peers, and prints Markdown tables. MKL joins in if MKL_LIBRARY names
// libmkl_rt.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <opencv2/imgproc.hpp>
#include <random>

#include "fft_peers.hpp"
#include "phasor/magphase.hpp"

namespace phasor::bench {
namespace {

using Sizes = std::vector<Size>;

/// The best microseconds of each. They take turns, so that a busy moment does not fall on one alone.
std::vector<double> race(const std::vector<Work>& runners, std::size_t samples) {
  using Clock = std::chrono::steady_clock;
  constexpr int rounds = 7;
  // Enough that reading the clock is no part of the time, and that the data is back in the cache.
  const std::size_t calls = 1 + 500000 / samples;
  std::vector<double> best(runners.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      const Clock::time_point start = Clock::now();
      for (std::size_t call = 0; call < calls; ++call) runners[i]();
      const std::chrono::duration<double, std::micro> taken = Clock::now() - start;
      best[i] = std::min(best[i], taken.count() / static_cast<double>(calls));
    }
  }
  return best;
}

std::string name_of(const Size& size) {
  return (size.batch > 1 ? std::to_string(size.batch) + " of " : "") + format_shape(size.shape);
}

template <class Sample>
Array<Sample> noise(const Shape& shape) {
  using Real = RealOf<Sample>;
  Array<Sample> values(shape);
  std::minstd_rand random(1);
  std::generate(reinterpret_cast<Real*>(values.begin()), reinterpret_cast<Real*>(values.end()),
                [&] { return static_cast<Real>(random() % 256) - Real{127.5}; });
  return values;
}

/// A time counts only if the answer is the same.
template <class T>
void require_agreement(const Array<T>& want, const T* got, double scale = 1) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    error += std::norm(std::complex<double>(want[i]) - std::complex<double>(got[i]) * scale);
    size += std::norm(want[i]);
  }
  const double tolerance = sizeof(RealOf<T>) == 4 ? 2e-6 : 2e-14;
  if (!(std::sqrt(error / size) < tolerance)) throw std::runtime_error("a peer gives another result");
}

/// The best SIMD target, and AVX2 too, which more machines have.
std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const Device& device : list_devices({"simd"})) {
    if (device.index == 0 || device.name == "avx2") names.push_back(device.name);
  }
  return names;
}

/// The times of each target, then of KissFFT, FFTW and MKL.
template <class Sample>
std::vector<double> race_fft(const Size& size, bool inverse, unsigned threads) {
  using Bin = typename Fft<Sample>::Bin;
  std::vector<std::unique_ptr<Engine>> engines;
  for (const std::string& target : targets())
    engines.push_back(std::make_unique<Engine>(EngineOptions{"simd", target, threads}));
  engines.push_back(std::make_unique<Engine>(EngineOptions{"kissfft", "", threads}));

  Fft<Sample> first(*engines.front(), size.shape, size.batch);
  const Array<Sample> true_samples = noise<Sample>({size.batch, first.size()});
  Array<Bin> true_bins({size.batch, first.bin_count()});
  first.forward(true_samples, true_bins);
  Array<Sample> samples(true_samples.shape());
  Array<Bin> bins(true_bins.shape());

  std::vector<Work> runners;
  for (const auto& engine : engines) {
    const auto fft = std::make_shared<Fft<Sample>>(*engine, size.shape, size.batch);
    runners.emplace_back([&, fft] { inverse ? fft->inverse(bins, samples) : fft->forward(samples, bins); });
  }
  const PeerJob<Sample> job{size, inverse, static_cast<int>(threads), samples.data(), bins.data()};
  runners.push_back(fftw_work(job));
  if (mkl_library() != nullptr) runners.push_back(mkl_work(job));

  for (std::size_t i = 0; i < runners.size(); ++i) {
    if (inverse) {
      std::ranges::copy(true_bins, bins.begin());
      std::ranges::fill(samples, Sample{});
      runners[i]();
      require_agreement(true_samples, samples.data(),
                        i < engines.size() ? 1 : 1 / static_cast<double>(first.size()));
    } else {
      std::ranges::copy(true_samples, samples.begin());
      std::ranges::fill(bins, Bin{});
      runners[i]();
      require_agreement(true_bins, bins.data());
    }
  }
  return race(runners, samples.size());
}

void print_heading(const std::string& title, const Sizes& sizes, const std::vector<std::string>& means) {
  std::printf("\n%s\n\n| Work | Target |", title.c_str());
  for (const Size& size : sizes) std::printf(" %s |", name_of(size).c_str());
  for (const std::string& peer : means) std::printf(" %s |", peer.c_str());
  std::printf("\n|");
  for (std::size_t column = 0; column < 2 + sizes.size() + means.size(); ++column) std::printf("---|");
  std::printf("\n");
}

/// A line for each target, from the times at each size. `peers` are indices into those times.
void print_lines(const std::string& work, const std::vector<std::vector<double>>& times,
                 const std::vector<std::size_t>& peers) {
  const std::vector<std::string> names = targets();
  for (std::size_t ours = 0; ours < names.size(); ++ours) {
    std::printf("| %s | %s |", work.c_str(), names[ours].c_str());
    for (const auto& at : times)
      std::printf(" %.*f (%.2f) |", at[ours] < 100 ? 2 : 0, at[ours], at[peers.front()] / at[ours]);
    for (const std::size_t peer : peers) {
      double logs = 0;
      for (const auto& at : times) logs += std::log(at[peer] / at[ours]);
      std::printf(" %.2f |", std::exp(logs / static_cast<double>(times.size())));
    }
    std::printf("\n");
  }
  std::fflush(stdout);
}

template <class Sample>
void bench_transform(const std::string& name, const Sizes& sizes, unsigned threads) {
  const std::size_t kiss = targets().size();
  std::vector<std::size_t> peers{kiss + 1, kiss};
  if (mkl_library() != nullptr) peers.push_back(kiss + 2);
  for (const bool inverse : {false, true}) {
    std::vector<std::vector<double>> times;
    for (const Size& size : sizes) times.push_back(race_fft<Sample>(size, inverse, threads));
    print_lines(name + (inverse ? " inverse" : ""), times, peers);
  }
}

void bench_fft(const std::string& title, const Sizes& sizes, unsigned threads, bool every_type) {
  std::vector<std::string> peers{"FFTW", "KissFFT"};
  if (mkl_library() != nullptr) peers.emplace_back("MKL");
  print_heading(title + ", " + std::to_string(threads) + " thread(s)", sizes, peers);
  bench_transform<float>("real float", sizes, threads);
  if (!every_type) return;
  bench_transform<double>("real double", sizes, threads);
  bench_transform<std::complex<float>>("complex float", sizes, threads);
  bench_transform<std::complex<double>>("complex double", sizes, threads);
}

void bench_threads() {
  const Shape shape{8192, 8192};
  const Array<float> samples = noise<float>(shape);
  Array<Complex> bins({shape[0], shape[1] / 2 + 1});
  std::printf("\nReal float, %s\n\n| Threads | ms | Gain |\n|---|---|---|\n", format_shape(shape).c_str());
  double alone = 0;
  for (unsigned threads = 1; threads <= usable_cores(); threads *= 2) {
    Engine engine({.threads = threads});
    RealFft<float> fft(engine, shape);
    const double time = race({[&] { fft.forward(samples, bins); }}, samples.size()).front();
    if (threads == 1) alone = time;
    std::printf("| %u | %.0f | %.2f |\n", threads, time / 1e3, alone / time);
  }
}

/// Both sides allocate their results, as gradient_magphase always does.
void bench_edges(const Sizes& sizes, unsigned threads) {
  cv::setNumThreads(static_cast<int>(threads));
  print_heading("Sobel, magnitude and phase, " + std::to_string(threads) + " thread(s)", sizes, {"OpenCV"});
  std::vector<std::vector<double>> times;
  for (const Size& size : sizes) {
    Array<float> pixels = noise<float>(size.shape);
    const cv::Mat image(static_cast<int>(size.shape[0]), static_cast<int>(size.shape[1]), CV_32F,
                        pixels.data());
    cv::Mat gx;
    cv::Mat gy;
    const auto opencv = [&] {
      cv::Mat magnitude;
      cv::Mat phase;
      cv::Sobel(image, gx, CV_32F, 1, 0);
      cv::Sobel(image, gy, CV_32F, 0, 1);
      cv::cartToPolar(gx, gy, magnitude, phase, true);
      return magnitude;
    };
    std::vector<Work> runners;
    for (const std::string& target : targets()) {
      const auto engine = std::make_shared<Engine>(EngineOptions{"simd", target, threads});
      require_agreement(gradient_magphase(*engine, pixels).magnitude.take<float>(), opencv().ptr<float>());
      runners.emplace_back([&, engine] { gradient_magphase(*engine, pixels); });
    }
    runners.emplace_back(opencv);
    times.push_back(race(runners, pixels.size()));
  }
  print_lines("edges", times, {targets().size()});
}

void bench(const std::string& only) {
  const Sizes rows{{{256}}, {{400}}, {{1024}}, {{4096}}, {{48000}}, {{65536}}, {{1048576}}};
  const Sizes planes{{{64, 64}},     {{256, 256}},   {{1024, 1024}},
                     {{2048, 2048}}, {{1080, 1920}}, {{1009, 1013}}};
  const Sizes others{{{64}},         {{4099}},         {{64}, 1000},  {{256}, 1000},
                     {{8, 8}, 1000}, {{32, 32}, 1000}, {{3000, 4000}}};
  const unsigned cores = usable_cores();
  std::printf(
      "A size's column is our microseconds, and in brackets the first peer's time over ours.\n"
      "A peer's column is the geometric mean of its time over ours. Above 1, we are faster.\n");
  if (only.empty() || only == "fft") {
    bench_fft("One row", rows, 1, true);
    bench_fft("A plane", planes, 1, true);
    bench_fft("Other shapes", others, 1, false);
    if (cores > 1) bench_fft("A plane", planes, cores, false);
    bench_threads();
  }
  if (only.empty() || only == "edges") {
    bench_edges(planes, 1);
    if (cores > 1) bench_edges(planes, cores);
  }
}

}  // namespace
}  // namespace phasor::bench

int main(int count, char** words) {
  try {
    phasor::bench::bench(count > 1 ? words[1] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernel_bench: %s\n", error.what());
    return 1;
  }
}

// Times public calls beside their peers, and prints Markdown tables. MKL joins in if MKL_LIBRARY names
// libmkl_rt.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <opencv2/imgproc.hpp>
#include <random>

#include "fft_peers.hpp"
#include "phasor/magphase.hpp"
#include "phasor/text.hpp"

// On a processor that Intel did not make, MKL falls back to generic kernels, at less than half its speed.
// These replace its tests of the maker, so that it goes by the instruction set.
extern "C" {
int mkl_serv_intel_cpu_true() { return 1; }
int (*mkl_serv_get_cpu_true())() { return mkl_serv_intel_cpu_true; }
int mkl_serv_cpuiszen() { return 0; }
}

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
  const double tolerance = sizeof(RealOf<T>) == 4 ? 1e-5 : 1e-13;  // MKL is the least exact, on long rows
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

/// The times of each target, then of FFTW and MKL.
template <class Sample>
std::vector<double> race_fft(const Size& size, bool inverse, unsigned threads) {
  using Bin = typename Fft<Sample>::Bin;
  std::vector<std::unique_ptr<Engine>> engines;
  for (const std::string& target : targets())
    engines.push_back(std::make_unique<Engine>(EngineOptions{"simd", target, threads}));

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
  std::printf(" Worst |\n|");
  for (std::size_t column = 0; column < 3 + sizes.size() + means.size(); ++column) std::printf("---|");
  std::printf("\n");
}

/// A line for each target, from the times at each size. `peers` are indices into those times.
void print_lines(const std::string& work, const std::vector<std::vector<double>>& times,
                 const std::vector<std::size_t>& peers) {
  const std::vector<std::string> names = targets();
  for (std::size_t ours = 0; ours < names.size(); ++ours) {
    std::printf("| %s | %s |", work.c_str(), names[ours].c_str());
    for (const auto& at : times)
      std::printf(" %.*f (%.2f) |",
                  at[ours] < 1     ? 3
                  : at[ours] < 100 ? 2
                                   : 0,
                  at[ours], at[peers.front()] / at[ours]);
    for (const std::size_t peer : peers) {
      double logs = 0;
      for (const auto& at : times) logs += std::log(at[peer] / at[ours]);
      std::printf(" %.2f |", std::exp(logs / static_cast<double>(times.size())));
    }
    double worst = HUGE_VAL;
    for (const auto& at : times) worst = std::min(worst, at[peers.front()] / at[ours]);
    std::printf(" %.2f |\n", worst);
  }
  std::fflush(stdout);
}

template <class Sample>
void bench_transform(const Sizes& sizes, unsigned threads) {
  const std::string name = std::string(PeerJob<Sample>::real ? "real " : "complex ") +
                           (PeerJob<Sample>::single ? "float" : "double");
  // The faster rival's time goes after FFTW's and MKL's.
  const std::size_t fftw = targets().size();
  std::vector<std::size_t> peers{fftw + 1, fftw};
  if (mkl_library() != nullptr) peers = {fftw + 2, fftw, fftw + 1};
  for (const bool inverse : {false, true}) {
    std::vector<std::vector<double>> times;
    for (const Size& size : sizes) {
      std::vector<double>& at = times.emplace_back(race_fft<Sample>(size, inverse, threads));
      at.push_back(std::min(at[fftw], at.back()));
    }
    print_lines(name + (inverse ? " inverse" : ""), times, peers);
  }
}

template <class... Samples>
void bench_fft(const std::string& title, const Sizes& sizes, unsigned threads = 1) {
  std::vector<std::string> peers{"Faster rival", "FFTW"};
  if (mkl_library() != nullptr) peers.emplace_back("MKL");
  print_heading(title + ", " + counted(threads, "thread"), sizes, peers);
  (bench_transform<Samples>(sizes, threads), ...);
}

void print_rivals() {
  // Linked directly, these would be cut to their lengths in the packaged FFTW.
  const auto text_of = [](const char* name) { return static_cast<const char*>(dlsym(RTLD_DEFAULT, name)); };
  std::printf("\nFFTW: %s, built by %s, with measured plans. Kernels: %s.\n", text_of("fftw_version"),
              text_of("fftw_cc"),
              joined(std::vector(fftw_kernels.begin(), fftw_kernels.end()), ", ").c_str());
  if (mkl_library() != nullptr)
    std::printf("MKL: %s, as Intel built it. Kernels: %s.\n", mkl_version().c_str(), mkl_kernels().c_str());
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
  print_heading("Sobel, magnitude and phase, " + counted(threads, "thread"), sizes, {"OpenCV"});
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

/// `words` are fft, with any of its groups, or edges.
void bench(const std::vector<std::string>& words) {
  using Wide = std::complex<double>;
  const Sizes rows{{{256}}, {{400}}, {{1024}}, {{4096}}, {{48000}}, {{65536}}, {{1048576}}};
  const Sizes small{{{16}}, {{32}}, {{64}}, {{128}}, {{8, 8}}, {{16, 16}}, {{64}, 1000}, {{8, 8}, 1000}};
  const Sizes awkward{{{441}}, {{1001}}, {{1000}}, {{4099}}, {{44100}}, {{143, 187}}, {{1009, 1013}}};
  const Sizes planes{{{64, 64}}, {{256, 256}}, {{480, 640}}, {{1024, 1024}}, {{1080, 1920}}, {{2048, 2048}}};
  const Sizes volumes{{{32, 32, 32}}, {{100, 100, 100}}, {{40, 256, 256}}, {{128, 128, 128}}};
  const unsigned cores = usable_cores();
  if (words.empty()) throw std::runtime_error("say fft or edges");
  std::printf(
      "A size's column is our microseconds, and in brackets the first peer's time over ours.\n"
      "A peer's column is the geometric mean of its time over ours. Above 1, we are faster.\n");
  if (words.front() == "edges") {
    bench_edges(planes, 1);
    if (cores > 1) bench_edges(planes, cores);
    return;
  }
  const auto wants = [&](const char* group) {
    return words.size() == 1 || std::ranges::count(words, group) > 0;
  };
  if (wants("rows")) bench_fft<float, double, Complex, Wide>("Rows", rows);
  if (wants("small")) bench_fft<float>("Small sizes", small);
  if (wants("awkward")) bench_fft<Wide>("Awkward sizes", awkward);
  if (wants("planes")) bench_fft<float, Wide>("Planes", planes);
  if (wants("volumes")) bench_fft<float>("Volumes", volumes);
  if (wants("threads") && cores > 1) {
    bench_fft<float>("Planes", planes, cores);
    bench_threads();
  }
  print_rivals();
}

}  // namespace
}  // namespace phasor::bench

int main(int count, char** words) {
  try {
    phasor::bench::bench({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernel_bench: %s\n", error.what());
    return 1;
  }
}

#include <array>
#include <bit>
#include <numeric>

#include "core/listener.hpp"
#include "ops/spectrum/frame_rows.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Slaney's scale ("Auditory Toolbox", 1998) is linear up to 1 kHz and logarithmic above.
constexpr double slaney_knee_hz = 1000;
constexpr double slaney_knee_mel = 15;
double slaney_log_step() { return std::log(6.4) / 27; }

double slaney_mel(double hertz) {
  if (hertz < slaney_knee_hz) return hertz / slaney_knee_hz * slaney_knee_mel;
  return slaney_knee_mel + std::log(hertz / slaney_knee_hz) / slaney_log_step();
}

double slaney_hertz(double mel) {
  if (mel < slaney_knee_mel) return mel / slaney_knee_mel * slaney_knee_hz;
  return slaney_knee_hz * std::exp((mel - slaney_knee_mel) * slaney_log_step());
}

/// The scale of the HTK toolkit, which TensorFlow uses.
double htk_mel(double hertz) { return 1127 * std::log1p(hertz / 700); }
double htk_hertz(double mel) { return 700 * std::expm1(mel / 1127); }

/// Weights come in whole groups of this many, so that no sum has a remainder.
constexpr std::size_t mel_group = 8;

struct MelBand {
  std::size_t first_bin = 0;
  std::vector<float> weights;

  float sum_of(const float* values) const {
    std::array<float, mel_group> sums{};
    for (std::size_t i = 0; i < weights.size(); i += mel_group) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < mel_group; ++lane)
        sums[lane] += weights[i + lane] * values[first_bin + i + lane];
    }
    return std::reduce(sums.begin(), sums.end());
  }
};

/// librosa centres its frames by padding the signal; TensorFlow pads each frame to a power of two.
FrameOptions mel_frames(const SpectrogramOptions& options) {
  FrameOptions frames{{options.framing.frame, options.framing.hop, true}, options.window};
  if (options.values == RowValues::librosa_mel) {
    frames.margin = options.framing.frame / 2;
  } else {
    frames.padded_length = std::bit_ceil(std::min<std::size_t>(options.framing.frame, SIZE_MAX / 2));
  }
  return frames;
}

class MelRows final : public FrameRows {
 public:
  MelRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options)
      : FrameRows(engine, format, options, mel_frames(options)),
        is_librosa_(options.values == RowValues::librosa_mel),
        bins_(format.frequencies(transform().length())) {
    require_real(format, "mel bands");
    const double low = std::max(0.0, options.min_hz);
    const double high = std::isinf(options.max_hz) ? format.rate / 2 : options.max_hz;
    if (!(low < high && high <= format.rate / 2)) {
      throw Error(ErrorKind::input, codes::empty_frequency_range,
                  "holds frequencies only up to " + rounded(format.rate / 2, 6) +
                      " Hz, and mel bands must lie below that");
    }
    // Both models leave the transform unscaled.
    const std::vector<double> window = make_window(options.window, options.framing.frame);
    unscaling_ = std::accumulate(window.begin(), window.end(), 0.0) / 2;

    const auto to_mel = is_librosa_ ? slaney_mel : htk_mel;
    const auto to_hertz = is_librosa_ ? slaney_hertz : htk_hertz;
    const Axis mels{options.count + 2, to_mel(low) * static_cast<double>(options.count + 1),
                    to_mel(high) - to_mel(low), static_cast<double>(options.count + 1)};
    std::vector<double> edges = mels.values();
    std::ranges::transform(edges, edges.begin(), to_hertz);
    set_rows(ElementType::float32, options.count, {edges.begin() + 1, edges.end() - 1});
    for (std::size_t band = 0; band < options.count; ++band)
      bands_.push_back(triangle(edges[band], edges[band + 1], edges[band + 2]));

    const auto empty = std::ranges::count_if(bands_, [](const MelBand& band) {
      return std::ranges::none_of(band.weights, [](float weight) { return weight > 0; });
    });
    if (empty > 0) {
      Listener(options).warn({codes::empty_mel_bands, "has no bin in " + std::to_string(empty) + " of its " +
                                                          counted(options.count, "mel band") +
                                                          ", which stay at the floor"});
    }
  }

 private:
  MelBand triangle(double low_hz, double centre_hz, double high_hz) const {
    // librosa's sides are straight in hertz and enclose an area of 1. TensorFlow's are straight in mels.
    const auto place = [&](double hertz) { return is_librosa_ ? hertz : htk_mel(hertz); };
    const double height = is_librosa_ ? 2 / (high_hz - low_hz) : 1;
    MelBand band{static_cast<std::size_t>(bins_.index_of(low_hz)) + 1, {}};
    for (std::size_t bin = band.first_bin; bin < bins_.count && bins_.at(static_cast<double>(bin)) < high_hz;
         ++bin) {
      const double at = place(bins_.at(static_cast<double>(bin)));
      const double rising = (at - place(low_hz)) / (place(centre_hz) - place(low_hz));
      const double falling = (place(high_hz) - at) / (place(high_hz) - place(centre_hz));
      band.weights.push_back(static_cast<float>(height * std::max(0.0, std::min(rising, falling))));
    }
    // The bins at 0 and at half the rate, whose powers a tile halves, lie strictly inside no band.
    band.weights.resize(divide_up(band.weights.size(), mel_group) * mel_group);
    return band;
  }

  void reduce(const Tile& tile) override {
    std::vector<float> spectrum(tile.bins + mel_group);
    float* values = spectrum.data();
    const double gain = std::abs(tile.gain()) * unscaling_;
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      auto* row = row_of<float>(tile, frame);
      if (is_librosa_) {
        tile.each_power(frame, [values](std::size_t bin, float power) { values[bin] = power; });
        for (const MelBand& band : bands_)
          *row++ = static_cast<float>(10 / std::numbers::ln10 *
                                      std::log(std::max(1e-10, square(gain) * band.sum_of(values))));
      } else {
        tile.each_power(frame, [values](std::size_t bin, float power) { values[bin] = std::sqrt(power); });
        for (const MelBand& band : bands_)
          *row++ = static_cast<float>(std::log(1e-6 + gain * band.sum_of(values)));
      }
    }
  }

  bool is_librosa_;
  Axis bins_;
  double unscaling_ = 1;
  std::vector<MelBand> bands_;
};

}  // namespace

std::unique_ptr<FrameRows> make_mel_rows(Engine& engine, const SignalFormat& format,
                                         const SpectrogramOptions& options) {
  return std::make_unique<MelRows>(engine, format, options);
}

}  // namespace phasor

#include "phasor/envelope.hpp"

#include "dsp/convolver.hpp"
#include "dsp/frame_transform.hpp"
#include "dsp/kaiser.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A machine's running speed may be this much stronger than the resonance that carries its fault.
constexpr double envelope_stop_db = 100;
/// Each edge of the band takes this share of its width.
constexpr double envelope_transition_share = 0.1;
/// Minutes of audio: no recording would outlast the ringing of a longer kernel.
constexpr double most_envelope_taps = 1 << 23;
constexpr std::size_t envelope_frames_at_once = 1 << 14;
/// Within this factor of 1, the convolution's floats neither overflow nor lose digits.
constexpr double envelope_float_range = 1e12;

/// Edges are in cycles per sample.
double analytic_half_length(double low, double high) {
  return KaiserWindow(envelope_stop_db).half_length(std::min(envelope_transition_share * (high - low), low));
}

/// A low-pass filter moved up to the band, which passes its positive frequencies alone and so gives the
/// analytic signal. It is [2 * channels, taps]: the real and the imaginary part for each channel.
Array<float> analytic_kernel(std::size_t channels, double low, double high) {
  const KaiserWindow window(envelope_stop_db);
  const double half = analytic_half_length(low, high);
  const std::size_t taps = 2 * static_cast<std::size_t>(half) + 1;
  Array<float> kernel({2 * channels, taps});
  for (std::size_t tap = 0; tap < taps; ++tap) {
    const double time = static_cast<double>(tap) - half;
    const double size = 2 * (high - low) * sinc((high - low) * time) * window(time / half);
    kernel.row(0)[tap] = static_cast<float>(size * std::cos(pi * (low + high) * time));
    kernel.row(1)[tap] = static_cast<float>(size * std::sin(pi * (low + high) * time));
  }
  for (std::size_t channel = 1; channel < channels; ++channel)
    std::copy_n(kernel.row(0), 2 * taps, kernel.row(2 * channel));
  return kernel;
}

void require_rising_edges(double low_hz, double high_hz) {
  if (!(low_hz > 0 && low_hz < high_hz))
    throw Error(ErrorKind::usage, "an envelope's band needs two rising edges above 0");
}

void require_band_within(const SignalFormat& format, const EnvelopeOptions& band) {
  require_valid(format);
  require_real(format, "Hilbert envelope");
  require_rising_edges(band.low_hz, band.high_hz);
  if (band.high_hz > format.rate / 2) {
    throw Error(ErrorKind::input, codes::band_beyond_signal,
                "holds frequencies only up to " + rounded(format.rate / 2, 6) + " Hz, not " +
                    rounded(band.high_hz, 6) + " Hz");
  }
  if (2 * analytic_half_length(band.low_hz / format.rate, band.high_hz / format.rate) > most_envelope_taps)
    throw Error(ErrorKind::input, codes::band_beyond_signal,
                "has too high a rate for a band so narrow or so low");
}

class Envelope final : public StreamProcessor {
 public:
  Envelope(Engine& engine, const SignalFormat& format, const Array<float>& kernel, bool is_live)
      : format_(format),
        convolver_(engine, 2 * format.channels, kernel,
                   {.skip = kernel.shape()[1] / 2, .tail = kernel.shape()[1] / 2, .live = is_live}),
        queue_(format) {}

  void process(const ArrayView& block, const Emit& emit) override {
    const std::size_t size = frames_of(block, format_.channels);
    for (std::size_t done = 0; done < size; done += envelope_frames_at_once) {
      const std::size_t count = std::min(envelope_frames_at_once, size - done);
      const auto position = static_cast<std::int64_t>(queue_.end());
      queue_.append(block, done, count);
      read_samples(position, count);
      follow_peak();
      double_channels();
      queue_.drop_before(queue_.end());
      convolver_.process(doubled_, [&](const ArrayView& analytic) { emit_sizes(analytic, emit); });
    }
  }

  void finish(const Emit& emit) override {
    convolver_.finish([&](const ArrayView& analytic) { emit_sizes(analytic, emit); });
  }

  std::size_t latency() const override { return convolver_.latency(); }

 private:
  /// Each channel is moved to start at 0, or an offset such as gravity would ring like a blow.
  void read_samples(std::int64_t position, std::size_t count) {
    samples_.resize({format_.channels, count});
    for (std::size_t channel = 0; channel < format_.channels; ++channel) {
      const std::span row(samples_.row(channel), count);
      const double gain = queue_.read(channel, position, count, row.data()) / format_.full_scale;
      if (position == 0) first_values_.push_back(row[0] * gain);
      for (double& sample : row) sample = sample * gain - first_values_[channel];
    }
  }

  /// Keeps the unit near the largest sample so far, where that is extreme.
  void follow_peak() {
    if (find_beyond(samples_.data(), samples_.size(), peak_) == samples_.size()) return;
    for (const double sample : samples_) peak_ = std::max(peak_, std::abs(sample));
    if (peak_ <= unit_ * envelope_float_range && peak_ >= unit_ / envelope_float_range) return;
    const double unit = std::ldexp(1.0, std::ilogb(peak_));
    // The unit falls only for the first sample that is not 0, when there is nothing to rescale.
    if (unit > unit_) convolver_.rescale(static_cast<float>(unit_ / unit));
    unit_ = unit;
  }

  /// Each channel goes in twice, for the two parts of the kernel.
  void double_channels() {
    const std::size_t count = samples_.shape()[1];
    doubled_.resize({count, 2 * format_.channels});
    for (std::size_t channel = 0; channel < format_.channels; ++channel) {
      for (std::size_t i = 0; i < count; ++i) {
        float* pair = doubled_.row(i) + 2 * channel;
        pair[0] = pair[1] = static_cast<float>(samples_.row(channel)[i] / unit_);
      }
    }
  }

  void emit_sizes(const ArrayView& analytic, const Emit& emit) {
    sizes_.resize({analytic.shape[0], format_.channels});
    const auto* parts = analytic.as<float>();
    for (std::size_t i = 0; i < sizes_.size(); ++i)
      sizes_[i] =
          static_cast<float>(std::sqrt(power_of(std::complex<double>(parts[2 * i], parts[2 * i + 1]))));
    unit_ == 1 ? emit(sizes_) : emit(converted(sizes_, ElementType::float64, unit_).values);
  }

  SignalFormat format_;
  Convolver convolver_;
  SampleQueue queue_;
  std::vector<double> first_values_;
  double peak_ = 0;
  /// What 1 stands for inside the convolver: a power of two.
  double unit_ = 1;
  /// [channels, frames].
  Array<double> samples_;
  Array<float> doubled_;
  Array<float> sizes_;
};

}  // namespace

std::size_t envelope_ringing(double rate, double low_hz, double high_hz) {
  require_valid({.rate = rate});
  require_rising_edges(low_hz, high_hz);
  return static_cast<std::size_t>(
      std::min(most_envelope_taps, analytic_half_length(low_hz / rate, high_hz / rate)));
}

std::unique_ptr<StreamProcessor> make_envelope(Engine& engine, const SignalFormat& format,
                                               const EnvelopeOptions& options) {
  require_band_within(format, options);
  return std::make_unique<Envelope>(
      engine, format,
      analytic_kernel(format.channels, options.low_hz / format.rate, options.high_hz / format.rate),
      options.live);
}

double bytes_needed(const Engine& engine, const EnvelopeOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t>) {
  require_band_within(format, options);
  const std::size_t taps = 2 * envelope_ringing(format.rate, options.low_hz, options.high_hz) + 1;
  const std::size_t rows = 2 * format.channels;
  const ConvolverLayout layout(engine, rows, taps, {.live = options.live});
  // For each row: the kernel, a batch of sizes, and a piece of the input as doubles and as floats.
  const std::size_t floats = taps + 2 * layout.batch * layout.hop + 2 * envelope_frames_at_once;
  return layout.bytes(rows) + static_cast<double>(rows) * static_cast<double>(floats) * sizeof(float) +
         SampleQueue::bytes_for(format, envelope_frames_at_once);
}

}  // namespace phasor

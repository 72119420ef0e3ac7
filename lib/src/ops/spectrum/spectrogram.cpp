#include "phasor/spectrogram.hpp"

#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "core/listener.hpp"
#include "dsp/frame_transform.hpp"
#include "dsp/tone_finder.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/text.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// What every kind of spectrogram shares: the threads that transform the frames also reduce them to rows,
/// which come out in order after each batch.
class FrameRows : public SpectrogramStream {
 public:
  void process(const ArrayView& block, const Emit& emit) override;
  void flush(const Emit& emit) override;
  /// Throws ErrorKind::input if there was no frame.
  void finish(const Emit& emit) override;
  std::size_t latency() const override;

  void allow_merging(std::size_t) override {}
  std::size_t frames_per_row() const override { return frames_per_row_; }
  const SignalFormat& format() const override { return format_; }
  const SpectrogramOptions& options() const override { return options_; }
  std::uint64_t samples() const override { return transform_.samples(); }
  Axis times() const override;
  const std::vector<double>& frequencies() const override { return frequencies_; }

  FrameTransform& transform() { return transform_; }
  /// Makes the rows of whatever `transform` is given from now on go to `emit`, which must outlive that.
  void emit_to(const Emit& emit) { emit_ = &emit; }

 protected:
  FrameRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
            const FrameOptions& frames);

  /// A subclass calls this as it is made.
  void set_rows(ElementType type, std::size_t width, std::vector<double> frequencies);
  /// Fills the rows of a tile. Several threads call it at once.
  virtual void reduce(const Tile& tile) = 0;

  /// As Tile::each_power, with the weighting.
  template <class Use>
  void each_weighted_power(const Tile& tile, std::size_t frame, const Use& use) const {
    if (weights_.empty()) return tile.each_power(frame, use);
    tile.each_power(frame, [&use, weights = weights_.data()](std::size_t bin, float power) {
      use(bin, weights[bin] * power);
    });
  }

  /// Where the row that holds one of a tile's frames goes.
  template <class T>
  T* row_of(const Tile& tile, std::size_t frame) {
    const std::size_t row = (tile.first_in_batch + frame) / frames_per_row_;
    return reinterpret_cast<T*>(rows_.bytes()) +
           (row * format_.signals() + tile.first_channel) * rows_.shape()[2];
  }

  /// What frames_per_row() becomes for the next batch.
  std::size_t next_frames_per_row_ = 1;

 private:
  void emit_batch(std::size_t frames);

  SignalFormat format_;
  SpectrogramOptions options_;
  std::size_t margin_;
  FrameTransform transform_;
  /// For each bin, or empty.
  std::vector<float> weights_;
  std::vector<double> frequencies_;
  AnyArray rows_;
  std::size_t frames_per_row_ = 1;
  const Emit* emit_ = nullptr;
};

FrameRows::FrameRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
                     const FrameOptions& frames)
    : format_(format),
      options_(options),
      margin_(frames.margin),
      transform_(
          engine, format, frames, [this](const Tile& tile) { reduce(tile); },
          [this](std::size_t count) { emit_batch(count); }) {
  transform_.require_room();
  if (options.weighting == Weighting::none) return;
  for (const double hertz : format.frequencies(transform_.length()).values())
    weights_.push_back(static_cast<float>(weighting_gain(options.weighting, hertz)));
}

void FrameRows::set_rows(ElementType type, std::size_t width, std::vector<double> frequencies) {
  rows_ = AnyArray(type, {transform_.frames_per_batch(), format_.signals(), width});
  frequencies_ = std::move(frequencies);
}

void FrameRows::process(const ArrayView& block, const Emit& emit) {
  emit_to(emit);
  transform_.add(block);
}

void FrameRows::flush(const Emit& emit) {
  emit_to(emit);
  transform_.flush();
}

void FrameRows::finish(const Emit& emit) {
  emit_to(emit);
  transform_.finish();
  transform_.require_signal(options_.values == RowValues::rms ? Faintness::least_in_single
                                                              : Faintness::least_in_squares);
  if (transform_.frames() > 0) return;
  throw Error(ErrorKind::input,
              options_.framing.whole_frames ? codes::shorter_than_frame : codes::frame_too_long,
              "has " + counted(samples(), "sample") + ", too few for a frame of " +
                  std::to_string(options_.framing.frame));
}

std::size_t FrameRows::latency() const {
  return options_.framing.frame + (transform_.frames_per_batch() - 1) * options_.framing.hop;
}

Axis FrameRows::times() const {
  const double first = static_cast<double>(format_.first_sample) +
                       static_cast<double>(options_.framing.frame) / 2 - static_cast<double>(margin_);
  return time_axis(transform_.frames(), format_.rate, first, static_cast<double>(options_.framing.hop));
}

void FrameRows::emit_batch(std::size_t frames) {
  ArrayView block = rows_;
  block.shape[0] = divide_up(frames, frames_per_row_);
  (*emit_)(block);
  frames_per_row_ = next_frames_per_row_;
}

/// 10 log10 of each power times `gain` squared, to the rounding of a float. The C library's logarithm takes
/// one value at a time, and would cost several times as much as the transform.
void powers_to_decibels(std::span<float> values, double gain) {
  constexpr auto root_half = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr auto smallest = std::bit_cast<std::int32_t>(std::numeric_limits<float>::min());
  constexpr int fraction_bits = std::numeric_limits<float>::digits - 1;
  constexpr auto per_neper = static_cast<float>(10 / std::numbers::ln10);
  constexpr auto per_doubling = static_cast<float>(10 * std::numbers::ln2 / std::numbers::ln10);
  // The power of two that a tile was scaled by joins the exponents, so that it cannot change the rounding.
  const int gain_exponent = std::ilogb(gain);
  const auto offset_db = static_cast<float>(20 * std::log10(std::scalbn(gain, -gain_exponent)));
  for (float& value : values) {
    // The value is m 2^e with m within a factor of √2 of 1, and ln m is 2 artanh((m - 1) / (m + 1)).
    const auto bits = std::bit_cast<std::int32_t>(value);
    const std::int32_t exponent = (bits - root_half) >> fraction_bits;
    const auto m = std::bit_cast<float>(bits - (exponent << fraction_bits));
    const float s = (m - 1) / (m + 1);
    const float t = s * s;
    const float logarithm = s * (2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7))));
    // Silence goes further down than any gain could lift it. A branch here would keep the loop scalar.
    const std::int32_t doublings =
        exponent + 2 * gain_exponent - (static_cast<std::int32_t>(bits < smallest) << 20);
    value = per_neper * logarithm + (per_doubling * static_cast<float>(doublings) + offset_db);
  }
  for (float& value : values) value = value > float{lowest_db} ? value : float{lowest_db};
}

class BinRows final : public FrameRows {
 public:
  BinRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options)
      : FrameRows(engine, format, options, {options.framing, options.window, options.detrend}) {
    set_rows(ElementType::float32, transform().bins(), format.frequencies(options.framing.frame).values());
  }

  void allow_merging(std::size_t frames) override {
    next_frames_per_row_ = std::bit_floor(std::clamp<std::size_t>(frames, 1, transform().frames_per_tile()));
  }

 private:
  void reduce(const Tile& tile) override {
    for (std::size_t first = 0; first < tile.frames; first += frames_per_row()) {
      auto* row = row_of<float>(tile, first);
      each_weighted_power(tile, first, [row](std::size_t bin, float power) { row[bin] = power; });
      for (std::size_t frame = first + 1; frame < std::min(tile.frames, first + frames_per_row()); ++frame)
        each_weighted_power(tile, frame, [row](std::size_t bin, float power) {
          row[bin] = power > row[bin] ? power : row[bin];
        });
      convert({row, tile.bins}, std::abs(tile.gain()));
    }
  }

  void convert(std::span<float> row, double gain) const {
    if (options().values == RowValues::decibels)
      return with_wide_vectors([&] { powers_to_decibels(row, gain); });
    if (options().values == RowValues::rms) {
      const double to_rms = format().is_iq ? gain : gain / std::numbers::sqrt2;
      for (float& value : row) value = static_cast<float>(std::sqrt(value) * to_rms);
    } else {
      for (float& value : row) value = static_cast<float>(value * gain * gain);
    }
    if (find_beyond(row.data(), row.size(), std::numeric_limits<float>::max()) < row.size())
      throw Error(ErrorKind::input, "has levels too large for single precision; scale it down");
  }
};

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

/// What each model does to keep the logarithm of silence finite.
constexpr double librosa_floor = 1e-10;
constexpr double tensorflow_offset = 1e-6;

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

/// TensorFlow's periodic window is symmetric where the frame is odd.
std::vector<double> mel_window(const SpectrogramOptions& options) {
  const std::size_t frame = options.framing.frame;
  if (options.values == RowValues::librosa_mel || frame % 2 == 0 || frame == 1)
    return make_window(options.window, frame);
  std::vector<double> window = make_window(options.window, frame - 1);
  window.push_back(window.front());
  return window;
}

/// librosa centres its frames by padding the signal; TensorFlow pads each frame to a power of two.
FrameOptions mel_frames(const SpectrogramOptions& options) {
  FrameOptions frames{{options.framing.frame, options.framing.hop, true}, options.window, options.detrend};
  if (options.values == RowValues::librosa_mel) {
    frames.margin = options.framing.frame / 2;
  } else {
    frames.padded_length = std::bit_ceil(std::min<std::size_t>(options.framing.frame, SIZE_MAX / 2));
    frames.own_window = [options] { return mel_window(options); };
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
    const std::vector<double> window = mel_window(options);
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
        each_weighted_power(tile, frame, [values](std::size_t bin, float power) { values[bin] = power; });
        for (const MelBand& band : bands_)
          *row++ = static_cast<float>(10 / std::numbers::ln10 *
                                      std::log(std::max(librosa_floor, square(gain) * band.sum_of(values))));
      } else {
        each_weighted_power(tile, frame,
                            [values](std::size_t bin, float power) { values[bin] = std::sqrt(power); });
        for (const MelBand& band : bands_)
          *row++ = static_cast<float>(std::log(tensorflow_offset + gain * band.sum_of(values)));
      }
    }
  }

  bool is_librosa_;
  Axis bins_;
  double unscaling_ = 1;
  std::vector<MelBand> bands_;
};

/// Two peaks have a lower bin between them.
std::size_t most_tones(const SpectrogramOptions& options, std::size_t bins) {
  return std::min(options.count, divide_up(bins, 2));
}

class ToneRows final : public FrameRows {
 public:
  ToneRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options)
      : FrameRows(engine, format, options, {options.framing, options.window, options.detrend}),
        finder_(options.window, options.framing.frame, format.is_iq),
        hertz_(format.frequencies(options.framing.frame)),
        count_(most_tones(options, hertz_.count)) {
    set_rows(ElementType::float64, 2 * count_, hertz_.values());
  }

 private:
  void reduce(const Tile& tile) override {
    // The fit needs the window's own shape, so a weighting comes after it, and may lift any tone to the top.
    const Weighting weighting = options().weighting;
    const ToneSearch search{weighting == Weighting::none ? count_ : tile.bins,
                            hertz_.index_of(options().min_hz), hertz_.index_of(options().max_hz),
                            tile.wide != nullptr};
    std::vector<double> powers(tile.bins);
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      tile.each_power(frame, [&](std::size_t bin, float power) { powers[bin] = power; });
      auto* row = row_of<double>(tile, frame);
      std::fill_n(row, 2 * count_, std::nan(""));
      std::vector<Tone> tones = finder_.find(powers, search).tones;
      for (Tone& tone : tones) tone.amplitude *= std::sqrt(weighting_gain(weighting, hertz_.at(tone.bin)));
      std::ranges::stable_sort(tones, std::greater{}, &Tone::amplitude);
      for (const Tone& tone : std::span(tones).first(std::min(count_, tones.size()))) {
        *row++ = hertz_.at(tone.bin);
        *row++ = square(tone.amplitude * tile.gain());
      }
    }
  }

  ToneFinder finder_;
  Axis hertz_;
  std::size_t count_;
};

double row_bytes(const SpectrogramOptions& options, std::size_t bins) {
  if (options.values == RowValues::tones)
    return 2 * sizeof(double) * static_cast<double>(most_tones(options, bins));
  return sizeof(float) * static_cast<double>(is_mel(options.values) ? options.count : bins);
}

}  // namespace

std::unique_ptr<SpectrogramStream> make_spectrogram(Engine& engine, const SignalFormat& format,
                                                    const SpectrogramOptions& options) {
  if (options.count == 0) throw Error(ErrorKind::usage, "a row needs at least one band or tone");
  switch (options.values) {
    case RowValues::tones:
      return std::make_unique<ToneRows>(engine, format, options);
    case RowValues::librosa_mel:
    case RowValues::tensorflow_mel:
      return std::make_unique<MelRows>(engine, format, options);
    default:
      return std::make_unique<BinRows>(engine, format, options);
  }
}

double bytes_needed(const Engine& engine, const SpectrogramOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  const FrameOptions each = is_mel(options.values) ? mel_frames(options) : FrameOptions{options.framing};
  const FrameLayout layout(format, each);
  // Room for a frame is required even if none comes.
  const std::uint64_t samples = std::max<std::uint64_t>(frames.value_or(long_stream), each.framing.frame);
  const double rows = static_cast<double>(layout.frames_per_batch()) * static_cast<double>(format.signals());
  const double frequencies = static_cast<double>(layout.bins) * sizeof(double);
  return FrameTransform::bytes_for(engine, format, each, samples) + rows * row_bytes(options, layout.bins) +
         frequencies;
}

struct ShortTimeSpectra::State {
  std::unique_ptr<FrameRows> rows;
  StreamProcessor::Emit emit;
  /// What `waiting` has handed out, for each channel.
  std::vector<std::vector<float>> waiting;
};

ShortTimeSpectra::ShortTimeSpectra(Engine& engine, std::size_t channels, const Framing& framing, Taper window,
                                   Receive receive)
    : state_(std::make_unique<State>()) {
  if (!receive) throw Error(ErrorKind::usage, "spectra need something to receive them");
  state_->rows = std::make_unique<BinRows>(engine, SignalFormat{channels},
                                           SpectrogramOptions{framing, window, RowValues::power});
  state_->emit = [receive = std::move(receive), channels](const ArrayView& block) {
    const std::size_t bins = block.shape[2];
    for (std::size_t row = 0; row < block.shape[0] * channels; ++row)
      receive(row % channels, {block.as<float>() + row * bins, bins});
  };
  state_->rows->emit_to(state_->emit);
  state_->waiting.resize(channels);
}

ShortTimeSpectra::ShortTimeSpectra(ShortTimeSpectra&& other) noexcept = default;
ShortTimeSpectra::~ShortTimeSpectra() = default;

void ShortTimeSpectra::add(const ArrayView& block) { state_->rows->transform().add(block); }
void ShortTimeSpectra::finish() { state_->rows->transform().finish(); }
std::uint64_t ShortTimeSpectra::samples() const { return state_->rows->samples(); }
std::uint64_t ShortTimeSpectra::frames() const { return state_->rows->transform().frames(); }

std::span<const float> ShortTimeSpectra::waiting(std::size_t channel) const {
  if (channel >= state_->waiting.size())
    throw Error(ErrorKind::usage,
                "the stream has " + counted(state_->waiting.size(), "channel") + ", counted from 0");
  const Array<double> frames = state_->rows->transform().waiting();
  std::vector<float>& samples = state_->waiting[channel];
  samples.resize(frames.shape()[0]);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<float>(frames.row(i)[channel]);
  return samples;
}

}  // namespace phasor

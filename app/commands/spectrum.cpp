#include <array>
#include <cmath>

#include "args/frame_length.hpp"
#include "args/window_flag.hpp"
#include "commands/shared/limit_flag.hpp"
#include "commands/shared/pair.hpp"
#include "commands/shared/signal_flags.hpp"
#include "phasor/envelope.hpp"
#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/render/image_spectrum_view.hpp"
#include "phasor/render/relative_view.hpp"
#include "run/pages.hpp"

namespace phasor::app {
namespace {

std::vector<double> parse_rising_frequencies(const std::string& text, const std::string& expected) {
  const auto parts = split(text, ',');
  if (parts.size() < 2) fail_expecting(text, expected);
  std::vector<double> edges(parts.size());
  std::ranges::transform(parts, edges.begin(), parse_signed_frequency);
  if (std::ranges::adjacent_find(edges, std::greater_equal{}) != edges.end()) fail_expecting(text, expected);
  return edges;
}

std::vector<double> parse_envelope_band(const std::string& text) {
  const std::string expected = "two rising frequencies above 0, such as 2k,5k";
  std::vector<double> edges = parse_rising_frequencies(text, expected);
  if (edges.size() != 2 || edges[0] <= 0) fail_expecting(text, expected);
  return edges;
}

/// One of the two is set.
struct BandChoice {
  unsigned per_octave = 0;
  std::vector<double> edges = {};
};

BandChoice parse_bands(const std::string& text) {
  if (const auto per_octave = look_up<unsigned>(text, {{"octave", 1}, {"third", 3}})) return {*per_octave};
  return {0, parse_rising_frequencies(text, "octave, third, or rising edges such as 10,100,1k")};
}

class Spectrum final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.count("--peaks", "list the N strongest peaks, of each channel", peaks_)
        .excludes("--density")
        .excludes("--radial");
    flags.toggle("--density", "power per unit of frequency, for noise", density_);
    add_window_flag(flags, window_, "hann");
    flags.choice("--detrend", "what to subtract", detrend_,
                 Choices<Trend>{{"none", Trend::none},
                                {"mean", Trend::mean},
                                {"linear", Trend::linear},
                                {"plane", Trend::plane}});
    add_pixel_size_flag(flags, settings);
    flags.group("Signals", Scope::signals);
    frame_.add_to(flags, "--frame", "each of Welch's frames (8192)", 2);
    add_smooth_flag(flags, smooth_).excludes("--peaks").excludes("--bands");
    flags
        .choice("--hold", "each bin's highest frame, in place of the mean", holds_max_,
                Choices<bool>{{"max", true}})
        .excludes("--bands");
    flags.text("--reference", "FILE", "each level less this one's, in dB", settings.reference)
        .excludes("--peaks");
    limit_.add_to(flags).excludes("--peaks");
    flags
        .value("--bands", "BANDS", "the level in each band: octave, third, or edges F1,F2,...", bands_,
               parse_bands)
        .excludes("--peaks")
        .excludes("--density")
        .excludes("--window");
    flags.value("--envelope", "LOW,HIGH", "the spectrum of this band's envelope", envelope_,
                parse_envelope_band);
    signal_.add_weighting_flag(flags);
    signal_.add_level_flags(flags, settings);
    signal_.add_centre_flag(flags);
    add_keep_partial_flag(flags, settings);
    flags.group("Images", Scope::images);
    flags.toggle("--radial", "the mean power at each frequency, over all angles", radial_);
    add_picture_flags(flags, settings, false);
    add_frequency_flags(flags, settings, [this] { return peaks_ > 0 || (bands_ && bands_->per_octave > 0); });
    const auto is_plane = [this](const Scopes& job) { return job.contains(Scope::images) && !radial_; };
    flags["--colormap"].only_for("the picture of a 2-D spectrum", is_plane);
    flags["--log-frequency"].only_for("signals and --radial", std::not_fn(is_plane));
    for (const char* name : {"--density", "--gain", "--calibrate"})
      flags[name].only_for("levels, and not their differences",
                           [&settings](const Scopes&) { return settings.reference.empty(); });
  }

  void prepare(Settings& settings) override {
    settings.overlays = true;
    limit_.prepare(settings);
  }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, grey_or_channels);
    job.inputs.reject_unfit_flags(input);
    input.is_signal() ? of_signal(job, input) : of_image(job, input);
  }

 private:
  enum class Trend { none, mean, linear, plane };

  Detrend signal_detrend() const {
    if (detrend_ == Trend::plane)
      throw Error(ErrorKind::input, "is a signal, which has no plane; use --detrend linear");
    if (detrend_ == Trend::linear) return Detrend::linear;
    return detrend_ == Trend::mean || !envelope_.empty() ? Detrend::mean : Detrend::none;
  }

  SignalFormat metered_format(const OpenSignal& signal) const {
    return envelope_.empty() ? signal.format : SignalFormat{signal.format.channels, signal.format.rate};
  }

  /// What a meter makes of the signal or its envelope. `show` hears the latest result of a live signal.
  /// `options` are what the meter takes after its format.
  template <class Meter, class Show, class... Options>
  auto measure(Job& job, OpenSignal& signal, double meter_bytes, const Show& show,
               const Options&... options) const {
    const auto band = envelope_.empty()
                          ? std::nullopt
                          : std::optional(EnvelopeOptions{envelope_[0], envelope_[1], signal.is_live()});
    signal_.prepare(job, signal, meter_bytes + (band ? bytes_needed(job.engine, *band, signal.format) : 0));
    const auto envelope = band ? make_envelope(job.engine, signal.format, *band) : nullptr;
    Meter meter(job.engine, metered_format(signal), options...);
    const StreamProcessor::Emit add = [&](const ArrayView& block) { meter.add(block); };
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) {
      envelope ? envelope->process(block, add) : add(block);
      if (!show || !signal.is_live() || !job.outputs.is_redraw_due()) return;
      if (auto latest = meter.latest()) show(std::move(*latest));
    });
    if (envelope) envelope->finish(add);
    return meter.finish();
  }

  BandLevels band_levels(Job& job, OpenSignal& signal, const std::vector<Band>& bands,
                         const std::function<void(BandLevels)>& show = {}) const {
    const BandOptions options{.weighting = signal.legend.weighting,
                              .detrend = signal_detrend(),
                              .frame = frame_.samples(signal.format.rate).value_or(0),
                              .notify = job.messages.listener(signal.legend.title)};
    return measure<BandMeter>(
        job, signal, bytes_needed(job.engine, options, bands, metered_format(signal), signal.frames()), show,
        bands, options);
  }

  AudioSpectrum bin_levels(Job& job, OpenSignal& signal, std::size_t frame,
                           const std::function<void(AudioSpectrum)>& show = {}) const {
    const WelchOptions options{
        .frame = frame,
        .window = window_.value_or(Window::hann),
        .detrend = signal_detrend(),
        .ringing = envelope_.empty() ? 0 : envelope_ringing(signal.format.rate, envelope_[0], envelope_[1]),
        .notify = job.messages.listener(signal.legend.title),
        .holds_max = holds_max_};
    return smoothed_as_asked(measure<WelchAverage>(
        job, signal, bytes_needed(job.engine, options, metered_format(signal), signal.frames()), show,
        options));
  }

  AudioSpectrum smoothed_as_asked(AudioSpectrum spectrum) const {
    return smooth_ > 0 ? smoothed(std::move(spectrum), smooth_) : std::move(spectrum);
  }

  /// `reference` may be null, here and below.
  render::Result view_of_bands(Job& job, OpenSignal& signal, OpenSignal* reference) const {
    if (signal.format.is_iq && bands_->per_octave > 0)
      throw Error(ErrorKind::input,
                  "is an I/Q signal, which has no octaves; give edges, as in --bands=-100k,0,100k");
    const render::Style& style = signal.legend.style;
    const auto bands = bands_->per_octave > 0 ? standard_bands(bands_->per_octave, signal.format.rate,
                                                               style.min_frequency, style.max_frequency)
                                              : bands_between(bands_->edges);
    std::optional<BandLevels> base;
    if (reference != nullptr) {
      // At two rates, only the bands that both hold whole can be compared.
      const auto [slower, faster] = std::minmax(signal.format.rate, reference->format.rate);
      std::vector<Band> shared = bands;
      if (slower != faster)
        std::erase_if(shared, [top = signal.format.centre_hz + slower / 2](const Band& band) {
          return band.high_hz > top;
        });
      base = about(reference->legend.title,
                   [&] { return band_levels(job, *reference, shared.empty() ? bands : shared); });
    }
    const auto view = [&](BandLevels levels) {
      return base ? render::view_against(levels, *base, signal.legend)
                  : render::view_of(std::move(levels), signal.legend);
    };
    return view(band_levels(job, signal, bands, [&](BandLevels latest) {
      job.outputs.redraw(limit_.shown_on(view(std::move(latest))));
    }));
  }

  render::Result view_of_bins(Job& job, OpenSignal& signal, OpenSignal* reference) const {
    const std::size_t frame = frame_.samples(signal.format.rate).value_or(WelchOptions{}.frame);
    std::optional<AudioSpectrum> base;
    if (reference != nullptr) {
      const double seconds =
          static_cast<double>(std::min<std::uint64_t>(frame, signal.frames().value_or(frame))) /
          signal.format.rate;
      const auto as_long =
          static_cast<std::size_t>(std::clamp(std::round(seconds * reference->format.rate), 2.0, 0x1p40));
      base = about(reference->legend.title, [&] { return bin_levels(job, *reference, as_long); });
    }
    render::SpectrumView options{peaks_, density_};
    if (!envelope_.empty())
      options.of = "envelope of " + rounded(envelope_[0], 6) + " to " + rounded(envelope_[1], 6) + " Hz";
    const auto view = [&](AudioSpectrum spectrum) {
      return base ? render::view_against(spectrum, *base, signal.legend)
                  : render::view_of(std::move(spectrum), signal.legend, options);
    };
    AudioSpectrum spectrum = bin_levels(job, signal, frame, [&](AudioSpectrum latest) {
      if (!base || latest.frame == frame)
        job.outputs.redraw(limit_.shown_on(view(smoothed_as_asked(std::move(latest)))));
    });
    options.notify = job.messages.listener();
    return view(std::move(spectrum));
  }

  OpenSignal open_reference(Job& job, io::Input& input, const OpenSignal& signal) const {
    OpenSignal reference = about(input.name(), [&] { return signal_.open(job, input); });
    reference.legend.title = input.name();
    const auto are_unlike = [](const ChannelLabel& a, const ChannelLabel& b) {
      return !a.unit.empty() && !b.unit.empty() && a.unit != b.unit;
    };
    const auto [ours, theirs] =
        std::ranges::mismatch(signal.legend.labels, reference.legend.labels, std::not_fn(are_unlike));
    if (ours != signal.legend.labels.end() && theirs != reference.legend.labels.end())
      job.messages.warn("is in " + ours->unit + ", but its reference is in " + theirs->unit +
                        ", and neither is converted");
    return reference;
  }

  void of_signal(Job& job, io::Input& input) const {
    io::Input* second = job.settings.reference.empty() ? nullptr : &job.inputs.open(1, kept_channels);
    spare_mono_signal(job, input, second);
    OpenSignal signal = signal_.open(job, input);
    if (bands_ || peaks_ > 0) signal.legend.require_one_unit();
    // Nothing in a band can beat faster than its width.
    if (render::Style& style = signal.legend.style; !envelope_.empty() && std::isinf(style.max_frequency) &&
                                                    style.min_frequency < envelope_[1] - envelope_[0])
      style.max_frequency = envelope_[1] - envelope_[0];
    std::optional<OpenSignal> opened;
    OpenSignal* reference =
        second != nullptr ? &opened.emplace(open_reference(job, *second, signal)) : nullptr;
    limit_.deliver(job,
                   bands_ ? view_of_bands(job, signal, reference) : view_of_bins(job, signal, reference));
  }

  void of_image(Job& job, io::Input& input) const {
    const ImageSpectrumOptions options{window_.value_or(Window::hann), detrend_ == Trend::plane};
    state_page_memory(input, [&engine = job.engine, options](std::size_t height, std::size_t width) {
      return bytes_needed(engine, options, height, width);
    });
    UniformPages pages(job, input);
    if (const auto doubt = io::resembles_recording(pages.first()); doubt && !job.settings.pixel_size) {
      if (pages.first().is_untimed_signal) throw Error(ErrorKind::input, doubt->code, *doubt, doubt->facts);
      job.messages.warn(*doubt);
    }
    if (pages.first().values.shape().size() == 1 && !job.settings.pixel_size)
      throw Error(ErrorKind::input,
                  "is a signal with no sample rate; add --rate HZ (--rate 1 gives cycles per sample)");
    if (detrend_ == Trend::linear)
      throw Error(ErrorKind::input, "is an image, and --detrend linear is for signals; use --detrend plane");
    ImageSpectrumAverage average(job.engine, job.inputs.pixel_size(pages.first()), options);
    pages.for_each([&](const io::Data& page) { average.add(page.values); });
    job.outputs.deliver(render::view_of(job.engine, average.finish(),
                                        {.title = job.name(),
                                         .peaks = peaks_,
                                         .radial = radial_,
                                         .density = density_,
                                         .style = job.settings.style,
                                         .notify = job.messages.listener()}));
  }

  /// 0 for the whole spectrum.
  std::size_t peaks_ = 0;
  bool density_ = false;
  WindowChoice window_;
  Trend detrend_ = Trend::none;
  SignalFlags signal_;
  FrameLength frame_;
  /// 0 for none.
  double smooth_ = 0;
  bool holds_max_ = false;
  LimitFlag limit_;
  std::optional<BandChoice> bands_;
  /// Empty, or the two edges of its band.
  std::vector<double> envelope_;
  bool radial_ = false;
};

constexpr std::array spectrum_examples{
    Example{"a plot and its peaks, in the terminal", "phasor spectrum hum.wav"},
    Example{"A-weighted third octaves in dB SPL",
            "phasor spectrum hum.wav --bands third --weighting a --calibrate calibrator.wav=94"},
    Example{"two recordings in one figure", "phasor spectrum hum.wav chirps.wav --smooth 12 -o both.png"},
    Example{"a vibration PSD in g^2/Hz", "phasor spectrum pump.csv --unit auto --density -o psd.png"},
    Example{"a lattice's pitch in micrometres", "phasor spectrum halftone.png --peaks 2 --pixel-size 42.3um"},
};

}  // namespace

extern const CommandEntry spectrum_command{
    "spectrum",         "A calibrated spectrum of audio or an image, with its peaks",
    "INPUT... [flags]", spectrum_examples,
    create<Spectrum>,   render::Content::drawing};

}  // namespace phasor::app

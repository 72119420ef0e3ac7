#include <array>
#include <cmath>

#include "args/window_flag.hpp"
#include "commands/shared/signal_flags.hpp"
#include "phasor/envelope.hpp"
#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/render/image_spectrum_view.hpp"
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
    flags.count("--frame", "samples in each of Welch's frames (8192)", frame_, 2);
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

  /// Feeds the signal or its envelope to a meter, and shows what `view` makes of its results.
  /// `options` are what the meter takes after its format.
  template <class Meter, class View, class... Options>
  void measure(Job& job, OpenSignal& signal, double meter_bytes, const View& view,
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
      if (!signal.is_live() || !job.outputs.is_redraw_due()) return;
      if (auto latest = meter.latest()) job.outputs.redraw(view(std::move(*latest), Notify{}));
    });
    if (envelope) envelope->finish(add);
    job.outputs.deliver(view(meter.finish(), job.messages.listener()));
  }

  void of_signal(Job& job, io::Input& input) const {
    const Detrend detrend = signal_detrend();
    OpenSignal signal = signal_.open(job, input);
    render::Style& style = signal.legend.style;
    if (bands_ || peaks_ > 0) signal.legend.require_one_unit();
    render::SpectrumView view{peaks_, density_};
    if (!envelope_.empty()) {
      view.of = "envelope of " + rounded(envelope_[0], 6) + " to " + rounded(envelope_[1], 6) + " Hz";
      // Nothing in a band can beat faster than its width.
      if (std::isinf(style.max_frequency) && style.min_frequency < envelope_[1] - envelope_[0])
        style.max_frequency = envelope_[1] - envelope_[0];
    }
    if (bands_) {
      if (signal.format.is_iq && bands_->per_octave > 0)
        throw Error(ErrorKind::input,
                    "is an I/Q signal, which has no octaves; give edges, as in --bands=-100k,0,100k");
      const auto bands = bands_->per_octave > 0 ? standard_bands(bands_->per_octave, signal.format.rate,
                                                                 style.min_frequency, style.max_frequency)
                                                : bands_between(bands_->edges);
      const BandOptions options{.weighting = signal.legend.weighting,
                                .detrend = detrend,
                                .frame = frame_.value_or(0),
                                .notify = job.messages.listener()};
      const auto show = [&](BandLevels levels, const Notify&) {
        return render::view_of(std::move(levels), signal.legend);
      };
      return measure<BandMeter>(
          job, signal, bytes_needed(job.engine, options, bands, metered_format(signal), signal.frames()),
          show, bands, options);
    }
    const WelchOptions options{
        .frame = frame_.value_or(WelchOptions{}.frame),
        .window = window_.value_or(Window::hann),
        .detrend = detrend,
        .ringing = envelope_.empty() ? 0 : envelope_ringing(signal.format.rate, envelope_[0], envelope_[1]),
        .notify = job.messages.listener()};
    const auto show = [&](AudioSpectrum spectrum, const Notify& notify) {
      view.notify = notify;
      return render::view_of(std::move(spectrum), signal.legend, view);
    };
    measure<WelchAverage>(job, signal,
                          bytes_needed(job.engine, options, metered_format(signal), signal.frames()), show,
                          options);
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
  std::optional<std::size_t> frame_;
  std::optional<BandChoice> bands_;
  /// Empty, or the two edges of its band.
  std::vector<double> envelope_;
  bool radial_ = false;
};

constexpr std::array spectrum_examples{
    Example{"a plot and its peaks, in the terminal", "phasor spectrum hum.wav"},
    Example{"A-weighted third octaves in dB SPL",
            "phasor spectrum hum.wav --bands third --weighting a --calibrate calibrator.wav=94"},
    Example{"a vibration PSD in g^2/Hz", "phasor spectrum pump.csv --unit auto --density -o psd.png"},
    Example{"a lattice's pitch in micrometres", "phasor spectrum halftone.png --peaks 2 --pixel-size 42.3um"},
};

}  // namespace

extern const CommandEntry spectrum_command{
    "spectrum",         "A calibrated spectrum of audio or an image, with its peaks",
    "INPUT... [flags]", spectrum_examples,
    create<Spectrum>,   render::Content::drawing};

}  // namespace phasor::app

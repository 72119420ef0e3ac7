#include "commands/spectrum_audio.hpp"

#include <cmath>

#include "phasor/envelope.hpp"
#include "phasor/render/audio_spectrum_view.hpp"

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

}  // namespace

AudioSpectrumCommand::BandChoice AudioSpectrumCommand::parse_bands(const std::string& text) {
  if (const auto per_octave = look_up<unsigned>(text, {{"octave", 1}, {"third", 3}})) return {*per_octave};
  return {0, parse_rising_frequencies(text, "octave, third, or rising edges such as 10,100,1k")};
}

void AudioSpectrumCommand::add_flags(FlagSet& flags, Settings& settings) {
  flags.count("--frame", "samples in each of Welch's frames (8192)", frame_, 2);
  flags.value("--bands", "BANDS", "the level in each band: octave, third, or edges F1,F2,...", bands_,
              parse_bands);
  flags.value("--envelope", "LOW,HIGH", "the spectrum of this band's envelope", envelope_,
              parse_envelope_band);
  signal_.add_weighting_flag(flags);
  signal_.add_level_flags(flags);
  signal_.add_centre_flag(flags);
  add_keep_partial_flag(flags, settings);
}

void AudioSpectrumCommand::prepare(Settings&, const SpectrumFlags& shared) {
  signal_.prepare();
  if (bands_ && (shared.peaks > 0 || shared.density || shared.window))
    fail_usage(
        "--bands sums the power in each band through its own window; drop --peaks, --density and --window");
}

Detrend AudioSpectrumCommand::detrend_of(const SpectrumFlags& shared) const {
  using Trend = SpectrumFlags::Trend;
  if (shared.detrend == Trend::plane)
    throw Error(ErrorKind::input, "is a signal, which has no plane; use --detrend linear");
  if (shared.detrend == Trend::linear) return Detrend::linear;
  return shared.detrend == Trend::mean || !envelope_.empty() ? Detrend::mean : Detrend::none;
}

template <class MakeMeter, class View>
void AudioSpectrumCommand::measure(Job& job, const OpenSignal& signal, const MakeMeter& make_meter,
                                   const View& view) const {
  const auto envelope = envelope_.empty() ? nullptr
                                          : make_envelope(job.engine, signal.format, envelope_[0],
                                                          envelope_[1], signal.is_live());
  auto meter =
      make_meter(envelope ? SignalFormat{signal.format.channels, signal.format.rate} : signal.format);
  const StreamProcessor::Emit add = [&](const ArrayView& block) { meter.add(block); };
  job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) {
    envelope ? envelope->process(block, add) : add(block);
    if (!signal.is_live() || !job.outputs.is_redraw_due()) return;
    if (auto latest = meter.latest()) job.outputs.redraw(view(std::move(*latest), Notify{}));
  });
  if (envelope) envelope->finish(add);
  job.outputs.deliver(view(meter.finish(), job.messages.listener()));
}

void AudioSpectrumCommand::run(Job& job, io::Input& input, const SpectrumFlags& shared) const {
  if (!job.settings.channel) input.options().channel.mode = io::ChannelChoice::keep;
  const Detrend detrend = detrend_of(shared);
  OpenSignal signal = signal_.open(job, input);
  render::Style& style = signal.legend.style;
  if (bands_ || shared.peaks > 0) signal.legend.require_one_unit();
  render::SpectrumView view{shared.peaks, shared.density};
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
    return measure(
        job, signal,
        [&](const SignalFormat& format) { return BandMeter(job.engine, format, bands, options); },
        [&](BandLevels levels, const Notify&) { return render::view_of(std::move(levels), signal.legend); });
  }
  const WelchOptions options{
      .frame = frame_.value_or(WelchOptions{}.frame),
      .window = shared.window.value_or(Window::hann),
      .detrend = detrend,
      .ringing = envelope_.empty() ? 0 : envelope_ringing(signal.format.rate, envelope_[0], envelope_[1]),
      .notify = job.messages.listener()};
  measure(
      job, signal, [&](const SignalFormat& format) { return WelchAverage(job.engine, format, options); },
      [&](AudioSpectrum spectrum, const Notify& notify) {
        view.notify = notify;
        return render::view_of(std::move(spectrum), signal.legend, view);
      });
}

}  // namespace phasor::app

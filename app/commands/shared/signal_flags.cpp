#include "commands/shared/signal_flags.hpp"

#include <cmath>

#include "phasor/io/full_scale.hpp"

namespace phasor::app {
namespace {

/// Within these, the square of a gain times any level fits a double.
constexpr double smallest_gain = 1e-100;
constexpr double largest_gain = 1e100;

double parse_gain(const std::string& text) {
  const double gain = parse_scale(text);
  if (std::abs(gain) < smallest_gain || std::abs(gain) > largest_gain)
    fail_expecting(text, "a gain from 1e-100 to 1e100 in size");
  return gain;
}

std::string parse_unit(const std::string& text) {
  if (trimmed(text).empty()) fail_expecting(text, "a unit such as V, g or m/s^2, or auto");
  return std::string(trimmed(text));
}

std::string renaming_warning(const std::string& channel, const std::string& own, const std::string& given) {
  return "has " + channel + " in " + own + ", which --unit " + given +
         " only renames; add --gain to convert it, or use --unit auto";
}

}  // namespace

void add_detrend_flag(FlagSet& flags, const char* help, Detrend& detrend) {
  flags.choice(
      "--detrend", help, detrend,
      Choices<Detrend>{{"none", Detrend::none}, {"mean", Detrend::mean}, {"linear", Detrend::linear}});
}

Flag& add_smooth_flag(FlagSet& flags, double& per_octave) {
  return flags.value("--smooth", "N", "the mean power over 1/N octave around each bin", per_octave,
                     parse_positive);
}

SignalFlags::Calibration SignalFlags::parse_calibration(const std::string& text) {
  constexpr double loudest_db = 300;
  const std::size_t sign = text.rfind('=');
  if (sign == std::string::npos || sign == 0) fail_expecting(text, "FILE=DB, such as tone.wav=94");
  const double decibels = parse_real(text.substr(sign + 1));
  if (std::abs(decibels) > loudest_db) fail_expecting(text, "a level in decibels, such as tone.wav=94");
  return {text.substr(0, sign), decibels};
}

SignalFlags::Range SignalFlags::parse_range(const std::string& text) {
  const auto parts = split(text, ',');
  const double high = parse_real(parts.back());
  const double low = parts.size() > 1 ? parse_real(parts.front()) : -high;
  if (parts.size() > 2 || !(high - low >= smallest_gain && high - low <= largest_gain))
    fail_expecting(text, "the highest value, or two rising ones such as 0,4096");
  return {low, high};
}

void SignalFlags::add_level_flags(FlagSet& flags, Settings& settings) {
  flags.value("--unit", "UNIT", "levels as RMS in this unit, or auto for a table's own", unit_, parse_unit);
  flags.value("--gain", "K", "multiply the samples: units at full scale, or per count", gain_, parse_gain);
  flags.value("--full-scale", "X|LOW,HIGH", "the ends of the converter's range, after any --gain",
              full_scale_, parse_range);
  flags
      .value("--calibrate", "FILE=DB", "levels in dB SPL, from a calibrator's tone of DB decibels",
             calibration_,
             [&settings](const std::string& text) {
               Calibration calibration = parse_calibration(text);
               settings.side_inputs.push_back(calibration.path);
               return calibration;
             })
      .excludes("--gain")
      .excludes("--unit");
}

void SignalFlags::add_weighting_flag(FlagSet& flags) {
  Flag& flag =
      flags.choice("--weighting", "weight levels as a sound level meter does", weighting_,
                   Choices<Weighting>{{"a", Weighting::a}, {"c", Weighting::c}, {"z", Weighting::none}});
  // The standard writes them as capitals.
  flag.set = [set = flag.set](const std::string& text) { set(lowercase(text)); };
}

void SignalFlags::add_centre_flag(FlagSet& flags) {
  flags.value("--center-frequency", "F", "what an I/Q signal was tuned to", centre_hz_,
              parse_signed_frequency);
}

SignalFlags::Range SignalFlags::own_range(const io::AudioFormat& format, bool is_array) const {
  double unit = gain_.value_or(1);
  // A recording of integers never passes 1, so ends beyond that are its counts.
  if (!gain_ && !is_array && is_integer(io::block_type(format.encoding)) &&
      std::max(-full_scale_->low, full_scale_->high) > 1) {
    const bool is_companded = format.encoding == io::Encoding::mulaw || format.encoding == io::Encoding::alaw;
    unit = std::ldexp(1, is_companded ? 15 : static_cast<int>(8 * io::bytes_of(format.encoding)) - 1);
  }
  const auto [low, high] = std::minmax({full_scale_->low / unit, full_scale_->high / unit});
  return {low, high};
}

OpenSignal SignalFlags::open(Job& job, io::Input& input) const {
  OpenSignal signal{job.inputs.stream(input), {}, {}};
  if (!input.is_array()) signal.range = io::stats_options(signal.reader->format());
  if (full_scale_) {
    const auto [low, high] = own_range(signal.reader->format(), input.is_array());
    const double half = signal.own_full_scale = (high - low) / 2;
    // dBFS count from the middle of the range, but a level in a unit counts from 0.
    const double zero = unit_.empty() && !calibration_ ? low + half : 0;
    signal.reader = io::with_full_scale(std::move(signal.reader), zero - half, zero + half);
    signal.range = {(low - zero) / half, (high - zero) / half};
  }
  signal.format = io::signal_format(signal.reader->format());
  if (centre_hz_ && !signal.format.is_iq) {
    throw Error(ErrorKind::input,
                "is a real signal, and --center-frequency is for I/Q; drop it, or add --iq if two channels "
                "are I and Q");
  }
  if (weighting_ != Weighting::none && signal.format.is_iq)
    throw Error(ErrorKind::input, "is an I/Q signal, and --weighting is for sound; drop it");
  if (centre_hz_) {
    signal.format.centre_hz = *centre_hz_;
  } else if (const double stated = signal.reader->format().centre_hz; stated != 0) {
    job.messages.note("is a radio recording centred on " + rounded(stated, 10) + " Hz" +
                      (signal.format.is_iq ? "" : "; add --iq to read its channels as I and Q"));
  }
  signal.legend = {job.name(), signal.reader->format().labels, {}, weighting_, job.settings.style};
  if (!calibration_) signal.legend.scales = unit_scales(job, signal);
  return signal;
}

void SignalFlags::prepare(Job& job, OpenSignal& signal, double bytes) const {
  bytes += reading_bytes(signal.reader->format());
  if (calibration_) signal.legend.scales = calibrated_scales(job, signal, *calibration_, bytes);
  require_memory(bytes);
}

std::vector<LevelScale> SignalFlags::unit_scales(Job& job, const OpenSignal& signal) const {
  const std::vector<ChannelLabel>& labels = signal.legend.labels;
  // With a range, decibels are counted against that alone.
  const double gain = full_scale_ && unit_.empty() ? std::copysign(1, gain_.value_or(1))
                                                   : gain_.value_or(1) * signal.own_full_scale;
  std::vector<LevelScale> scales;
  for (std::size_t channel = 0; channel < signal.format.signals(); ++channel) {
    const std::string own = channel < labels.size() ? labels[channel].unit : "";
    const std::string which = "channel " + std::to_string(signal.legend.number(channel));
    if (unit_ == "auto" && own.empty())
      throw Error(ErrorKind::input, "states no unit for " + which +
                                        "; name one, as in --unit V, or leave it out with --channel");
    if (!unit_.empty() && unit_ != "auto" && !own.empty() && own != unit_ && !gain_)
      job.messages.warn(renaming_warning(which, own, unit_));
    scales.push_back({gain, unit_ == "auto" ? own : unit_, false, signal.format.is_iq});
  }
  return scales;
}

std::vector<LevelScale> SignalFlags::calibrated_scales(Job& job, const OpenSignal& signal,
                                                       const Calibration& calibration, double bytes) {
  return about(io::input_name(calibration.path), [&] {
    // The tone went through the same recorder, so it is read in the same way, but whole.
    io::ReadOptions options = job.settings.read;
    options.start = options.duration = std::nullopt;
    // A live stream is headerless, but its calibration is usually a file that says what it holds.
    const render::Format* named = render::format_of_path(calibration.path);
    if (named != nullptr && named->content == render::Content::sound) options.raw_audio.reset();
    options.channel = job.settings.channel.value_or(io::ChannelChoice{io::ChannelChoice::keep});
    CalibratorOptions wanted{.notify = job.messages.listener(io::input_name(calibration.path))};
    if (job.settings.channel) {
      io::Input& probe = job.inputs.open(calibration.path, options);
      const std::optional<std::size_t> channels = probe.describe().channels;
      // The channels that are not measured still show which microphone the calibrator was on.
      const bool reads_all =
          channels > 1 && !probe.is_array() && options.channel.mode != io::ChannelChoice::mix;
      for (std::size_t i = 0; reads_all && i < signal.format.channels; ++i)
        wanted.channels.push_back(signal.legend.number(i));
      if (reads_all || channels == 1) options.channel = {io::ChannelChoice::keep};
    }
    const auto reader = job.inputs.stream(job.inputs.open(calibration.path, options));
    const SignalFormat format = io::signal_format(reader->format());
    require_memory(std::max(bytes, bytes_needed(job.engine, wanted, format, known_frames(reader->format())) +
                                       reading_bytes(reader->format())));
    CalibratorMeter meter(job.engine, format, wanted);
    for (ArrayView block; (block = reader->next()).size() > 0;) meter.add(block);
    std::vector<LevelScale> scales = meter.finish(calibration.decibels);
    for (LevelScale& scale : scales) scale.gain *= signal.own_full_scale;
    if (scales.size() == 1 || scales.size() == signal.format.channels) return scales;
    throw Error(ErrorKind::input, "has " + counted(scales.size(), "channel") + ", but " + job.name() +
                                      " is measured in " + std::to_string(signal.format.channels) +
                                      "; pick one with --channel");
  });
}

}  // namespace phasor::app

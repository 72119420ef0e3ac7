#include "commands/filter_audio.hpp"

#include <algorithm>
#include <cmath>

#include "commands/samples.hpp"
#include "run/audio_stream.hpp"

namespace phasor::app {
namespace {

/// [taps] or [channels, taps]. A kernel without a rate counts samples.
AnyArray load_impulse_response(Job& job, const std::string& path, double rate) {
  io::Input& input = job.inputs.open(path, {.channel = {io::ChannelChoice::keep}});
  return about(input.name(), [&] {
    if (input.kind() == io::Kind::image)
      throw Error(ErrorKind::input,
                  "is an image, but audio needs an impulse response; give audio, NPY or CSV");
    io::Data kernel = input.load();
    constexpr double same_rate = 1e-5;  // a table's rate comes from rounded times
    if (kernel.rate > 0 && std::abs(kernel.rate / rate - 1) > same_rate) {
      throw Error(ErrorKind::input, "has a rate of " + rounded(kernel.rate, 8) + " Hz but " + job.name() +
                                        " has " + rounded(rate, 8) + " Hz; resample one: sox IN -r RATE OUT");
    }
    require_samples(kernel.values);
    require_finite(kernel.values);
    if (const Shape& shape = kernel.values.shape(); kernel.rate == 0 && (shape.empty() || shape.back() == 1))
      kernel.values.resize({kernel.values.size()});
    return AnyArray(std::move(kernel.values).take<float>());
  });
}

}  // namespace

void AudioFilterCommand::add_flags(FlagSet& flags, Settings&) {
  flags.count("--harmonics", "notch the multiples too, up to N times", audio_.harmonics, 1, 10000);
  flags.value("--notch-width", "HZ", "between the -6 dB points of every notch", audio_.notch_width,
              parse_positive_frequency);
  flags.toggle("--tail", "lengthen the output until --kernel has rung out", audio_.tail);
}

void AudioFilterCommand::prepare(Settings&, const FilterFlags& shared) {
  if (audio_.harmonics > 1 && shared.tones.empty())
    fail_usage("--harmonics needs a frequency, such as --notch 50");
  if (audio_.notch_width > 0 && shared.tones.empty())
    fail_usage("--notch-width needs a frequency, such as --notch 50");
  if (audio_.tail && shared.kernel_path.empty()) fail_usage("--tail needs --kernel");
  audio_.lowpass = shared.lowpass;
  audio_.highpass = shared.highpass;
  audio_.notches = shared.tones;
}

void AudioFilterCommand::run(Job& job, io::Input& input, const FilterFlags& shared) const {
  AudioFilterOptions options = audio_;
  AnyArray kernel;
  const auto add_kernel = [&](double rate) {
    if (shared.kernel_path.empty()) return;
    kernel = load_impulse_response(job, shared.kernel_path, rate);
    options.kernel = kernel;
  };
  if (input.is_array()) {
    io::Data data = input.load();
    add_kernel(data.rate);
    data.values = filter_audio(job.engine, data.values, data.rate, options);
    return deliver_filtered(job, std::move(data));
  }
  const auto reader = overlapped(job, input.stream(false));
  const io::AudioFormat& format = reader->format();
  add_kernel(format.rate);
  options.full_scale = io::full_scale(format.type);
  options.live = format.is_live;
  if (format.frames_are_exact) options.expected_frames = format.frames;
  stream_to_outputs(job, *reader, *make_audio_filter(job.engine, format.channels, format.rate, options),
                    options.added_frames());
}

}  // namespace phasor::app

#include "commands/shared/signal_lag.hpp"

#include <algorithm>
#include <optional>

#include "run/whole_signal.hpp"

namespace phasor::app {

SignalLag measure_signal_lag(Job& job, const Pair& inputs, const LagFlags& flags, bool moves_b) {
  spare_mono_signal(job, inputs.a, inputs.b);
  const bool is_pair = inputs.b != nullptr;
  io::Input& input_b = is_pair ? *inputs.b : inputs.a;
  std::optional<WholeSignal> a;
  if (is_pair) a.emplace(inputs.a);
  WholeSignal b(input_b);
  if (!is_pair && b.format().channels != 2)
    throw Error(ErrorKind::input,
                "is not stereo audio, so there is nothing to compare it with; give a second file");

  const io::AudioFormat& format_a = (a ? *a : b).format();
  const AudioLagOptions options{.max_lag = flags.limit(format_a.rate),
                                .rate_ratio = b.format().rate / format_a.rate,
                                .drift = flags.drift,
                                .notify = job.messages.listener(),
                                .rate = format_a.rate,
                                .first_sample = format_a.first_frame};
  const std::size_t length_a = sure_frames(format_a);
  const std::size_t length_b = sure_frames(b.format());
  const std::size_t channels_b = is_pair ? b.format().channels : 1;
  const double narrowed = b.format().type == ElementType::float64 || format_a.type == ElementType::float64
                              ? static_cast<double>(length_a + length_b) * sizeof(float)
                              : 0;
  const double search = narrowed + bytes_needed(job.engine, options, {length_a}, {channels_b, length_b});
  // A moved B is held beside the old one, with A's length.
  const double moved =
      moves_b ? static_cast<double>(length_a) * static_cast<double>(channels_b * size_of(b.format().type))
              : 0;
  require_memory((a ? a->bytes() : 0) + b.bytes() + std::max(search, moved));

  const io::Data data_a = a ? a->load(job) : io::Data{};
  io::Data data_b = b.load(job);
  const ArrayView first = a ? data_a.values.view() : entry_of(data_b.values, 0);
  const ArrayView second = a ? data_b.values.view() : entry_of(data_b.values, 1);
  return {measure_audio_lag(job.engine, first, second, options), format_a.rate, first.shape.back(),
          std::move(data_b), b.format()};
}

}  // namespace phasor::app

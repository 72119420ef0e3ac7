#include "commands/shared/signal_lag.hpp"

#include <algorithm>
#include <optional>

#include "run/whole_signal.hpp"

namespace phasor::app {

SignalLag measure_signal_lag(Job& job, const Pair& inputs, const LagFlags& flags, bool moves_b) {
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
                                .notify = job.messages.listener()};
  // A moved B is held beside the old one, with A's length. Before that, so is the mix of its channels.
  const double moved = static_cast<double>(sure_frames(format_a)) *
                       static_cast<double>(b.format().channels * size_of(b.format().type));
  require_lag_memory(sure_frames(format_a), sure_frames(b.format()), options,
                     (a ? a->bytes() : 0) + b.bytes() + (moves_b ? std::max(moved, b.bytes() / 2) : 0));

  const io::Data data_a = a ? a->load(job) : io::Data{};
  io::Data data_b = b.load(job);
  const ArrayView first = a ? data_a.values.view() : entry_of(data_b.values, 0);
  const ArrayView second = a ? data_b.values.view() : entry_of(data_b.values, 1);
  return {measure_audio_lag(job.engine, first, second, options), format_a.rate, first.shape.back(),
          std::move(data_b), b.format()};
}

}  // namespace phasor::app

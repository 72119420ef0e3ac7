#include "commands/shared/pair.hpp"

#include <cmath>

namespace phasor::app {
namespace {

/// With --reference, the job's own input is B.
std::size_t index_of_a(const Job& job) { return job.settings.reference.empty() ? 0 : 1; }

}  // namespace

void add_reference_flag(FlagSet& flags, Settings& settings) {
  flags.text("--reference", "FILE", "take this as A, and each input as B", settings.reference);
}

void LagFlags::add_to(FlagSet& flags, Settings& settings) {
  flags.value("--max-lag", "LAG", "look no further: samples, pixels or a time", max_lag,
              [](const std::string& text) {
                const io::Duration lag = parse_duration(text);
                if (lag.value < 0) fail_expecting(text, "a lag from 0 up");
                return lag;
              });
  add_reference_flag(flags, settings);
  flags.group("Signals", Scope::signals);
  flags.toggle("--drift", "allow for two clocks: the lag grows steadily from A's start", drift);
  flags.group("Images", Scope::images);
  flags.toggle("--rotation", "also find any angle, and a scale from 0.7 to 1.4", rotation);
}

double LagFlags::limit(double rate) const {
  if (max_lag && max_lag->in_seconds && rate == 0)
    throw Error(ErrorKind::input, "is an image, so --max-lag counts pixels; drop its unit");
  return max_lag ? max_lag->samples(rate) : HUGE_VAL;
}

Pair::Pair(Job& job, DefaultChannels of_a, DefaultChannels of_b, DefaultChannels of_lone)
    : a(job.inputs.open(index_of_a(job), job.inputs.paths().size() == 2 ? of_a : of_lone)),
      b(job.inputs.paths().size() == 2 ? &job.inputs.open(1 - index_of_a(job), of_b) : nullptr) {
  Inputs::reject_complex_signal(a);
  if (b != nullptr) Inputs::reject_complex_signal(*b);
  if (b != nullptr && (a.kind() == io::Kind::audio) != (b->kind() == io::Kind::audio))
    throw Error(ErrorKind::input,
                "is not of the same kind as " + a.name() + "; give two recordings or two images", b->name());
  job.inputs.reject_unfit_flags(a);
}

}  // namespace phasor::app

#include "commands/lag_flags.hpp"

#include <cmath>

namespace phasor::app {
namespace {

/// With --reference, the job's own input is B.
std::size_t index_of_a(const Job& job) { return job.settings.reference.empty() ? 0 : 1; }

}  // namespace

void LagFlags::add_to(FlagSet& flags, Settings& settings) {
  flags.value("--max-lag", "LAG", "look no further: samples, pixels or a time", max_lag,
              [](const std::string& text) {
                const io::Duration lag = parse_duration(text);
                if (lag.value < 0) fail_expecting(text, "a lag from 0 up");
                return lag;
              });
  flags.text("--reference", "FILE", "take this as A, and each input as B", settings.reference);
}

double LagFlags::limit(double rate) const {
  if (max_lag && max_lag->in_seconds && rate == 0)
    throw Error(ErrorKind::input, "is an image, so --max-lag counts pixels; drop its unit");
  return max_lag ? max_lag->samples(rate) : HUGE_VAL;
}

LagInputs::LagInputs(Job& job)
    : a(job.inputs.open(index_of_a(job), io::ChannelChoice::mix)),
      b(job.inputs.paths().size() == 2 ? &job.inputs.open(1 - index_of_a(job), io::ChannelChoice::mix)
                                       : nullptr) {
  Inputs::reject_complex_signal(a);
  if (b != nullptr) Inputs::reject_complex_signal(*b);
  if (b != nullptr && (a.kind() == io::Kind::audio) != (b->kind() == io::Kind::audio))
    throw Error(ErrorKind::input,
                "is not of the same kind as " + a.name() + "; give two recordings or two images", b->name());
  job.inputs.reject_unfit_flags(a);
}

io::Column measured(const char* name, double value, double resolution) {
  return io::column_of(name, std::vector{std::round(value * resolution) / resolution + 0.0});
}

}  // namespace phasor::app

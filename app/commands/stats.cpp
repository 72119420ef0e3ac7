#include <array>

#include "run/job.hpp"

namespace phasor::app {
namespace {

class Stats final : public Command {
 public:
  void add_flags(FlagSet&, Settings&) override {}
  void run(Job&) const override { fail_usage("not built yet"); }
};

constexpr std::array stats_examples{
    Example{"", "phasor stats mics.wav"},
};

}  // namespace

extern const CommandEntry stats_command{"stats",
                                        "Level, clipping, silence, bandwidth and hum",
                                        "INPUT... [flags]",
                                        stats_examples,
                                        create<Stats>,
                                        render::Content::values};

}  // namespace phasor::app

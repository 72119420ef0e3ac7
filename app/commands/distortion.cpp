#include <array>

#include "run/job.hpp"

namespace phasor::app {
namespace {

class Distortion final : public Command {
 public:
  void add_flags(FlagSet&, Settings&) override {}
  void run(Job&) const override { fail_usage("not built yet"); }
};

constexpr std::array distortion_examples{
    Example{"", "phasor distortion mics.wav"},
};

}  // namespace

extern const CommandEntry distortion_command{"distortion",       "THD, SINAD, SFDR and ENOB of a tone",
                                             "INPUT... [flags]", distortion_examples,
                                             create<Distortion>, render::Content::drawing};

}  // namespace phasor::app

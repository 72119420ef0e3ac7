#include <array>

#include "run/job.hpp"

namespace phasor::app {
namespace {

class Response final : public Command {
 public:
  void add_flags(FlagSet&, Settings&) override {}
  void run(Job&) const override { fail_usage("not built yet"); }
};

constexpr std::array response_examples{
    Example{"", "phasor response mics.wav"},
};

}  // namespace

extern const CommandEntry response_command{"response",
                                           "What turned A into B: gain, phase and coherence",
                                           "A [B] [flags]",
                                           response_examples,
                                           create<Response>,
                                           render::Content::drawing,
                                           Operands::pair_or_each};

}  // namespace phasor::app

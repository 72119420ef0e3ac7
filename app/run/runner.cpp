#include "run/runner.hpp"

#include <filesystem>

#include "phasor/process.hpp"
#include "present/screen.hpp"
#include "run/batch.hpp"

namespace phasor::app {
namespace {

void check_settings(const Settings& settings, const std::optional<render::Terminal>& terminal) {
  if (settings.style.min_frequency >= settings.style.max_frequency)
    fail_usage("--min-frequency must be below --max-frequency");
  for (const Destination& output : settings.outputs) {
    if (settings.as && output.format && output.format->content == render::Content::sound)
      fail_usage("--as writes numbers, not " + std::string(output.format->name) + "; use raw, npy, c or csv");
    if (terminal && output.path == "-" && output.format && !output.format->is_printable) {
      fail_usage(std::string("a terminal cannot show ") + output.format->name +
                 "; add -o FILE, or redirect the output");
    }
    if (std::error_code absent; settings.keep_partial && !settings.operands.empty() &&
                                std::filesystem::equivalent(settings.operands[0], output.path, absent)) {
      fail_usage("--keep-partial could replace the input by a part of it; write to another file");
    }
  }
}

int run_alone(const Command& command, const Run& run) {
  if (run.settings.skip_existing && run.plan.has_all_outputs(0)) return 0;
  Engine engine(run.settings.engine);
  const int code = run_job(command, run, 0, engine);
  run.merged.finish(true);
  return code;
}

}  // namespace

int run_command(BoundCommand& bound) {
  Settings& settings = bound.settings;
  bound.command->prepare(settings);
  set_memory_limit(settings.max_memory);
  const Plan plan(bound.entry, settings);
  const std::optional<render::Terminal> terminal = output_terminal();
  check_settings(settings, terminal);
  if (plan.is_batch() && !settings.single_input_flag.empty()) {
    fail_usage(settings.single_input_flag + " is for one input, not a batch; run the inputs one by one");
  }
  process::handle_signals(false);
  process::fit_address_limit();

  Console console(settings.quiet);
  MergedOutputs merged(plan, settings);
  IdleFlags idle_flags(settings.given);
  const Run run{settings, plan, console, merged, idle_flags, terminal};
  const int code = plan.is_batch() ? run_batch(*bound.command, run) : run_alone(*bound.command, run);
  idle_flags.report(console);
  return code;
}

}  // namespace phasor::app

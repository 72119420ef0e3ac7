#pragma once

#include "run/inputs.hpp"
#include "run/outputs.hpp"

namespace phasor::app {

/// One input, or one pair, on its way through a command.
struct Job {
  Job(const Run& run, std::size_t index, Engine& its_engine)
      : settings(run.settings),
        engine(its_engine),
        messages(run.console, run.plan.name(index)),
        inputs(run, index, messages),
        outputs(run, index, engine, messages) {}

  /// The first input's, for titles and messages.
  const std::string& name() const { return messages.subject(); }

  const Settings& settings;
  Engine& engine;
  Messages messages;
  Inputs inputs;
  Outputs outputs;
  /// For a job that succeeds but has bad news.
  int exit_code = 0;
};

}  // namespace phasor::app

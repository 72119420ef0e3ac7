#pragma once

#include <optional>

#include "phasor/render/terminal.hpp"
#include "present/console.hpp"
#include "run/idle_flags.hpp"
#include "run/merged_outputs.hpp"

namespace phasor::app {

/// What the jobs of a run share.
struct Run {
  const Settings& settings;
  const Plan& plan;
  Console& console;
  MergedOutputs& merged;
  IdleFlags& idle_flags;
  /// Set if standard output is a terminal.
  std::optional<render::Terminal> terminal;
};

}  // namespace phasor::app

#pragma once

#include "run/run.hpp"

namespace phasor::app {

/// Runs one job of the plan to its end, and returns its exit code.
int run_job(const Command& command, const Run& run, std::size_t index, Engine& engine);

/// Runs all of them, several at a time. One that fails is reported, and the rest go on.
int run_batch(const Command& command, const Run& run);

}  // namespace phasor::app

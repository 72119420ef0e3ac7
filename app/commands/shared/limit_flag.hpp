#pragma once

#include <optional>

#include "phasor/render/limit.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// --limit, which gives each job a pass or a fail.
class LimitFlag {
 public:
  Flag& add_to(FlagSet& flags);
  /// Reads the file, once for all jobs.
  void prepare(Settings& settings);

  /// The result with the limits in its figure.
  render::Result shown_on(render::Result result) const;
  /// Delivers that. A result outside the limits gives a warning, and the exit code 1.
  void deliver(Job& job, render::Result result) const;

 private:
  std::string path_;
  std::optional<render::Limit> limit_;
};

}  // namespace phasor::app

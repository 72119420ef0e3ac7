#pragma once

#include "commands/filter_flags.hpp"
#include "phasor/filter.hpp"

namespace phasor::app {

/// The half of `filter` for signals.
class AudioFilterCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void prepare(Settings& settings, const FilterFlags& shared);
  void run(Job& job, io::Input& input, const FilterFlags& shared) const;

 private:
  AudioFilterOptions audio_;
};

}  // namespace phasor::app

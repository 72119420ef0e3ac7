#pragma once

#include "commands/filter_flags.hpp"

namespace phasor::app {

/// The half of `filter` for images and arrays.
class ImageFilterCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  /// Whether its own flags ask for any filtering.
  bool has_work() const;
  void prepare(Settings& settings, const FilterFlags& shared);
  void run(Job& job, io::Input& input, const FilterFlags& shared) const;

 private:
  std::string mask_path_;
};

}  // namespace phasor::app

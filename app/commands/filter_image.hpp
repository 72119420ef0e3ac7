#pragma once

#include <optional>
#include <string>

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
  std::optional<double> stripes_deg_;
  std::string psf_path_;
  std::size_t iterations_ = 0;
  double wiener_ = 0;
};

}  // namespace phasor::app

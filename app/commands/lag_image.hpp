#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "commands/lag_flags.hpp"
#include "phasor/image_lag.hpp"
#include "phasor/io/pages.hpp"

namespace phasor::app {

/// The half of `lag` for images and arrays. `align` measures through it too.
class ImageLagCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;

  ImageLagOptions options(const LagFlags& shared) const { return {shared.limit(0), rotation_}; }

 private:
  io::Table table_of(const std::vector<ImageLag>& lags) const;

  bool rotation_ = false;
};

/// Reads A and B side by side, since decoding them takes longer than measuring. The command needs
/// `further_bytes` for each pixel after measuring.
std::pair<io::Data, io::Data> load_image_pair(Job& job, const LagInputs& inputs, double further_bytes = 0);
/// Opens a stack, or says why the input is none.
std::unique_ptr<io::PageReader> open_stack(const Job& job, io::Input& input, double further_bytes = 0);

/// Measures B against A, and warns of a doubtful match.
ImageLag measure_image_pair(Job& job, const LagInputs& inputs, const ArrayView& a, const ArrayView& b,
                            const ImageLagOptions& options);
/// One warning for each kind of doubt, which lists its pages. `of_unrelated` says what became of those that
/// match nothing.
void warn_of_pages(Job& job, const std::vector<ImageLag>& lags, const std::string& of_unrelated = {});

}  // namespace phasor::app

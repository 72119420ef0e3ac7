#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "commands/shared/pair.hpp"
#include "phasor/image_lag.hpp"
#include "phasor/io/pages.hpp"

/// How `lag` and `align` read and measure images.
namespace phasor::app {

inline ImageLagOptions image_lag_options(const LagFlags& flags) { return {flags.limit(0), flags.rotation}; }

/// Reads A and B side by side, since decoding them takes longer than measuring. The command needs
/// `further_bytes` for each pixel after measuring.
std::pair<io::Data, io::Data> load_image_pair(Job& job, const Pair& inputs, double further_bytes = 0);
/// Opens a stack, or says why the input is none.
std::unique_ptr<io::PageReader> open_stack(io::Input& input, double further_bytes = 0);

/// Measures B against A, and warns of a doubtful match.
ImageLag measure_image_pair(Job& job, const Pair& inputs, const ArrayView& a, const ArrayView& b,
                            const ImageLagOptions& options);
/// One warning for each kind of doubt, which lists its pages. `of_unrelated` says what became of those that
/// match nothing.
void warn_of_pages(Job& job, const std::vector<ImageLag>& lags, const std::string& of_unrelated = {});

}  // namespace phasor::app

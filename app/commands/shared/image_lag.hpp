#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "commands/shared/pair.hpp"
#include "phasor/image_align.hpp"
#include "phasor/io/pages.hpp"

/// How `lag` and `align` read and measure images.
namespace phasor::app {

/// How to measure, with nothing to be moved.
inline StackOptions measuring_options(const LagFlags& flags) {
  return {.search = {.max_lag = flags.limit(0), .rotation = flags.rotation, .region = flags.region},
          .want_pages = false,
          .want_average = false,
          .against_previous = flags.against_previous};
}

/// Reads A and B side by side, since decoding them takes longer than measuring. `work` says what will be done
/// with them.
std::pair<io::Data, io::Data> load_image_pair(Job& job, const Pair& inputs, const StackOptions& work);

/// Measures B against A, and warns of a doubtful match.
ImageLag measure_image_pair(Job& job, const Pair& inputs, const io::Data& a, const io::Data& b,
                            const LagFlags& flags);

/// Measures the pages of a stack against the first, and moves them. The slices of a hyperstack's frame share
/// one lag.
class StackRun {
 public:
  /// Throws if the input is no stack.
  StackRun(Job& job, io::Input& input, StackOptions options, std::optional<std::size_t> guiding_channel);

  std::size_t count() const { return pages_->count(); }
  /// What the pages mean, without values.
  const io::Data& like() const { return like_; }
  /// Hands over the pages in order, and then warns of the doubtful ones.
  void for_each(const std::function<void(AlignedPage page)>& use);
  Array<float> average() const { return alignment_.average(); }

 private:
  /// On the mean of each frame's slices.
  std::vector<ImageLag> measure_frames();

  std::unique_ptr<io::PageReader> pages_;
  /// Until for_each takes it.
  std::optional<io::Data> first_;
  io::Data like_;
  std::optional<std::size_t> guiding_channel_;
  StackAlignment alignment_;
};

}  // namespace phasor::app

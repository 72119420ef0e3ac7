#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "phasor/io/input.hpp"
#include "run/messages.hpp"
#include "run/run.hpp"

namespace phasor::app {

/// The one or two files of a job, opened as the user's flags say.
class Inputs {
 public:
  Inputs(const Run& run, std::size_t job, Messages& messages);

  const std::vector<std::string>& paths() const { return paths_; }

  /// The user's reading options, with `by_default` where no channel was chosen.
  io::ReadOptions read_options(std::size_t input, io::ChannelChoice::Mode by_default,
                               double working_bytes = 0);
  io::Input& open(std::size_t input, io::ChannelChoice::Mode by_default, double working_bytes = 0);
  io::Input& open(std::size_t input, io::ReadOptions options);
  /// A further file, such as a mask.
  io::Input& open(const std::string& path, io::ReadOptions options);

  /// Refuses the flags that suit only the other kind of input.
  void reject_unfit_flags(io::Input& input) const;
  /// The user's, or with "auto" the file's.
  PixelSize pixel_size(const io::Data& data);
  static void reject_complex_signal(io::Input& input);
  /// Opens a signal as a stream of floats, or says why the input is none.
  static std::unique_ptr<io::AudioReader> require_signal(io::Input& input);
  /// Hands over each block, showing progress, until the end or an interruption under --keep-partial.
  void for_each_block(io::AudioReader& reader, const std::function<void(const ArrayView&)>& use) const;

 private:
  bool is_paged(std::size_t input) const { return page_ != nullptr && input < page_->stacks.size(); }
  std::string name_of_input(std::size_t input) const;

  const Run& run_;
  const Page* page_;
  Messages& messages_;
  std::vector<std::string> paths_;
  std::deque<io::Input> opened_;
};

}  // namespace phasor::app

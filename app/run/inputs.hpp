#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "phasor/io/input.hpp"
#include "phasor/io/pages.hpp"
#include "run/messages.hpp"
#include "run/run.hpp"

namespace phasor::app {

/// What becomes of an input's channels where the user has not chosen.
struct DefaultChannels {
  io::ChannelChoice::Mode of_signal;
  io::ChannelChoice::Mode of_image;
};

inline constexpr DefaultChannels mixed_channels{io::ChannelChoice::mix, io::ChannelChoice::mix};
inline constexpr DefaultChannels kept_channels{io::ChannelChoice::keep, io::ChannelChoice::keep};
/// A signal keeps its channels, and an image is mixed to grey.
inline constexpr DefaultChannels grey_or_channels{io::ChannelChoice::keep, io::ChannelChoice::mix};

/// The one or two files of a job, opened as the user's flags say.
class Inputs {
 public:
  Inputs(const Run& run, std::size_t job, Messages& messages);

  const std::vector<std::string>& paths() const { return paths_; }

  /// `working_bytes` is as in ReadOptions.
  io::Input& open(std::size_t input, DefaultChannels channels, double working_bytes = 0);
  /// The user's reading options, for a command that changes them before it opens the input.
  io::ReadOptions read_options(std::size_t input, io::ChannelChoice::Mode by_default);
  io::Input& open(std::size_t input, io::ReadOptions options);
  /// A file that a flag names, such as a mask. It may be opened any number of times.
  io::Input& open(const std::string& path, io::ReadOptions options);

  /// Those of the input, or under --stack of all the files.
  std::unique_ptr<io::PageReader> pages(io::Input& input);

  /// Refuses the flags that suit only the other kind of input.
  void reject_unfit_flags(io::Input& input) const;
  /// The user's, or with "auto" the file's.
  PixelSize pixel_size(const io::Data& data);
  static void reject_complex_signal(io::Input& input);

  /// Opens a signal as a stream that is read while the job computes, or says why the input is none. A
  /// recording gives its own integers, which are quickest, unless `as_floats`.
  std::unique_ptr<io::AudioReader> stream(io::Input& input, bool as_floats = false) const;
  /// Hands over each block, showing progress, until the end or an interruption under --keep-partial.
  void for_each_block(io::AudioReader& reader, const std::function<void(const ArrayView&)>& use);

  /// What the inputs were, for the flags that depend on that.
  Scopes scopes();

 private:
  bool is_paged(std::size_t input) const { return page_ != nullptr && input < page_->stacks.size(); }
  std::string name_of_input(std::size_t input) const;

  const Run& run_;
  const Page* page_;
  Messages& messages_;
  std::vector<std::string> paths_;
  std::deque<io::Input> opened_;
  bool has_streamed_ = false;
};

}  // namespace phasor::app

#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/io/pages.hpp"
#include "run/job.hpp"

/// Stacks flow through a command a page at a time, so that memory does not grow with their length.
namespace phasor::app {

/// Says what the command will allocate for each pixel of a page, so that a refusal comes before decoding and
/// states the whole need.
void state_image_memory(const Job& job, io::Input& input,
                        std::function<double(std::size_t height, std::size_t width)> bytes);

/// The pages of an image that have the first one's size and type; a warning counts the others. An array is
/// one page, whatever its axes.
class LikePages {
 public:
  LikePages(Job& job, io::Input& input);

  const io::Data& first() const { return first_; }
  /// Reads the pages through, unless for_each has.
  std::size_t count();
  void for_each(const std::function<void(const io::Data& page)>& use);

 private:
  Job& job_;
  std::unique_ptr<io::PageReader> reader_;
  io::Data first_;
  std::optional<std::size_t> count_;
};

/// Other values, with what the file said of the image.
io::Data with_values(const io::Data& image, AnyArray values);

/// Writes pages to the outputs of -o as they come, if all of those can take them so. Otherwise it gathers
/// them.
class PageOutputs {
 public:
  PageOutputs(Job& job, std::size_t count) : job_(job), count_(count) {}

  void add(io::Data page);
  /// The whole stack, if it is still to be delivered.
  std::optional<io::Data> finish();

 private:
  void open_streams(const io::Data& first);
  void gather(const io::Data& page);

  Job& job_;
  std::size_t count_;
  std::size_t added_ = 0;
  std::list<io::TiffWriter> tiffs_;
  std::vector<io::Sink*> arrays_;
  std::optional<io::Data> gathered_;
};

}  // namespace phasor::app

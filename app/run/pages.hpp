#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "phasor/io/pages.hpp"
#include "run/job.hpp"

/// Stacks flow through a command a page at a time, so that memory does not grow with their length.
namespace phasor::app {

/// Says how much the command will allocate for a page, so that a refusal comes before decoding and states the
/// whole need.
void state_page_memory(io::Input& input, std::function<double(std::size_t height, std::size_t width)> bytes);

/// The type and the number of channels of a page once it is read, by the file's header.
struct PageForm {
  explicit PageForm(io::Input& input);

  ElementType type = ElementType::float64;
  std::size_t channels = 1;
  /// For each pixel, with the channels that it was mixed from.
  std::size_t reading_bytes = 0;
};

/// The pages of an image or an array that have the first one's size and type; a warning counts the others.
class UniformPages {
 public:
  UniformPages(Job& job, io::Input& input);

  const io::Data& first() const { return first_; }
  /// The axes that the pages fill: none where `first` is everything. For an image this reads the pages
  /// through, unless for_each has.
  Shape axes();
  void for_each(const std::function<void(const io::Data& page)>& use);

 private:
  Job& job_;
  std::string name_;
  std::optional<Shape> axes_;
  std::unique_ptr<io::PageReader> reader_;
  io::Data first_;
};

}  // namespace phasor::app

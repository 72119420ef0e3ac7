#include "run/pages.hpp"

namespace phasor::app {
namespace {

/// A last axis that is no longer holds colours or pairs, and the planes would be slivers.
constexpr std::size_t most_colours = 4;

/// The axes before the last two, of an NPY that is worth reading a plane at a time.
std::optional<Shape> axes_of_stack(io::Input& input) {
  const io::ReadOptions& options = input.options();
  const bool is_part = options.page || (options.channel.mode != io::ChannelChoice::mix &&
                                        options.channel.mode != io::ChannelChoice::keep);
  if (is_part || input.metadata().format != "npy") return std::nullopt;
  const Shape shape = input.describe().shape;
  if (shape.size() < 3 || shape.back() <= most_colours || checked_size(shape) == 0) return std::nullopt;
  return Shape(shape.begin(), shape.end() - 2);
}

}  // namespace

void state_page_memory(io::Input& input, std::function<double(std::size_t height, std::size_t width)> bytes) {
  input.options().working_bytes = 0;
  input.options().working_bytes_at = [bytes = std::move(bytes)](std::size_t height, std::size_t width) {
    return bytes(height, width) / static_cast<double>(std::max<std::size_t>(1, height * width));
  };
}

PageForm::PageForm(io::Input& input) {
  const io::Description file = input.describe();
  type = element_type_named(file.type).value_or(type);
  channels = file.channels.value_or(1);
  reading_bytes = channels * size_of(type);
  const auto mode = input.options().channel.mode;
  if (channels == 1 || mode == io::ChannelChoice::keep || mode == io::ChannelChoice::all) return;
  channels = 1;
  if (mode == io::ChannelChoice::mix && fits_float32(type)) type = ElementType::float32;
  reading_bytes += size_of(type);
}

UniformPages::UniformPages(Job& job, io::Input& input)
    : job_(job),
      name_(input.name()),
      axes_(axes_of_stack(input)),
      reader_(axes_ || input.kind() == io::Kind::image ? input.pages() : nullptr),
      first_(reader_ ? reader_->read(0) : input.load()) {
  if (reader_ && reader_->count() == 1) reader_.reset();
}

Shape UniformPages::axes() {
  if (!axes_) for_each([](const io::Data&) {});
  return axes_.value_or(Shape{});
}

void UniformPages::for_each(const std::function<void(const io::Data& page)>& use) {
  const std::size_t all = reader_ ? reader_->count() : 1;
  std::size_t alike = 1;
  use(first_);
  for (std::size_t index = 1; index < all; ++index) {
    const io::Data page = reader_->read(index);
    if (page.values.shape() != first_.values.shape() || page.stored_type != first_.stored_type) continue;
    about(name_ + ", page " + std::to_string(index), [&] { use(page); });
    ++alike;
  }
  if (axes_) return;
  if (alike < all) {
    job_.messages.warn({codes::unlike_pages, "left out " + counted(all - alike, "page") +
                                                 " whose size or type is not the first one's"});
  }
  axes_ = alike > 1 ? Shape{alike} : Shape{};
}

}  // namespace phasor::app

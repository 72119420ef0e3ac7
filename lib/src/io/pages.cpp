#include "io/pages.hpp"

#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/npy/npy.hpp"
#include "phasor/io/input.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct PageSource {
  std::size_t count;
  /// Safe to call from several threads.
  std::function<Data(std::size_t page)> read;
};

/// Adds what all kinds of stack share: the choice of one page, the crop, and the file's name in errors.
class ChosenPages : public PageReader {
 public:
  ChosenPages(std::string name, PageSource source, const ReadOptions& options)
      : name_(std::move(name)), source_(std::move(source)), only_(options.page), crop_(options.crop) {
    if (only_) require_page(*only_, source_.count);
  }

  std::size_t count() const override { return only_ ? 1 : source_.count; }

  Data read(std::size_t page) override {
    return about(name_, [&] {
      require_page(page, count());
      Data data = source_.read(only_.value_or(page));
      if (crop_) crop_to(data, *crop_);
      return data;
    });
  }

 private:
  static void require_page(std::size_t page, std::size_t count) {
    if (page < count) return;
    throw Error(
        ErrorKind::input, codes::no_such_page,
        "has " + counted(count, "page") + ", counted from 0, so it has no page " + std::to_string(page));
  }

  std::string name_;
  PageSource source_;
  std::optional<std::size_t> only_;
  std::optional<Rectangle> crop_;
};

PageSource image_pages(std::shared_ptr<RasterStack> stack, std::string format, const ReadOptions& options) {
  const std::size_t count = stack->count();
  return {count, [stack = std::move(stack), decoding = std::make_shared<std::mutex>(),
                  format = std::move(format), options](std::size_t page) {
            std::unique_lock lock(*decoding);
            Raster raster = stack->describe(page);
            raster.admit(request_for(options));
            raster.pixels = Buffer(raster.byte_size());
            stack->read(page, raster.pixels.data());
            lock.unlock();
            Data data = upright_image(std::move(raster), options);
            data.format = format;
            return data;
          }};
}

Shape last_two_axes(const Shape& shape) { return {shape.end() - 2, shape.end()}; }

PageSource npy_pages(Source& source, const NpyHeader& header) {
  source.spool();
  const RawArray& layout = header.layout;
  if (source.ready(header.data_offset, 0) < checked_size(layout.shape, size_of(layout.type))) fail_cut_off();
  return {checked_size({layout.shape.begin(), layout.shape.end() - 2}), [&source, header](std::size_t page) {
            Data data;
            data.format = "npy";
            data.stored_type = header.layout.type;
            data.values = AnyArray(data.stored_type, last_two_axes(header.layout.shape));
            const std::size_t size = data.values.byte_size();
            if (source.read(header.data_offset + page * size, data.values.bytes(), size) < size)
              fail_cut_off();
            if (header.layout.big_endian) swap_elements(data.values.bytes(), size, data.stored_type);
            return data;
          }};
}

PageSource pages_in_memory(Data loaded) {
  const Shape& shape = loaded.values.shape();
  const bool is_stack = loaded.kind == Kind::array && shape.size() > 2 && loaded.values.size() > 0;
  const Shape page_shape = is_stack ? last_two_axes(shape) : shape;
  const std::size_t count = is_stack ? loaded.values.size() / checked_size(page_shape) : 1;
  return {count, [whole = std::make_shared<const Data>(std::move(loaded)), page_shape](std::size_t page) {
            Data data;
            data.kind = whole->kind;
            data.format = whole->format;
            data.has_channel_axis = whole->has_channel_axis;
            data.stored_type = whole->stored_type;
            data.calibration = whole->calibration;
            data.is_column = whole->is_column;
            data.frequencies = whole->frequencies;
            data.calibration_is_dpi = whole->calibration_is_dpi;
            data.white = whole->white;
            data.values = AnyArray(whole->values.type(), page_shape);
            const std::size_t size = data.values.byte_size();
            std::copy_n(whole->values.bytes() + page * size, size, data.values.bytes());
            return data;
          }};
}

}  // namespace

std::unique_ptr<PageReader> Input::pages() {
  return about(name_, [&]() -> std::unique_ptr<PageReader> {
    const auto chosen = [&, options = options_](PageSource source) {
      return std::make_unique<ChosenPages>(name_, std::move(source), options);
    };
    const bool picks_channel =
        options_.channel.mode == ChannelChoice::index || options_.channel.mode == ChannelChoice::alpha;
    if (format_ != nullptr && format_->name == std::string_view("npy") && !array_ && options_.rate == 0 &&
        !picks_channel) {
      reject_misplaced_options(Kind::array);
      const NpyHeader header = read_npy_header(*source_);
      if (header.layout.shape.size() > 2 && checked_size(header.layout.shape) > 0 && !header.fortran_order)
        return chosen(npy_pages(*source_, header));
    }
    if (kind() == Kind::audio) fail_page_of_audio();
    if (format_ != nullptr && format_->open_stack != nullptr) {
      reject_misplaced_options(Kind::image);
      return chosen(image_pages(format_->open_stack(*source_, options_.warn), format_->name, options_));
    }
    options_.page.reset();
    if (std::exchange(options_.crop, std::nullopt)) {
      options_.working_bytes = 0;
      options_.working_bytes_at = {};
    }
    return chosen(pages_in_memory(load()));
  });
}

void fail_page_of_audio() {
  throw Error(ErrorKind::input, codes::page_of_audio, "is a signal, which has no pages");
}

void crop_to(Data& data, const Rectangle& box) {
  Shape shape = data.values.shape();
  if (shape.size() == 1) shape.insert(shape.begin(), 1);
  const std::size_t width = std::exchange(shape.back(), box.width);
  const std::size_t height = std::exchange(shape[shape.size() - 2], box.height);
  if (box.width == 0 || box.height == 0) throw Error(ErrorKind::usage, "the crop has no width or no height");
  if (box.x >= width || box.width > width - box.x || box.y >= height || box.height > height - box.y) {
    throw Error(ErrorKind::input, codes::crop_outside,
                "is " + std::to_string(width) + " wide and " + std::to_string(height) +
                    " high, and the crop reaches outside it");
  }
  const std::size_t size = size_of(data.values.type());
  std::byte* bytes = data.values.bytes();
  for (std::size_t row = 0, rows = checked_size(shape) / box.width; row < rows; ++row) {
    const std::size_t from = (row / box.height * height + box.y + row % box.height) * width + box.x;
    std::memmove(bytes + row * box.width * size, bytes + from * size, box.width * size);
  }
  data.values.resize(shape);
  data.frequencies.clear();
}

}  // namespace phasor::io

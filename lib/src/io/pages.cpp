#include "io/pages.hpp"

#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "io/bytes.hpp"
#include "io/npy/npy.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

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
      if (only_) data.stack = {};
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

Shape last_two_axes(const Shape& shape) { return {shape.end() - 2, shape.end()}; }

}  // namespace

std::unique_ptr<PageReader> choose_pages(std::string name, PageSource source, const ReadOptions& options) {
  return std::make_unique<ChosenPages>(std::move(name), std::move(source), options);
}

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

std::optional<PageSource> npy_pages(Source& source) {
  const NpyHeader header = read_npy_header(source);
  const RawArray& layout = header.layout;
  if (layout.shape.size() <= 2 || checked_size(layout.shape) == 0 || header.fortran_order)
    return std::nullopt;
  source.spool();
  if (source.ready(header.data_offset, 0) < checked_size(layout.shape, size_of(layout.type))) fail_cut_off();
  const auto read = [&source, header](std::size_t page) {
    Data data;
    data.format = "npy";
    data.stored_type = header.layout.type;
    data.values = AnyArray(data.stored_type, last_two_axes(header.layout.shape));
    const std::size_t size = data.values.byte_size();
    if (source.read(header.data_offset + page * size, data.values.bytes(), size) < size) fail_cut_off();
    if (header.layout.big_endian) swap_elements(data.values.bytes(), size, data.stored_type);
    return data;
  };
  return PageSource{checked_size({layout.shape.begin(), layout.shape.end() - 2}), read};
}

PageSource pages_in_memory(Data loaded) {
  const Shape& shape = loaded.values.shape();
  const bool is_stack = loaded.kind == Kind::array && shape.size() > 2 && loaded.values.size() > 0;
  const Shape page_shape = is_stack ? last_two_axes(shape) : shape;
  const std::size_t count = is_stack ? loaded.values.size() / checked_size(page_shape) : 1;
  return {count, [whole = std::make_shared<const Data>(std::move(loaded)), page_shape](std::size_t page) {
            Data data = whole->with_values(AnyArray(whole->values.type(), page_shape));
            const std::size_t size = data.values.byte_size();
            std::copy_n(whole->values.bytes() + page * size, size, data.values.bytes());
            return data;
          }};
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
  if (!box.lies_within(height, width)) {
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

#include "commands/stacks.hpp"

#include <algorithm>
#include <string_view>

#include "phasor/io/npy.hpp"

namespace phasor::app {

void state_image_memory(const Job& job, io::Input& input,
                        std::function<double(std::size_t height, std::size_t width)> bytes) {
  // Each thread of a transform holds a few dozen lines.
  constexpr double line_bytes = 640;
  const double threads = job.settings.engine.threads > 0 ? job.settings.engine.threads : usable_cores();
  input.options().working_bytes = 0;
  input.options().working_bytes_at = [threads, bytes = std::move(bytes)](std::size_t height,
                                                                         std::size_t width) {
    constexpr double most_scratch = 8;
    return bytes(height, width) +
           std::min(most_scratch, threads * line_bytes / static_cast<double>(std::min(height, width)));
  };
}

LikePages::LikePages(Job& job, io::Input& input)
    : job_(job),
      reader_(input.kind() == io::Kind::image ? input.pages() : nullptr),
      first_(reader_ ? reader_->read(0) : input.load()) {
  if (reader_ && reader_->count() == 1) reader_.reset();
}

std::size_t LikePages::count() {
  if (!count_) for_each([](const io::Data&) {});
  return count_.value_or(1);
}

void LikePages::for_each(const std::function<void(const io::Data& page)>& use) {
  const std::size_t all = reader_ ? reader_->count() : 1;
  std::size_t alike = 1;
  use(first_);
  for (std::size_t index = 1; index < all; ++index) {
    const io::Data page = reader_->read(index);
    if (page.values.shape() != first_.values.shape() || page.stored_type != first_.stored_type) continue;
    use(page);
    ++alike;
  }
  if (!count_ && alike < all)
    job_.messages.warn({codes::unlike_pages, "left out " + counted(all - alike, "page") +
                                                 " whose size or type is not the first one's"});
  count_ = alike;
}

io::Data with_values(const io::Data& image, AnyArray values) {
  io::Data data;
  data.kind = image.kind;
  data.format = image.format;
  data.values = std::move(values);
  data.has_channel_axis = image.has_channel_axis;
  data.stored_type = image.stored_type;
  data.calibration = image.calibration;
  data.is_column = image.is_column;
  data.white = image.white;
  data.separate_channels = image.separate_channels;
  data.calibration_is_dpi = image.calibration_is_dpi;
  return data;
}

void PageOutputs::open_streams(const io::Data& first) {
  const auto format_of = [&](const Destination& output) {
    return std::string_view(output.format_or(render::format_like(first.format, false)).name);
  };
  // An array has its channels before its pages.
  const auto can_stream = [&](const Destination& output) {
    return !job_.outputs.is_view(output) && !job_.outputs.is_merged(output) &&
           (format_of(output) == "tif" || (format_of(output) == "npy" && !first.has_channel_axis));
  };
  if (job_.settings.as) return;
  const auto& outputs = job_.outputs.destinations();
  if (!std::ranges::all_of(
          outputs, [&](const Destination& output) { return !output.role.empty() || can_stream(output); }))
    return;
  for (const Destination& output : outputs) {
    if (!output.role.empty()) continue;
    io::Sink& sink = job_.outputs.take(output);
    if (format_of(output) == "tif") {
      tiffs_.emplace_back(sink, io::TiffOptions{count_, first.calibration, first.separate_channels});
      continue;
    }
    io::write_npy_header(sink, first.values.type(),
                         {count_, first.values.shape()[0], first.values.shape()[1]});
    arrays_.push_back(&sink);
  }
}

void PageOutputs::gather(const io::Data& page) {
  const std::size_t channels = page.has_channel_axis ? page.values.shape().front() : 1;
  if (!gathered_) {
    Shape shape = page.values.shape();
    shape.insert(shape.end() - 2, count_);
    gathered_ = with_values(page, AnyArray(page.values.type(), shape));
  }
  const std::size_t size = page.values.byte_size() / channels;
  for (std::size_t channel = 0; channel < channels; ++channel)
    std::copy_n(page.values.bytes() + channel * size, size,
                gathered_->values.bytes() + (channel * count_ + added_) * size);
}

void PageOutputs::add(io::Data page) {
  if (count_ == 1) {
    gathered_ = std::move(page);
    return;
  }
  if (added_ == 0) open_streams(page);
  if (tiffs_.empty() && arrays_.empty()) gather(page);
  for (io::TiffWriter& tiff : tiffs_) tiff.write(page.values);
  for (io::Sink* sink : arrays_)
    sink->write({reinterpret_cast<const char*>(page.values.bytes()), page.values.byte_size()});
  ++added_;
}

std::optional<io::Data> PageOutputs::finish() {
  for (io::TiffWriter& tiff : tiffs_) tiff.finish();
  return std::move(gathered_);
}

}  // namespace phasor::app

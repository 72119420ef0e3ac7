#include "run/whole_signal.hpp"

namespace phasor::app {

double reading_bytes(const io::AudioFormat& format) {
  constexpr double blocks_read_ahead = 3 << 20;
  const std::optional<std::uint64_t> frames = known_frames(format);
  if (!frames) return blocks_read_ahead;
  return std::min(blocks_read_ahead,
                  2 * sizeof(double) * static_cast<double>(*frames) * static_cast<double>(format.channels));
}

WholeSignal::WholeSignal(io::Input& input) : input_(input) {
  if (!input.is_array()) {
    reader_ = input.stream(true);
    format_ = reader_->format();
    return;
  }
  data_ = input.load();
  const Shape& shape = data_.values.shape();
  format_.rate = data_.rate;
  format_.channels = shape.size() < 2 ? 1 : shape.front();
  format_.type = fits_float32(data_.values.type()) ? ElementType::float32 : ElementType::float64;
  format_.frames = shape.empty() ? 1 : shape.back();
  format_.frames_are_exact = true;
}

double WholeSignal::bytes() const {
  if (!reader_) return 0;
  return static_cast<double>(sure_frames(format_)) *
             static_cast<double>(format_.channels * size_of(format_.type)) +
         reading_bytes(format_) / 2;
}

io::Data WholeSignal::load(Job& job) {
  return about(input_.name(), [&] {
    if (reader_) {
      io::AudioCollector collector(format_.type, format_.channels, sure_frames(format_));
      job.inputs.for_each_block(*reader_, [&](const ArrayView& block) { collector.add(block); });
      data_.values = collector.take();
      if (format_.channels == 1) data_.values.resize({data_.values.size()});
      data_.rate = format_.rate;
    } else if (data_.values.type() != format_.type) {
      data_.values = converted(data_.values, format_.type).values;
    }
    require_samples(data_.values);
    if (!reader_ || !is_integer(io::block_type(format_.encoding))) require_finite(data_.values);
    return std::move(data_);
  });
}

}  // namespace phasor::app

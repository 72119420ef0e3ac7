#include <cstring>
#include <utility>

#include "phasor/io/audio.hpp"

namespace phasor::io {
namespace {

/// `fixed` is the number of channels where the compiler is to know it, and otherwise 0.
template <std::size_t fixed, class From, class To>
void spread_over_rows(const From* __restrict frames, std::size_t count, std::size_t channels, To scale,
                      To* __restrict rows, std::size_t row_length) {
  const std::size_t step = fixed > 0 ? fixed : channels;
  for (std::size_t channel = 0; channel < step; ++channel) {
    for (std::size_t i = 0; i < count; ++i)
      rows[channel * row_length + i] = static_cast<To>(frames[i * step + channel]) * scale;
  }
}

template <class To>
void append_to_rows(const ArrayView& block, AnyArray& rows, std::size_t filled) {
  const std::size_t channels = rows.shape()[0];
  const auto spread = [&]<class From>(const From* frames) {
    if (frames == nullptr) return false;
    const auto loop = channels == 1   ? spread_over_rows<1, From, To>
                      : channels == 2 ? spread_over_rows<2, From, To>
                                      : spread_over_rows<0, From, To>;
    loop(frames, block.shape[0], channels, static_cast<To>(1 / full_scale(block.type)),
         reinterpret_cast<To*>(rows.bytes()) + filled, rows.shape()[1]);
    return true;
  };
  if (!spread(block.as<std::int16_t>()) && !spread(block.as<std::int32_t>()) && !spread(block.as<To>()))
    spread(Array<To>(block).data());
}

}  // namespace

AudioCollector::AudioCollector(ElementType type, std::size_t channels, std::size_t expected_frames)
    : rows_(type, {channels, expected_frames}) {
  if (type != ElementType::float32 && type != ElementType::float64)
    throw Error(ErrorKind::usage,
                "audio is gathered as float32 or float64, not " + std::string(name_of(type)));
}

void AudioCollector::add(const ArrayView& block) {
  if (block.size() == 0) return;
  const std::size_t count = block.shape.at(0);
  if (block.size() != count * rows_.shape()[0])
    throw Error(ErrorKind::usage,
                "a block of " + format_shape(block.shape) + " does not have the collector's channels");
  // Growing by a quarter moves each sample about five times in all.
  if (count_ + count > rows_.shape()[1]) set_row_length(count_ + count + count_ / 4);
  (rows_.type() == ElementType::float32 ? append_to_rows<float> : append_to_rows<double>)(block, rows_,
                                                                                          count_);
  count_ += count;
}

void AudioCollector::set_row_length(std::size_t length) {
  const std::size_t channels = rows_.shape()[0];
  const std::size_t old = rows_.shape()[1];
  const std::size_t size = size_of(rows_.type());
  if (length == old) return;
  if (length > old) rows_.resize({channels, length});
  for (std::size_t i = 1; i < channels && count_ > 0; ++i) {
    const std::size_t row = length > old ? channels - i : i;
    std::memmove(rows_.bytes() + row * length * size, rows_.bytes() + row * old * size, count_ * size);
  }
  rows_.resize({channels, length});
}

AnyArray AudioCollector::take() {
  set_row_length(count_);
  count_ = 0;
  return std::exchange(rows_, AnyArray(rows_.type(), {rows_.shape()[0], 0}));
}

}  // namespace phasor::io

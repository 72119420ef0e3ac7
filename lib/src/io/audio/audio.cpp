#include <array>
#include <cstring>
#include <utility>

#include "io/audio/readers.hpp"
#include "phasor/error.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {
namespace {

struct EncodingFacts {
  std::string_view name;
  std::size_t bytes;
  ElementType block;
};

const EncodingFacts& facts_of(Encoding encoding) {
  using enum ElementType;
  static constexpr std::array<EncodingFacts, 9> facts{{{"uint8", 1, int16},
                                                       {"int8", 1, int16},
                                                       {"int16", 2, int16},
                                                       {"int24", 3, int32},
                                                       {"int32", 4, int32},
                                                       {"float32", 4, float32},
                                                       {"float64", 8, float64},
                                                       {"mulaw", 1, int16},
                                                       {"alaw", 1, int16}}};
  return facts[static_cast<std::size_t>(encoding)];
}

class MemoryReader final : public AudioReader {
 public:
  MemoryReader(AnyArray signal, double rate, bool as_pcm) {
    const Shape& shape = signal.shape();
    if (shape.size() > 2 || is_complex(signal.type()) || shape.front() == 0) {
      throw Error(ErrorKind::input,
                  "is " + format_shape(shape) + " " + std::string(name_of(signal.type())) +
                      ", not a real signal of [samples] or [channels, samples], so it cannot be audio");
    }
    const bool pcm = as_pcm && (signal.type() == ElementType::int16 || signal.type() == ElementType::int32);
    format_.rate = rate;
    format_.channels = shape.size() == 2 ? shape[0] : 1;
    format_.frames = shape.back();
    format_.frames_are_exact = true;
    format_.encoding =
        pcm ? (signal.type() == ElementType::int16 ? Encoding::s16 : Encoding::s32) : Encoding::f32;
    format_.type = pcm                           ? signal.type()
                   : fits_float32(signal.type()) ? ElementType::float32
                                                 : ElementType::float64;
    rows_ = signal.type() != format_.type ? converted(signal, format_.type).values : std::move(signal);
    rows_.resize({format_.channels, rows_.size() / format_.channels});
  }

  ArrayView next() override {
    const std::size_t first = position_;
    position_ = std::min(first + block_frames(format_), rows_.shape()[1]);
    if (position_ == first) return {nullptr, format_.type, {0, format_.channels}};
    return block_ = transposed(slice_of(rows_, 1, first, position_), {1, 0});
  }

 private:
  AnyArray rows_;
  AnyArray block_;
  std::size_t position_ = 0;
};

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

std::size_t bytes_of(Encoding encoding) { return facts_of(encoding).bytes; }
std::string_view name_of(Encoding encoding) { return facts_of(encoding).name; }
ElementType block_type(Encoding encoding) { return facts_of(encoding).block; }

double full_scale(ElementType type) {
  return type == ElementType::int16 ? 0x1p15 : type == ElementType::int32 ? 0x1p31 : 1;
}

AnyArray normalised(const ArrayView& block, ElementType type) {
  const auto as = [&]<class T>(T scale) -> AnyArray {
    Array<T> values(block);
    if (scale == 1) return values;
    for (T& value : values) value *= scale;
    return values;
  };
  const double scale = 1 / full_scale(block.type);
  return type == ElementType::float32 ? as(static_cast<float>(scale)) : as(scale);
}

std::size_t block_frames(const AudioFormat& format) {
  constexpr std::size_t block_bytes = 1 << 17;
  return std::max<std::size_t>(1, block_bytes / size_of(format.type) / format.channels);
}

void fail_unlike_streams(const std::string& time) {
  throw Error(ErrorKind::input, "joins streams of different rates, channels or depths at " + time +
                                    "; convert it: ffmpeg -i FILE out.wav");
}

std::unique_ptr<AudioReader> read_from_memory(AnyArray signal, double rate, bool as_pcm) {
  return std::make_unique<MemoryReader>(std::move(signal), rate, as_pcm);
}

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

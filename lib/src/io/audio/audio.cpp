#include "io/audio/readers.hpp"

#include <array>

#include "phasor/error.hpp"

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
    if (signal.type() != format_.type) signal = converted(signal, format_.type).values;
    frames_ = format_.channels > 1 ? transposed(signal, {1, 0}) : std::move(signal);
  }

  ArrayView next() override {
    const std::size_t count = std::min(block_frames(format_), frames_.size() / format_.channels - position_);
    const std::byte* start = frames_.bytes() + position_ * format_.channels * size_of(format_.type);
    position_ += count;
    return {start, format_.type, {count, format_.channels}};
  }

 private:
  AnyArray frames_;
  std::size_t position_ = 0;
};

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
  return std::max<std::size_t>(1, (1 << 17) / size_of(format.type) / format.channels);
}

void fail_unlike_streams(const std::string& time) {
  throw Error(ErrorKind::input, "joins streams of different rates, channels or depths at " + time +
                                    "; convert it: ffmpeg -i FILE out.wav");
}

std::unique_ptr<AudioReader> read_from_memory(AnyArray signal, double rate, bool as_pcm) {
  return std::make_unique<MemoryReader>(std::move(signal), rate, as_pcm);
}

}  // namespace phasor::io

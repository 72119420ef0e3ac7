#include "io/audio/iq.hpp"

#include <algorithm>

#include "io/audio/readers.hpp"

namespace phasor::io {
namespace {

class RadioReader final : public AudioReader {
 public:
  explicit RadioReader(std::unique_ptr<AudioReader> pairs) : pairs_(std::move(pairs)) {
    format_ = pairs_->format();
    format_.is_iq = true;
    if (format_.encoding != Encoding::u8) return;
    format_.encoding = Encoding::f32;
    format_.type = ElementType::float32;
  }

  ArrayView next() override {
    ArrayView block = pairs_->next();
    if (block.type == format_.type) return block;
    // Audio centres a byte on 128, and gives it as (byte - 128) * 256. A radio centres it on 127.5.
    const auto* samples = block.as<std::int16_t>();
    centred_.resize(block.shape);
    std::transform(samples, samples + centred_.size(), centred_.begin(),
                   [](std::int16_t sample) { return static_cast<float>(sample + 128) / (127.5F * 256); });
    return centred_;
  }

 private:
  std::unique_ptr<AudioReader> pairs_;
  Array<float> centred_;
};

class ComplexReader final : public AudioReader {
 public:
  ComplexReader(AnyArray signal, double rate) : signal_(std::move(signal)) {
    require_samples(signal_);
    if (std::ranges::max(signal_.shape()) != signal_.size()) {
      throw Error(ErrorKind::input, codes::no_such_channel,
                  "is " + format_shape(signal_.shape()) + ", but a complex signal has one axis");
    }
    const bool narrow = fits_float32(signal_.type());
    format_.rate = rate;
    format_.channels = 2;
    format_.encoding = narrow ? Encoding::f32 : Encoding::f64;
    format_.type = block_type(format_.encoding);
    format_.frames = signal_.size();
    format_.frames_are_exact = true;
    format_.is_iq = true;
  }

  ArrayView next() override {
    const std::size_t count = std::min(block_frames(format_), signal_.size() - position_);
    const std::byte* start = signal_.bytes() + position_ * size_of(signal_.type());
    position_ += count;
    return {start, format_.type, {count, 2}};
  }

 private:
  AnyArray signal_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<AudioReader> read_as_iq(std::unique_ptr<AudioReader> pairs) {
  return std::make_unique<RadioReader>(std::move(pairs));
}

std::unique_ptr<AudioReader> read_complex(AnyArray signal, double rate) {
  return std::make_unique<ComplexReader>(std::move(signal), rate);
}

}  // namespace phasor::io

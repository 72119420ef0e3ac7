#include <cmath>

#include "core/visit.hpp"
#include "io/audio/readers.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::uint64_t whole_samples(const Duration& duration, double rate) {
  return static_cast<std::uint64_t>(std::clamp(std::round(duration.samples(rate)), 0.0, 0x1p62));
}

/// Editors place a Broadcast WAV on their timeline by the time of its first sample.
void move_time_reference(AudioFormat& format, std::uint64_t by) {
  constexpr std::size_t reference_at = 338;
  for (MetadataBlock& block : format.blocks) {
    if (block.id == "bext" && block.body.size() >= reference_at + 8) {
      block.body.replace(reference_at, 8, as_little(little(block.body, reference_at, 8) + by, 8));
    }
  }
}

template <class To, class From>
void mix_down(const From* frames, std::size_t count, std::size_t channels, double scale, To* out) {
  const auto gain = static_cast<To>(scale / static_cast<double>(channels));
  if (channels == 2) {
    for (std::size_t i = 0; i < count; ++i)
      out[i] = (static_cast<To>(frames[2 * i]) + static_cast<To>(frames[2 * i + 1])) * gain;
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    double sum = 0;
    for (std::size_t channel = 0; channel < channels; ++channel) sum += frames[i * channels + channel];
    out[i] = static_cast<To>(sum * scale / static_cast<double>(channels));
  }
}

class Selection final : public AudioReader {
 public:
  Selection(std::unique_ptr<AudioReader> reader, const ReadOptions& options, bool floating)
      : reader_(std::move(reader)) {
    format_ = reader_->format();
    const ChannelChoice& choice = options.channel;
    if (choice.mode == ChannelChoice::alpha || choice.is_colour)
      throw Error(ErrorKind::input, codes::no_such_channel, "is audio, which has no colours");
    if (choice.mode == ChannelChoice::index && choice.number >= format_.channels) {
      throw Error(ErrorKind::input, codes::no_such_channel,
                  "has " + counted(format_.channels, "channel") + ", counted from 0");
    }
    mixes_ = choice.mode == ChannelChoice::mix && format_.channels > 1;
    if (choice.mode == ChannelChoice::index && format_.channels > 1) picked_ = choice.number;
    if (mixes_ || picked_) {
      format_.channels = 1;
      format_.labels = {{picked_.value_or(0)}};
      format_.channel_mask = 0;
      std::erase_if(format_.blocks,
                    [](const MetadataBlock& block) { return block.id == "fmt " || block.id == "chna"; });
    }
    if (floating || mixes_) format_.type = options.precise ? ElementType::float64 : format_.value_type();
    if (options.start) to_skip_ = whole_samples(*options.start, format_.rate);
    if (options.duration) left_ = whole_samples(*options.duration, format_.rate);
    if (format_.frames)
      format_.frames = std::min(left_, *format_.frames - std::min(*format_.frames, to_skip_));
    move_time_reference(format_, to_skip_);
    format_.first_frame = start_ = to_skip_;
  }

  ArrayView next() override {
    const ArrayView block = in_range();
    const std::size_t count = block.shape[0];
    if (mixes_) return mixed(block);
    ArrayView chosen = block;
    if (picked_) {
      held_ = AnyArray(block.type, {count, 1});
      visit_size(block.type, [&]<class T>(T) {
        for (std::size_t i = 0; i < count; ++i)
          reinterpret_cast<T*>(held_.bytes())[i] =
              static_cast<const T*>(block.data)[i * block.shape[1] + *picked_];
      });
      chosen = held_;
    }
    return chosen.type == format_.type ? chosen : (held_ = normalised(chosen, format_.type)).view();
  }

 private:
  ArrayView in_range() {
    const AudioFormat& source = reader_->format();
    while (left_ > 0) {
      ArrayView block = reader_->next();
      if (block.shape[0] == 0 && start_ > 0 && !started_) {
        throw Error(ErrorKind::input, codes::start_beyond_end,
                    "lasts only " + rounded(static_cast<double>(start_ - to_skip_) / source.rate) + " s");
      }
      const std::size_t skipped = std::min<std::uint64_t>(to_skip_, block.shape[0]);
      to_skip_ -= skipped;
      if (skipped > 0 && skipped == block.shape[0]) continue;
      started_ = true;
      block.data =
          static_cast<const std::byte*>(block.data) + skipped * source.channels * size_of(block.type);
      block.shape[0] = std::min<std::uint64_t>(block.shape[0] - skipped, left_);
      left_ -= block.shape[0];
      return block;
    }
    return {nullptr, source.type, {0, source.channels}};
  }

  ArrayView mixed(const ArrayView& block) {
    if (held_.size() < block.shape[0]) held_ = AnyArray(format_.type, {block.shape[0]});
    const auto from = [&](const auto* frames) {
      const auto into = [&](auto* out) {
        mix_down(frames, block.shape[0], block.shape[1], 1 / full_scale(block.type), out);
      };
      if (frames == nullptr) return;
      format_.type == ElementType::float32 ? into(reinterpret_cast<float*>(held_.bytes()))
                                           : into(reinterpret_cast<double*>(held_.bytes()));
    };
    from(block.as<std::int16_t>());
    from(block.as<std::int32_t>());
    from(block.as<float>());
    from(block.as<double>());
    return {held_.bytes(), format_.type, {block.shape[0], 1}};
  }

  std::unique_ptr<AudioReader> reader_;
  bool mixes_ = false;
  std::optional<std::size_t> picked_;
  std::uint64_t start_ = 0;
  std::uint64_t to_skip_ = 0;
  std::uint64_t left_ = UINT64_MAX;
  bool started_ = false;
  AnyArray held_;
};

}  // namespace

std::unique_ptr<AudioReader> select_audio(std::unique_ptr<AudioReader> reader, const ReadOptions& options,
                                          bool floating) {
  return std::make_unique<Selection>(std::move(reader), options, floating);
}

}  // namespace phasor::io

#include <cmath>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "dsp/wide_vectors.hpp"
#include "io/audio/channel_choice.hpp"
#include "io/audio/readers.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::uint64_t whole_samples(const Duration& duration, double rate) {
  return static_cast<std::uint64_t>(std::clamp(std::round(duration.samples(rate)), 0.0, 0x1p62));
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

/// Notices when a mix holds far less than its channels do, as when one of a pair is wired the wrong way
/// round.
class CancellationMeter {
 public:
  /// Measures the start of a block, which is enough and costs little.
  template <class From, class To>
  void add(const From* frames, const To* mix, std::size_t count, std::size_t channels, double scale) {
    count = std::min(count, frames_per_block);
    for (std::size_t i = 0; i < count * channels; ++i) channel_energy_ += square(frames[i] * scale);
    for (std::size_t i = 0; i < count; ++i) sum_energy_ += square(mix[i] * static_cast<double>(channels));
    frames_ += count;
  }

  void report(const Listener& listener) {
    if (reported_ || frames_ < fewest_frames || !(sum_energy_ < cancelled_share * channel_energy_)) return;
    reported_ = true;
    listener.warn({codes::channels_cancel, "its channels cancel each other in the mix"});
  }

 private:
  static constexpr std::size_t frames_per_block = 1024;
  /// A handful of values can cancel by chance.
  static constexpr std::size_t fewest_frames = 32;
  /// The energies of unrelated channels add up. A sum 6 dB below that takes a correlation under -0.75.
  static constexpr double cancelled_share = 0.25;

  double channel_energy_ = 0;
  double sum_energy_ = 0;
  std::size_t frames_ = 0;
  bool reported_ = false;
};

class Selection final : public AudioReader {
 public:
  Selection(std::unique_ptr<AudioReader> reader, const ReadOptions& options, bool floating)
      : reader_(std::move(reader)), listener_(options) {
    format_ = reader_->format();
    choose_channels(options);
    if (floating || mixes_) format_.type = options.precise ? ElementType::float64 : format_.value_type();
    if (options.start) to_skip_ = whole_samples(*options.start, format_.rate);
    if (options.duration) left_ = whole_samples(*options.duration, format_.rate);
    format_.frames = selected_frames(format_.frames, format_.rate, options);
    format_.first_frame = start_ = to_skip_;
  }

  ArrayView next() override {
    const ArrayView block = in_range();
    const std::size_t count = block.shape[0];
    if (mixes_) return mixed(block);
    ArrayView chosen = block;
    if (!picked_.empty()) {
      held_ = AnyArray(block.type, {count, picked_.size()});
      visit_size(block.type, [&]<class T>(T) {
        for (std::size_t channel = 0; channel < picked_.size(); ++channel) {
          const T* from = static_cast<const T*>(block.data);
          for (std::size_t i = 0; i < count; ++i)
            reinterpret_cast<T*>(held_.bytes())[i * picked_.size() + channel] =
                from[i * block.shape[1] + picked_[channel]];
        }
      });
      chosen = held_;
    }
    return chosen.type == format_.type ? chosen : (held_ = normalised(chosen, format_.type)).view();
  }

 private:
  void choose_channels(const ReadOptions& options) {
    picked_ = chosen_channels(options.channel, format_);
    format_.is_iq = options.iq || (format_.is_iq && picked_.empty());
    mixes_ = options.channel.mode == ChannelChoice::mix && picked_.empty() && format_.channels > 1 &&
             !format_.is_iq;
    if (const std::vector<std::string> units = units_of(format_.labels); mixes_ && units.size() > 1)
      listener_.warn(
          {codes::mixed_units, "its channels are mixed, though they are in " + joined(units, " and ")});
    if (format_.channels == 1 && picked_.size() == 1) picked_.clear();
    if (mixes_ || !picked_.empty()) {
      format_.labels = mixes_ ? std::vector{label_of_mix(format_)} : labels_of(picked_, format_);
      format_.channels = format_.labels.size();
      format_.channel_mask = 0;
      std::erase_if(format_.blocks,
                    [](const MetadataBlock& block) { return block.id == "fmt " || block.id == "chna"; });
    }
    if (format_.is_iq && format_.channels != 2) {
      throw Error(ErrorKind::input, codes::not_two_channels,
                  "gives " + counted(format_.channels, "channel") + ", but I and Q are two");
    }
  }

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
        with_wide_vectors(
            [&] { mix_down(frames, block.shape[0], block.shape[1], 1 / full_scale(block.type), out); });
        cancellation_.add(frames, out, block.shape[0], block.shape[1], 1 / full_scale(block.type));
      };
      if (frames == nullptr) return;
      format_.type == ElementType::float32 ? into(reinterpret_cast<float*>(held_.bytes()))
                                           : into(reinterpret_cast<double*>(held_.bytes()));
    };
    from(block.as<std::int16_t>());
    from(block.as<std::int32_t>());
    from(block.as<float>());
    from(block.as<double>());
    // A live stream may never end, so it is judged from its first second on.
    mixed_frames_ += block.shape[0];
    if (block.shape[0] == 0 || (!format_.frames && static_cast<double>(mixed_frames_) >= format_.rate))
      cancellation_.report(listener_);
    return {held_.bytes(), format_.type, {block.shape[0], 1}};
  }

  std::unique_ptr<AudioReader> reader_;
  Listener listener_;
  bool mixes_ = false;
  CancellationMeter cancellation_;
  std::uint64_t mixed_frames_ = 0;
  /// Empty where every channel is used, in the file's order.
  std::vector<std::size_t> picked_;
  std::uint64_t start_ = 0;
  std::uint64_t to_skip_ = 0;
  std::uint64_t left_ = UINT64_MAX;
  bool started_ = false;
  AnyArray held_;
};

}  // namespace

std::optional<std::uint64_t> selected_frames(std::optional<std::uint64_t> frames, double rate,
                                             const ReadOptions& options) {
  if (frames && options.start) *frames -= std::min(*frames, whole_samples(*options.start, rate));
  if (frames && options.duration) frames = std::min(*frames, whole_samples(*options.duration, rate));
  return frames;
}

std::unique_ptr<AudioReader> select_audio(std::unique_ptr<AudioReader> reader, const ReadOptions& options,
                                          bool floating) {
  return std::make_unique<Selection>(std::move(reader), options, floating);
}

}  // namespace phasor::io

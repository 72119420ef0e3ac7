#include <bit>
#include <iterator>

#include "backends/backend.hpp"
#include "core/numeric.hpp"
#include "dsp/deinterleave.hpp"
#include "ops/filter/filter_design.hpp"

namespace phasor {
namespace {

/// Convolution by overlap-save. Each row of `pending_` starts with the reach() samples before the next
/// output.
class AudioFilter final : public StreamProcessor {
 public:
  AudioFilter(Engine& engine, std::size_t channels, FilterDesign design)
      : engine_(engine),
        design_(std::move(design)),
        channels_(channels),
        reach_(design_.reach()),
        length_(std::bit_ceil(std::max<std::size_t>(2048, 6 * reach_))),
        step_(length_ - 2 * reach_),
        segments_(divide_up(32768, length_ * channels)),
        capacity_(segments_ * step_ + 2 * reach_),
        gains_(design_.response(engine, length_)),
        pending_({channels, capacity_}),
        bins_({segments_ * channels, length_ / 2 + 1}),
        filtered_({segments_ * channels, length_}),
        out_({segments_ * step_, channels}),
        filled_(reach_) {
    for (float& gain : gains_) gain /= static_cast<float>(length_);
  }

  void process(const ArrayView& block, const Emit& emit) override {
    for (std::size_t done = 0, size = block.size() / channels_; done < size;) {
      const std::size_t count = std::min(capacity_ - filled_, size - done);
      deinterleave(block, done, count, received_, pending_, filled_);
      done += count;
      filled_ += count;
      received_ += count;
      if (filled_ == capacity_) convolve(emit);
    }
  }

  void finish(const Emit& emit) override {
    if (received_ == 0) return;
    std::vector<std::vector<float>> beyond;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const auto last = std::make_reverse_iterator(pending_.row(channel) + filled_);
      beyond.push_back(design_.extension({last, last + edge_length()}));
    }
    for (std::size_t used = 0; emitted_ < received_; convolve(emit)) {
      const std::size_t count = std::min(capacity_ - filled_, reach_ - used);
      for (std::size_t channel = 0; channel < channels_; ++channel) {
        float* end = std::copy_n(beyond[channel].data() + used, count, pending_.row(channel) + filled_);
        std::fill(end, pending_.row(channel + 1), 0.0F);
      }
      used += count;
    }
  }

 private:
  std::ptrdiff_t edge_length() const {
    return static_cast<std::ptrdiff_t>(
        std::min<std::uint64_t>(received_, std::max<std::size_t>(2 * reach_, 1)));
  }

  void convolve(const Emit& emit) {
    for (std::size_t channel = 0; emitted_ == 0 && channel < channels_; ++channel) {
      float* first = pending_.row(channel) + reach_;
      std::ranges::reverse_copy(design_.extension({first, first + edge_length()}), pending_.row(channel));
    }
    const Planes rows{segments_ * channels_, 1, length_};
    const auto segment = [&](std::size_t row, float* out) {
      std::copy_n(pending_.row(row % channels_) + row / channels_ * step_, length_, out);
    };
    engine_.backend().forward(rows, {nullptr, 0, segment}, bins_.data());
    for (std::size_t row = 0; row < rows.count; ++row) {
      Complex* bins = bins_.row(row);
      for (std::size_t k = 0; k < rows.bins(); ++k) bins[k] *= gains_[k];
    }
    engine_.backend().inverse(rows, bins_.data(), filtered_.data());
    for (std::size_t row = 0; row < rows.count; ++row) {
      const float* valid = filtered_.row(row) + reach_;
      float* out = out_.row(row / channels_ * step_) + row % channels_;
      for (std::size_t i = 0; i < step_; ++i) out[i * channels_] = valid[i];
    }

    const std::size_t count = std::min<std::uint64_t>(segments_ * step_, received_ - emitted_);
    emit({out_.data(), ElementType::float32, {count, channels_}});
    emitted_ += count;
    filled_ = 2 * reach_;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      std::copy_n(pending_.row(channel) + segments_ * step_, filled_, pending_.row(channel));
    }
  }

  Engine& engine_;
  FilterDesign design_;
  std::size_t channels_;
  std::size_t reach_;
  std::size_t length_;
  std::size_t step_;
  std::size_t segments_;
  std::size_t capacity_;
  Array<float> gains_;
  Array<float> pending_;
  Array<Complex> bins_;
  Array<float> filtered_;
  Array<float> out_;
  std::size_t filled_;
  std::uint64_t received_ = 0;
  std::uint64_t emitted_ = 0;
};

}  // namespace

std::unique_ptr<StreamProcessor> make_audio_filter(Engine& engine, std::size_t channels, double rate,
                                                   const AudioFilterOptions& options) {
  return std::make_unique<AudioFilter>(engine, channels, FilterDesign(options, rate));
}

}  // namespace phasor

#include "dsp/frame_transform.hpp"

#include <bit>
#include <numeric>

#include "core/thread_pool.hpp"
#include "dsp/detrend.hpp"
#include "phasor/fft.hpp"
#include "phasor/stream.hpp"

namespace phasor {
namespace {

/// A tile's samples and bins then fit a core's second-level cache, and take far longer than a handover.
constexpr std::size_t samples_per_tile = 1 << 15;
/// Two for each of 16 threads.
constexpr std::size_t tiles_per_batch = 32;
/// Long frames make do with fewer tiles, to bound the memory.
constexpr std::size_t most_samples_per_batch = 1 << 22;
/// The window in both precisions, the transform's tables and scratch, the samples, the bins and a result.
constexpr double bytes_per_frame_sample = 40;
/// No stream is this long, and positions cannot overflow below it.
constexpr std::size_t longest_step = std::size_t{1} << 56;

}  // namespace

class FrameTransform::Workers {
 public:
  virtual ~Workers() = default;
  /// Transforms and uses the next `count` frames.
  virtual void run(std::size_t count) = 0;
};

template <class Sample>
class FrameTransform::WorkersOf final : public Workers {
  using Real = RealOf<Sample>;
  static constexpr bool is_real = std::is_same_v<Sample, Real>;

 public:
  explicit WorkersOf(const FrameTransform& owner)
      : owner_(owner),
        options_(owner.options_),
        channels_(options_.channels_together ? owner.format_.signals() : 1),
        window_(Shape{options_.framing.frame}) {
    const std::vector<double> weights =
        options_.own_window ? options_.own_window() : make_window(options_.window, window_.size());
    const double tone_gain = std::accumulate(weights.begin(), weights.end(), 0.0) / (is_real ? 2 : 1);
    for (std::size_t i = 0; i < weights.size(); ++i) window_[i] = static_cast<Real>(weights[i] / tone_gain);
  }

  void run(std::size_t count) override {
    const std::size_t groups = owner_.format_.signals() / channels_;
    const std::size_t tiles = divide_up(count, owner_.frames_per_tile_) * groups;
    ThreadPool& pool = owner_.engine_.pool();
    const std::size_t slots = pool.slots_for(tiles);
    while (desks_.size() < slots) desks_.push_back(make_desk());
    pool.for_ranges(tiles, 1, slots, [&](std::size_t tile, std::size_t, std::size_t slot) {
      const std::size_t first = tile / groups * owner_.frames_per_tile_;
      work(desks_[slot], {.lane = tile / groups,
                          .first_frame = owner_.frames_ + first,
                          .first_in_batch = first,
                          .frames = std::min(owner_.frames_per_tile_, count - first),
                          .first_channel = tile % groups,
                          .bins = owner_.bins(),
                          .gains = desks_[slot].gains});
    });
  }

 private:
  /// What one thread works with.
  struct Desk {
    Fft<Sample> fft;
    Array<Sample> samples;
    Array<std::complex<Real>> bins;
    std::vector<double> gains;
  };

  std::size_t span_of(std::size_t frames) const {
    return (frames - 1) * options_.framing.hop + window_.size();
  }

  Desk make_desk() const {
    const std::size_t frames = owner_.frames_per_tile_;
    return {Fft<Sample>(owner_.engine_, {owner_.length()}, frames), Array<Sample>(Shape{span_of(frames)}),
            Array<std::complex<Real>>({channels_ * frames, owner_.bins()}), std::vector<double>(channels_)};
  }

  void work(Desk& desk, Tile tile) const {
    const std::int64_t start = owner_.start_of(tile.first_frame);
    const std::size_t span = span_of(tile.frames);
    const Sample* in_place = owner_.queue_.template in_place<Sample>(start, span);
    const Sample* samples = in_place != nullptr ? in_place : desk.samples.data();
    const auto fill = [&](std::size_t frame, Sample* out) {
      with_wide_vectors([&] {
        window_frame(samples + frame * options_.framing.hop, std::span<const Real>(window_), options_.detrend,
                     out);
      });
      std::fill(out + window_.size(), out + owner_.length(), Sample{});
    };
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const double gain = in_place != nullptr ? 1
                                              : owner_.queue_.read(tile.first_channel + channel, start, span,
                                                                   desk.samples.data());
      desk.gains[channel] = gain / owner_.format_.full_scale;
      desk.fft.forward(fill, {desk.bins.row(channel * tile.frames), tile.frames * tile.bins});
    }
    for (std::size_t row = 0; row < channels_ * tile.frames; ++row) arrange({desk.bins.row(row), tile.bins});
    if constexpr (std::is_same_v<Real, float>) {
      tile.narrow = desk.bins.data();
    } else {
      tile.wide = desk.bins.data();
    }
    owner_.use_tile_(tile);
  }

  void arrange(std::span<std::complex<Real>> bins) const {
    if constexpr (is_real) {
      constexpr Real half_power = std::numbers::sqrt2_v<Real> / 2;
      bins.front() *= half_power;
      if (owner_.length() % 2 == 0) bins.back() *= half_power;
    } else {
      std::rotate(bins.begin(), bins.end() - std::ssize(bins) / 2, bins.end());
    }
  }

  const FrameTransform& owner_;
  const FrameOptions& options_;
  /// Of one tile.
  std::size_t channels_;
  Array<Real> window_;
  std::vector<Desk> desks_;
};

void require_valid(const SignalFormat& format) {
  const auto require = [](bool holds, const char* need) {
    if (!holds) throw Error(ErrorKind::usage, need);
  };
  require(format.channels > 0, "a stream needs a channel");
  require(!format.is_iq || format.channels == 2, "a complex signal has two channels");
  require(std::isfinite(format.rate) && format.rate > 0, "a sample rate must be above 0");
  require(std::isnormal(format.full_scale), "full scale must be finite, and not 0");
  require(std::isfinite(format.centre_hz), "a centre frequency must be finite");
}

void require_real(const SignalFormat& format, const std::string& operation) {
  if (format.is_iq)
    throw Error(ErrorKind::input, codes::complex_signal, "is a complex signal, which has no " + operation);
}

FrameTransform::FrameTransform(Engine& engine, const SignalFormat& format, const FrameOptions& options,
                               UseTile use_tile, EndBatch end_batch)
    : engine_(engine),
      format_(format),
      options_(options),
      use_tile_(std::move(use_tile)),
      end_batch_(std::move(end_batch)),
      queue_(format) {
  require_valid(format);
  Framing& framing = options_.framing;
  if (framing.frame == 0 || framing.hop == 0)
    throw Error(ErrorKind::usage, "a frame and its hop need at least one sample");
  if (length() > longest_step) require_room();
  framing.hop = std::min(framing.hop, longest_step);
  const std::size_t span = std::max(length(), framing.hop);
  frames_per_tile_ = std::bit_floor(std::max<std::size_t>(1, samples_per_tile / span));
  const std::size_t affordable = most_samples_per_batch / (span * frames_per_tile_) / format.channels;
  const std::size_t tiles_per_lane = options.channels_together ? 1 : format.signals();
  lanes_ = std::clamp<std::size_t>(affordable, 1, divide_up(tiles_per_batch, tiles_per_lane));
}

FrameTransform::~FrameTransform() = default;

std::int64_t FrameTransform::start_of(std::uint64_t frame) const {
  return static_cast<std::int64_t>(frame * options_.framing.hop) - static_cast<std::int64_t>(options_.margin);
}

void FrameTransform::require_room() const {
  require_memory(static_cast<double>(length()) * bytes_per_frame_sample);
}

void FrameTransform::require_signal(double least) const {
  if (samples() == 0)
    throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
  queue_.faintness().require_above(least);
}

void FrameTransform::require_open() const {
  if (is_finished_) throw Error(ErrorKind::usage, "the stream is already finished");
}

void FrameTransform::add(const ArrayView& block) {
  require_open();
  const std::size_t size = frames_of(block, format_.channels);
  for (std::size_t done = 0; done < size;) {
    const std::uint64_t batch_end = start_of(frames_ + frames_per_batch() - 1) + options_.framing.frame;
    const std::size_t count = std::min<std::uint64_t>(batch_end - samples(), size - done);
    queue_.append(block, done, count);
    done += count;
    if (samples() == batch_end) transform(frames_per_batch());
  }
}

void FrameTransform::flush() {
  require_open();
  const Framing whole{options_.framing.frame, options_.framing.hop, true};
  transform_up_to(whole.count(samples() + options_.margin));
}

void FrameTransform::finish() {
  require_open();
  is_finished_ = true;
  if (samples() > 0) transform_up_to(options_.framing.count(samples() + 2 * options_.margin));
}

void FrameTransform::transform_up_to(std::uint64_t frames) {
  while (frames_ < frames) transform(std::min<std::uint64_t>(frames - frames_, frames_per_batch()));
}

void FrameTransform::transform(std::size_t count) {
  if (!workers_ || workers_are_precise_ != is_precise()) {
    require_room();
    const auto make = [&]<class Real>(Real) -> std::unique_ptr<Workers> {
      if (format_.is_iq) return std::make_unique<WorkersOf<std::complex<Real>>>(*this);
      return std::make_unique<WorkersOf<Real>>(*this);
    };
    workers_ = is_precise() ? make(0.0) : make(0.0F);
    workers_are_precise_ = is_precise();
  }
  workers_->run(count);
  frames_ += count;
  queue_.drop_before(std::max<std::int64_t>(0, start_of(frames_)));
  if (end_batch_) end_batch_(count);
}

Array<double> FrameTransform::waiting() const {
  const std::uint64_t start = std::clamp<std::int64_t>(start_of(frames_), 0, samples());
  const std::size_t count = samples() - start;
  Array<double> frames({count, format_.channels});
  Array<double> one(Shape{count});
  for (std::size_t channel = 0; channel < format_.channels; ++channel) {
    const double factor = queue_.read(channel, start, count, one.data());
    for (std::size_t i = 0; i < count; ++i) frames.row(i)[channel] = one[i] * factor;
  }
  return frames;
}

}  // namespace phasor

#include "dsp/frame_transform.hpp"

#include <bit>
#include <numeric>

#include "core/thread_pool.hpp"
#include "dsp/detrend.hpp"
#include "dsp/fft_sizes.hpp"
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
/// No stream is this long, and positions cannot overflow below it.
constexpr std::size_t longest_step = std::size_t{1} << 56;

template <class Sample>
double step_variance(const Sample* samples, std::size_t steps) {
  if (steps == 0) return 0;
  double squares = 0;
  with_wide_vectors([&] {
    squares = sum_in_lanes(steps, [=](std::size_t i) { return std::norm(samples[i + 1] - samples[i]); });
  });
  const auto count = static_cast<double>(steps);
  return squares / count - std::norm(samples[steps] - samples[0]) / square(count);
}

/// The window, and the plan, samples and bins of each of so many threads.
double worker_bytes(const SignalFormat& format, const FrameOptions& options, bool is_precise,
                    std::size_t threads) {
  const FrameLayout layout(format, options);
  const std::size_t real_size = is_precise ? sizeof(double) : sizeof(float);
  const std::size_t parts = format.is_iq ? 2 : 1;
  const auto frame = static_cast<double>(options.framing.frame);
  const auto frames = static_cast<double>(layout.frames_per_tile);
  const double samples = frame + (frames - 1) * static_cast<double>(options.framing.hop);
  const double bins = frames * static_cast<double>(layout.bins) *
                      static_cast<double>(options.channels_together ? format.signals() : 1);
  const double each = plan_bytes({1, 1, parts * layout.length}, real_size) +
                      samples * static_cast<double>(parts * real_size) +
                      bins * static_cast<double>(2 * real_size);
  // The window is made in double precision, before the threads have theirs.
  return frame * static_cast<double>(real_size) +
         std::max(frame * sizeof(double), static_cast<double>(threads) * each);
}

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
    const std::size_t tiles = divide_up(count, owner_.frames_per_tile()) * groups;
    ThreadPool& pool = owner_.engine_.pool();
    const std::size_t slots = pool.slots_for(tiles);
    while (workspaces_.size() < slots) workspaces_.push_back(make_workspace());
    pool.for_ranges(tiles, 1, slots, [&](std::size_t tile, std::size_t, std::size_t slot) {
      const std::size_t first = tile / groups * owner_.frames_per_tile();
      work(workspaces_[slot], {.lane = tile / groups,
                               .first_frame = owner_.frames_ + first,
                               .first_in_batch = first,
                               .frames = std::min(owner_.frames_per_tile(), count - first),
                               .first_channel = tile % groups,
                               .bins = owner_.bins(),
                               .gains = workspaces_[slot].gains});
    });
  }

 private:
  /// What one thread works with.
  struct Workspace {
    Fft<Sample> fft;
    Array<Sample> samples;
    Array<std::complex<Real>> bins;
    std::vector<double> gains;
  };

  std::size_t span_of(std::size_t frames) const {
    return (frames - 1) * options_.framing.hop + window_.size();
  }

  Workspace make_workspace() const {
    const std::size_t frames = owner_.frames_per_tile();
    return {Fft<Sample>(owner_.engine_, {owner_.length()}, frames), Array<Sample>(Shape{span_of(frames)}),
            Array<std::complex<Real>>({channels_ * frames, owner_.bins()}), std::vector<double>(channels_)};
  }

  void work(Workspace& workspace, Tile tile) const {
    const std::int64_t start = owner_.start_of(tile.first_frame);
    const std::size_t span = span_of(tile.frames);
    const Sample* in_place = owner_.queue_.template in_place<Sample>(start, span);
    const Sample* samples = in_place != nullptr ? in_place : workspace.samples.data();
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
                                                                   workspace.samples.data());
      workspace.gains[channel] = gain / owner_.format_.full_scale;
      workspace.fft.forward(fill, {workspace.bins.row(channel * tile.frames), tile.frames * tile.bins});
    }
    if (options_.measures_steps)
      tile.step_power = step_variance(samples, std::min(span - 1, tile.frames * options_.framing.hop));
    for (std::size_t row = 0; row < channels_ * tile.frames; ++row)
      arrange({workspace.bins.row(row), tile.bins});
    if constexpr (std::is_same_v<Real, float>) {
      tile.narrow = workspace.bins.data();
    } else {
      tile.wide = workspace.bins.data();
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
  std::vector<Workspace> workspaces_;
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

FrameLayout::FrameLayout(const SignalFormat& format, const FrameOptions& options)
    : length(std::max(options.framing.frame, options.padded_length)),
      bins(format.is_iq ? length : length / 2 + 1) {
  require_valid(format);
  if (options.framing.frame == 0 || options.framing.hop == 0)
    throw Error(ErrorKind::usage, "a frame and its hop need at least one sample");
  const std::size_t span = std::max(length, options.framing.hop);
  frames_per_tile = std::bit_floor(std::max<std::size_t>(1, samples_per_tile / span));
  const std::size_t affordable = most_samples_per_batch / (span * frames_per_tile) / format.channels;
  const std::size_t tiles_per_lane = options.channels_together ? 1 : format.signals();
  lanes = std::clamp<std::size_t>(affordable, 1, divide_up(tiles_per_batch, tiles_per_lane));
}

double FrameTransform::bytes_for(const Engine& engine, const SignalFormat& format,
                                 const FrameOptions& options, std::uint64_t samples) {
  const FrameLayout layout(format, options);
  const Framing& framing = options.framing;
  const double batch = static_cast<double>(framing.frame) +
                       static_cast<double>(layout.frames_per_batch() - 1) * static_cast<double>(framing.hop);
  const double queue = SampleQueue::bytes_for(format, std::min(batch, static_cast<double>(samples)));
  const std::uint64_t frames = framing.count(samples + 2 * options.margin);
  if (frames == 0) return queue;
  const std::size_t tiles = std::min<std::uint64_t>(layout.lanes, divide_up(frames, layout.frames_per_tile)) *
                            (options.channels_together ? 1 : format.signals());
  return queue + worker_bytes(format, options, options.is_precise || !format.fits_single,
                              std::min<std::size_t>(tiles, engine.pool().size()));
}

FrameTransform::FrameTransform(Engine& engine, const SignalFormat& format, const FrameOptions& options,
                               UseTile use_tile, EndBatch end_batch)
    : engine_(engine),
      format_(format),
      options_(options),
      use_tile_(std::move(use_tile)),
      end_batch_(std::move(end_batch)),
      layout_(format, options),
      queue_(format) {
  if (length() > longest_step) require_room();
  options_.framing.hop = std::min(options.framing.hop, longest_step);
}

FrameTransform::~FrameTransform() = default;

std::int64_t FrameTransform::start_of(std::uint64_t frame) const {
  return static_cast<std::int64_t>(frame * options_.framing.hop) - static_cast<std::int64_t>(options_.margin);
}

void FrameTransform::require_room() const {
  require_memory(worker_bytes(format_, options_, is_precise(), 1));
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
    workers_.reset();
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

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "phasor/fft.hpp"
#include "phasor/stream.hpp"

namespace phasor {

class GainChain;

struct ConvolverOptions {
  /// Output frames that are dropped at the start. Half of a symmetric kernel's length gives zero phase.
  std::uint64_t skip = 0;
  /// Frames of silence that `finish` feeds in.
  std::uint64_t tail = 0;
  /// A power of two from 64 on; the default still runs in a core's own cache. A kernel of more than half this
  /// length is partitioned. Only one that would have too many parts gets longer transforms.
  std::size_t longest_transform = 32768;
  /// Works as soon as one hop has come, instead of gathering work for every thread. The bytes are the same.
  bool live = false;
  /// Multiplies the kernel.
  float gain = 1;
};

/// How a convolution is cut up. A segment is the `length` frames that end with a hop, and gives that hop.
struct ConvolverLayout {
  /// Channels go through a task in pairs, which stereo can be split into and merged from with vectors.
  static constexpr std::size_t pair = 2;

  ConvolverLayout(const Engine& engine, std::size_t its_channels, std::size_t taps,
                  const ConvolverOptions& options);

  std::size_t overlap() const { return length - hop; }
  std::size_t pairs() const { return (channels + 1) / pair; }
  /// The spectra that a channel keeps. Without partitions, a task's own bins are enough.
  std::size_t kept_spectra() const { return parts > 1 ? parts - 1 + batch : 0; }
  /// From one spectrum to the next: the bins, rounded up to whole cache lines.
  std::size_t stride() const { return length / 2 + 8; }
  /// What a convolver allocates, for a caller that must refuse a job before it makes the kernel.
  double bytes(std::size_t kernels) const;

  std::size_t channels;
  std::size_t length;
  std::size_t hop;
  std::size_t parts = 1;
  /// The segments that are handed to the threads together.
  std::size_t batch;
  /// The segments of a pair in one task.
  std::size_t grain;
  std::size_t threads;
  /// The most frames that have gone in and not come out, besides the skip.
  std::size_t latency;
};

/// Convolves a stream with a kernel, by uniformly partitioned overlap-save (Wefers, "Partitioned convolution
/// algorithms for real-time auralization", 2015). It emits float32 blocks that add up to the input's length,
/// plus the tail, less the skip. The bytes depend on neither the threads nor the sizes of the blocks. NaN and
/// infinity are not looked for.
class Convolver final : public StreamProcessor {
 public:
  /// `kernel` is [taps], [1, taps] or [channels, taps]. It is copied.
  Convolver(Engine& engine, std::size_t channels, const ArrayView& kernel,
            const ConvolverOptions& options = {});
  ~Convolver() override;

  void process(const ArrayView& block, const Emit& emit) override;
  void finish(const Emit& emit) override;
  std::size_t latency() const override { return layout_.latency + options_.skip; }
  /// Multiplies all that has gone in and has still to come out.
  void rescale(float factor);

 private:
  struct Worker {
    RealFft<float> fft;
    Array<Complex> bins;
    /// [pair, length].
    Array<float> samples;
  };

  void transform_kernel(const ArrayView& kernel);
  /// Takes `frames` from `pending_`: whole hops, unless the stream has ended.
  void convolve(std::size_t frames, const Emit& emit);
  void convolve_on_threads(std::size_t segments);
  void convolve_on_device(std::size_t segments);
  void convolve_segment(Worker& worker, std::size_t segment, std::size_t first_channel);
  void keep_spectra(Worker& worker, std::size_t segment, std::size_t first_channel);
  void sum_parts(Worker& worker, std::size_t segment, std::size_t first_channel);
  Complex* kept_spectrum(std::uint64_t segment, std::size_t channel);
  const Complex* gains_of(std::size_t channel, std::size_t part) const;

  Engine& engine_;
  ConvolverOptions options_;
  ConvolverLayout layout_;
  std::vector<Worker> workers_;
  /// [kernels, parts, stride], divided by the length.
  Array<Complex> gains_;
  /// [channels, kept spectra, stride], as a ring.
  Array<Complex> spectra_;
  std::unique_ptr<GainChain> device_chain_;
  Array<float> device_rows_;
  /// [overlap + batch * hop, channels].
  Array<float> pending_;
  /// The frames in `pending_` after the overlap.
  std::size_t filled_ = 0;
  /// [batch * hop, channels].
  Array<float> out_;
  std::uint64_t segments_done_ = 0;
};

}  // namespace phasor

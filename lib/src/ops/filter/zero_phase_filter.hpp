#pragma once

#include <optional>

#include "dsp/convolver.hpp"
#include "dsp/stream_buffer.hpp"
#include "ops/filter/filter_design.hpp"

namespace phasor {

/// Some of the frames of an interleaved block.
inline ArrayView frames_in(const ArrayView& block, std::size_t channels, std::size_t first,
                           std::size_t count) {
  return {block.bytes() + first * channels * size_of(block.type), block.type, {count, channels}};
}

/// Runs a design over a stream that is mirrored beyond its ends, apart from hum, which is carried on in
/// phase. The taps are made only once the stream has proved longer than they are, so a very narrow filter
/// costs no more than its input.
class ZeroPhaseFilter final : public StreamProcessor {
 public:
  ZeroPhaseFilter(Engine& engine, std::size_t channels, FilterDesign design, ConvolverOptions options);

  /// The most memory that a stream of this length takes.
  static double bytes_for(const Engine& engine, std::size_t channels, const FilterDesign& design,
                          const ConvolverOptions& options, std::uint64_t frames);

  void process(const ArrayView& block, const Emit& emit) override;
  void finish(const Emit& emit) override;
  std::size_t latency() const override;

 private:
  enum class End { start, finish };

  void remember(const ArrayView& block);
  void require_room() const;
  void start_convolving(const Emit& emit);
  /// The frames that plausibly lie just beyond an end, in order of time.
  Array<float> beyond(End end) const;
  void filter_whole(const Emit& emit);

  Engine& engine_;
  std::size_t channels_;
  FilterDesign design_;
  ConvolverOptions options_;
  ConvolverLayout layout_;
  /// The frames at an end that decide what lies beyond it.
  std::size_t edge_;
  /// The latest `edge_` frames.
  StreamBuffer recent_;
  std::optional<Convolver> convolver_;
};

}  // namespace phasor

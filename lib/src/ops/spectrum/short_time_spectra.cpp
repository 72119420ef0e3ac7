#include "ops/spectrum/frame_rows.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/text.hpp"

namespace phasor {

struct ShortTimeSpectra::State {
  std::unique_ptr<FrameRows> rows;
  StreamProcessor::Emit emit;
  /// What `waiting` has handed out, for each channel.
  std::vector<std::vector<float>> waiting;
};

ShortTimeSpectra::ShortTimeSpectra(Engine& engine, std::size_t channels, const Framing& framing, Taper window,
                                   Receive receive)
    : state_(std::make_unique<State>()) {
  if (!receive) throw Error(ErrorKind::usage, "spectra need something to receive them");
  state_->rows = make_bin_rows(engine, {channels}, {framing, window, RowValues::power});
  state_->emit = [receive = std::move(receive), channels](const ArrayView& block) {
    const std::size_t bins = block.shape[2];
    for (std::size_t row = 0; row < block.shape[0] * channels; ++row)
      receive(row % channels, {block.as<float>() + row * bins, bins});
  };
  state_->rows->emit_to(state_->emit);
  state_->waiting.resize(channels);
}

ShortTimeSpectra::ShortTimeSpectra(ShortTimeSpectra&& other) noexcept = default;
ShortTimeSpectra::~ShortTimeSpectra() = default;

void ShortTimeSpectra::add(const ArrayView& block) { state_->rows->transform().add(block); }
void ShortTimeSpectra::finish() { state_->rows->transform().finish(); }
std::uint64_t ShortTimeSpectra::samples() const { return state_->rows->samples(); }
std::uint64_t ShortTimeSpectra::frames() const { return state_->rows->transform().frames(); }

std::span<const float> ShortTimeSpectra::waiting(std::size_t channel) const {
  if (channel >= state_->waiting.size())
    throw Error(ErrorKind::usage,
                "the stream has " + counted(state_->waiting.size(), "channel") + ", counted from 0");
  const Array<double> frames = state_->rows->transform().waiting();
  std::vector<float>& samples = state_->waiting[channel];
  samples.resize(frames.shape()[0]);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<float>(frames.row(i)[channel]);
  return samples;
}

}  // namespace phasor

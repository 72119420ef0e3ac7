#include "dsp/deinterleave.hpp"

#include <cmath>
#include <vector>

#include "core/numeric.hpp"
#include "phasor/error.hpp"

namespace phasor {

void deinterleave(const ArrayView& block, std::size_t first, std::size_t count, std::uint64_t position,
                  Array<float>& planar, std::size_t column) {
  // Far above any audio, and low enough for a frame's power to fit a float.
  constexpr float limit = 1e15F;
  const std::size_t channels = planar.shape().front();
  std::vector<float> narrowed(block.as<float>() != nullptr ? 0 : count * channels);
  if (!narrowed.empty()) block.read(first * channels, narrowed.size(), narrowed.data());
  const float* frames = narrowed.empty() ? block.as<float>() + first * channels : narrowed.data();

  for (std::size_t channel = 0; channel < channels; ++channel) {
    float* out = planar.row(channel) + column;
    if (channels == 1) std::copy_n(frames, count, out);
    for (std::size_t i = 0; channels > 1 && i < count; ++i) out[i] = frames[i * channels + channel];
    const float* bad = out + find_beyond(out, count, limit);
    if (bad == out + count) continue;
    throw Error(ErrorKind::input, std::string(std::isnan(*bad) ? "NaN" : "infinity or a value above 1e15") +
                                      " at sample " + std::to_string(position + (bad - out)) +
                                      " of channel " + std::to_string(channel) +
                                      "; replace it with a finite value");
  }
}

}  // namespace phasor

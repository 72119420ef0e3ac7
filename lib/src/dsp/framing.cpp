#include <cstring>

#include "core/numeric.hpp"
#include "phasor/error.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/text.hpp"

namespace phasor {

std::uint64_t Framing::count(std::uint64_t samples) const {
  if (frame == 0 || hop == 0) throw Error(ErrorKind::usage, "a frame and its hop need at least one sample");
  if (samples < frame) return whole_frames || samples == 0 ? 0 : 1;
  if (whole_frames) return 1 + (samples - frame) / hop;
  return std::min(1 + divide_up(samples - frame, hop), divide_up(samples, hop));
}

AnyArray cut_frames(const ArrayView& signal, const Framing& framing) {
  if (AnyArray copy; !signal.is_contiguous()) return cut_frames(contiguous(signal, copy), framing);
  require_samples(signal);
  const std::size_t length = first_plane(signal).shape[1];
  const std::size_t rows = framing.count(length);
  if (rows == 0) {
    throw Error(
        ErrorKind::input, codes::shorter_than_frame,
        "has " + counted(length, "sample") + ", less than one frame of " + std::to_string(framing.frame));
  }
  Shape shape = signal.shape.empty() ? Shape{1} : signal.shape;
  shape.back() = rows;
  shape.push_back(framing.frame);
  AnyArray frames(signal.type, shape);
  const std::size_t size = size_of(signal.type);
  for (std::size_t row = 0; row < signal.size() / length * rows; ++row) {
    const std::size_t start = row % rows * framing.hop;
    const std::size_t count = std::min(framing.frame, length - start);
    std::byte* out = frames.bytes() + row * framing.frame * size;
    std::memcpy(out, static_cast<const std::byte*>(signal.data) + (row / rows * length + start) * size,
                count * size);
    std::memset(out + count * size, 0, (framing.frame - count) * size);
  }
  return frames;
}

}  // namespace phasor

#include "phasor/stream.hpp"

#include "phasor/text.hpp"

namespace phasor {

std::size_t frames_of(const ArrayView& block, std::size_t channels) {
  if (channels == 0) throw Error(ErrorKind::usage, "a stream needs a channel");
  const Shape& shape = block.shape;
  // One channel is the same in either layout, and a flat block can only be interleaved.
  const bool is_flat = shape.size() < 2 || (channels == 1 && shape.size() == 2 && shape[0] == 1);
  if (is_flat ? block.size() % channels == 0 : shape.size() == 2 && shape[1] == channels)
    return block.size() / channels;
  throw Error(ErrorKind::usage, "a block of " + format_shape(shape) + " is not frames of " +
                                    counted(channels, "channel") +
                                    "; phasor::interleaved turns [channels, samples] into that");
}

AnyArray interleaved(const ArrayView& signal) {
  if (signal.shape.size() > 2)
    throw Error(ErrorKind::usage, "a signal is [channels, samples], not " + format_shape(signal.shape));
  if (signal.shape.size() == 2) return transposed(signal, {1, 0});
  AnyArray copy;
  return transposed({contiguous(signal, copy).data, signal.type, {1, signal.size()}}, {1, 0});
}

}  // namespace phasor

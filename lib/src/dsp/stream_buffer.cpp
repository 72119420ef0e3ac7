#include "dsp/stream_buffer.hpp"

#include <cstring>
#include <limits>

#include "core/numeric.hpp"
#include "dsp/vector_loops.hpp"

namespace phasor {

void StreamBuffer::move_to_front() {
  if (dropped_ > 0 && size() > 0) std::memmove(storage_.bytes(), held().data, size() * frame_bytes());
  dropped_ = 0;
}

std::byte* StreamBuffer::make_room(std::size_t frames) {
  const std::size_t capacity = storage_.size() / channels_;
  const std::size_t needed = size() + frames;
  if (dropped_ + needed > capacity) {
    move_to_front();
    // The spare room keeps that move rare.
    if (const std::size_t wanted = needed + size() / 4; wanted > capacity)
      storage_.resize({(wanted + needed / 4) * channels_});
  }
  std::byte* room = storage_.bytes() + (dropped_ + size()) * frame_bytes();
  end_ += frames;
  return room;
}

std::size_t StreamBuffer::append(const ArrayView& block, std::size_t first, std::size_t count) {
  const std::size_t skipped = start_ > end_ ? std::min<std::uint64_t>(start_ - end_, count) : 0;
  end_ += skipped;
  count -= skipped;
  if (count == 0) return 0;
  const std::size_t offset = (first + skipped) * channels_;
  const auto copy_to = [&]<class T>(std::span<T> room) {
    if (const T* same = block.as<T>()) {
      std::copy_n(same + offset, room.size(), room.data());
    } else if constexpr (std::is_same_v<T, float>) {
      read_floats(block, offset, room.size(), room.data());
    } else {
      block.read(offset, room.size(), room.data());
    }
  };
  type() == ElementType::int16     ? copy_to(extend<std::int16_t>(count))
  : type() == ElementType::float32 ? copy_to(extend<float>(count))
                                   : copy_to(extend<double>(count));
  return count;
}

void StreamBuffer::drop_before(std::uint64_t position) {
  if (position <= start_) return;
  dropped_ += std::min<std::uint64_t>(position - start_, size());
  start_ = position;
  if (size() <= dropped_) move_to_front();
}

void StreamBuffer::widen(ElementType wider) {
  if (size_of(wider) <= size_of(type())) return;
  storage_ = size() > 0 ? converted(held(), wider).values : AnyArray(wider, {0});
  dropped_ = 0;
}

template <class T>
void require_within(std::span<const T> values, double limit, std::uint64_t first_frame, std::size_t channels,
                    const std::string& signal) {
  const std::size_t at = find_beyond(values.data(), values.size(),
                                     static_cast<T>(std::min<double>(limit, std::numeric_limits<T>::max())));
  if (at == values.size()) return;
  const std::string too_large = "a value above 1e" + std::to_string(static_cast<int>(std::log10(limit)));
  // A double that is too large for a float has become infinite by now.
  const std::string infinite = std::is_same_v<T, float> ? "infinity or " + too_large : "infinity";
  const std::string value = std::isnan(values[at]) ? "NaN" : std::isinf(values[at]) ? infinite : too_large;
  throw Error(ErrorKind::input, value + " at sample " + std::to_string(first_frame + at / channels) + " of " +
                                    (signal.empty() ? "channel " + std::to_string(at % channels) : signal) +
                                    "; replace it with a finite value");
}

template void require_within(std::span<const float>, double, std::uint64_t, std::size_t, const std::string&);
template void require_within(std::span<const double>, double, std::uint64_t, std::size_t, const std::string&);

}  // namespace phasor

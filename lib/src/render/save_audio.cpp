#include "render/savers.hpp"

namespace phasor::render {

void save_sound(const Result& result, const Target& target) {
  const io::Data* data = result.samples.get();
  if (data == nullptr || data->kind == io::Kind::image)
    fail_unfit(target, "this result is not a signal; write NPY, CSV or an image");
  if (data->rate == 0) fail_unfit(target, "the signal has no rate", codes::needs_rate);
  AnyArray copy(data->values.type(), data->values.shape());
  std::copy_n(data->values.bytes(), copy.byte_size(), copy.bytes());
  const auto reader = io::read_from_memory(std::move(copy), data->rate, true);
  io::AudioWriter writer(target.sink, target.format.audio.value_or(io::AudioContainer::raw), reader->format(),
                         target.warn);
  for (ArrayView block; (block = reader->next()).size() > 0;) writer.write(block);
  writer.finish();
}

}  // namespace phasor::render

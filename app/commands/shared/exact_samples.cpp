#include "commands/shared/exact_samples.hpp"

namespace phasor::app {

void keep_rows_of_tables(Settings& settings) {
  if (settings.read.resample == io::Resampling::automatic) settings.read.resample = io::Resampling::never;
}

bool streams_exactly(io::Input& input) {
  return input.kind() == io::Kind::audio && (!input.is_array() || input.metadata().is_text());
}

io::Data in_stored_type(Job& job, io::Data data) {
  const bool is_mixed = job.settings.channel && job.settings.channel->mode == io::ChannelChoice::mix;
  if (is_mixed || data.values.type() == data.stored_type) return data;
  const bool can_round = data.stored_type != ElementType::float16 && data.stored_type != ElementType::boolean;
  const ElementType type = can_round ? data.stored_type : ElementType::float32;
  Converted result = converted(data.values, type);
  if (result.clipped > 0)
    job.messages.warn("clipped " + counted(result.clipped, "value") + " to " + std::string(name_of(type)));
  data.values = std::move(result.values);
  return data;
}

}  // namespace phasor::app

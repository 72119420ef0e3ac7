#include "phasor/io/npy.hpp"
#include "render/savers.hpp"

namespace phasor::render {

void save_text(const Result& result, const Target& target) {
  io::TableWriter writer(target.sink, target.format.text.value_or(io::TextFormat::csv));
  writer.append(table_of(result, false), target.engine);
  writer.finish();
}

void save_npy(const Result& result, const Target& target) {
  io::write_npy(target.sink, ExactValues(result).view());
}

void save_raw(const Result& result, const Target& target) {
  const ExactValues values(result);
  target.sink.write(values.view().data, values.view().size() * size_of(values.view().type));
}

}  // namespace phasor::render

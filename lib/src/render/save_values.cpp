#include "phasor/io/c_header.hpp"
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

void save_c_header(const Result& result, const Target& target) {
  const std::string& path = target.sink.name();
  const std::string file = path.substr(path.rfind('/') + 1);
  // Standard output has no extension, and no name worth taking.
  const std::size_t dot = file.rfind('.');
  io::write_c_header(target.sink, ExactValues(result).view(),
                     dot != std::string::npos ? file.substr(0, dot) : "");
}

void save_raw(const Result& result, const Target& target) {
  const ExactValues values(result);
  target.sink.write(values.view().data, values.view().size() * size_of(values.view().type));
}

}  // namespace phasor::render

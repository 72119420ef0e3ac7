#include "io/bytes.hpp"
#include "io/system/source.hpp"
#include "phasor/io/bytes.hpp"
#include "phasor/io/input.hpp"

namespace phasor::io {

std::string read_bytes(const std::string& path) {
  return about(input_name(path), [&] { return std::string(text_of(Source(path).take())); });
}

}  // namespace phasor::io

#include "io/system/source.hpp"
#include "phasor/io/bytes.hpp"

namespace phasor::io {

SpooledPipe::SpooledPipe(const std::string& pipe) : source_(std::make_unique<Source>(pipe)) {
  source_->as_file();
}

SpooledPipe::~SpooledPipe() = default;

std::string SpooledPipe::path() const { return source_->as_file().path(); }

}  // namespace phasor::io

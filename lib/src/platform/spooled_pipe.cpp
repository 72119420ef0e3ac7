#include "phasor/io/bytes.hpp"
#include "platform/source.hpp"

namespace phasor::io {

SpooledPipe::SpooledPipe(const std::string& pipe) : copy_(std::make_unique<Descriptor>(open_scratch_file())) {
  constexpr std::size_t block_size = 1 << 18;
  Source source(pipe);
  std::uint64_t size = 0;
  for (std::string block; !(block = source.peek(size, block_size)).empty(); source.release(size)) {
    if (!copy_->write(block)) fail_with_errno("copy the pipe to a temporary file (TMPDIR picks the folder)");
    size += block.size();
  }
}

SpooledPipe::~SpooledPipe() = default;

std::string SpooledPipe::path() const { return "/proc/self/fd/" + std::to_string(copy_->get()); }

}  // namespace phasor::io

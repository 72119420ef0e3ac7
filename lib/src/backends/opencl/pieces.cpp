#include "backends/opencl/pieces.hpp"

#include <algorithm>

#include "phasor/engine.hpp"
#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

/// This takes about half a millisecond over PCIe, far longer than queueing it does, and a 2048² image already
/// makes two.
constexpr std::size_t piece_bytes = 8 << 20;
/// Larger pieces are not worth locking twice in the host's memory.
constexpr std::size_t largest_pinned_piece = 256 << 20;

}  // namespace

void require_buffer(const DeviceTraits& traits, std::size_t bytes) {
  if (bytes > traits.buffer_limit) {
    throw Error(ErrorKind::backend, codes::beyond_backend,
                "one row or column needs " + format_bytes(static_cast<double>(bytes)) +
                    ", and this OpenCL device has memory for buffers of " +
                    format_bytes(static_cast<double>(traits.buffer_limit)));
  }
}

void for_pieces(Session& session, std::size_t count, std::size_t item_bytes, PieceWork work,
                std::size_t margin) {
  const DeviceTraits& traits = session.traits();
  const std::size_t least = (1 + margin) * item_bytes;
  require_buffer(traits, least);
  // Two workspaces together stay within what one may take.
  const std::size_t half_limit = traits.buffer_limit / 2;
  const std::size_t bytes = std::max(least, std::min(piece_bytes, half_limit));
  const std::size_t step = bytes / item_bytes - margin;
  const bool overlap =
      !traits.shares_memory && count > step && bytes <= std::min(half_limit, largest_pinned_piece);

  // After an exception these are destroyed, which waits for the device and frees their memory.
  std::array<std::unique_ptr<Workspace>, 2> workspaces{session.borrow(),
                                                       overlap ? session.borrow() : nullptr};
  for (std::size_t first = 0; first < count; first += step) {
    Workspace& workspace = *workspaces[0];
    workspace.begin(overlap);
    work(workspace, first, std::min(step, count - first));
    workspace.fetch();
    if (overlap) std::swap(workspaces[0], workspaces[1]);
    workspaces[0]->wait();
  }
  if (overlap) {
    workspaces[1]->wait();
    session.take_back(std::move(workspaces[1]));
  }
  session.take_back(std::move(workspaces[0]));
}

}  // namespace phasor::opencl

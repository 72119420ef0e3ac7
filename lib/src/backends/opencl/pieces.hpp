#pragma once

#include "backends/opencl/workspace.hpp"

namespace phasor::opencl {

/// Throws ErrorKind::backend unless one buffer can hold a row or a column of this size.
void require_buffer(const DeviceTraits& traits, std::size_t bytes);

using PieceWork = FunctionRef<void(Workspace& workspace, std::size_t first, std::size_t count)>;

/// Cuts `count` items into pieces, and lets `work` queue each one's copies and kernels. Across a bus, two
/// workspaces take turns, so that one piece is copied while the other is computed. `item_bytes` is what an
/// item needs of the largest buffer, which also has to hold `margin` more items. Throws if one item does not
/// fit.
void for_pieces(Session& session, std::size_t count, std::size_t item_bytes, PieceWork work,
                std::size_t margin = 0);

}  // namespace phasor::opencl

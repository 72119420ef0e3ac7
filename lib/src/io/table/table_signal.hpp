#pragma once

#include <memory>

#include "io/table/rows.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {

/// Streams a table's channels. There is a clock, or a rate in `options` or in the preamble. The reader keeps
/// a reference to `table`.
std::unique_ptr<AudioReader> stream_table(OpenedTable& table, const std::optional<Clock>& clock,
                                          const ReadOptions& options);

}  // namespace phasor::io

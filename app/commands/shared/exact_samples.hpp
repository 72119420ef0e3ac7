#pragma once

#include "run/job.hpp"

/// What `convert` and `delay` share: they hand on the values as the file holds them.
namespace phasor::app {

/// A table's rows stay as they are, unless the user asks for a resampling.
void keep_rows_of_tables(Settings& settings);

/// A recording or a table. An array that is a signal would stream as floats, and so lose its type.
bool streams_exactly(io::Input& input);

/// Rounds the values to the type that their file has, unless they are a mix of channels, and reports
/// clipping.
io::Data in_stored_type(Job& job, io::Data data);

}  // namespace phasor::app

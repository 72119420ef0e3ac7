#pragma once

namespace phasor::io {

/// The same text as std::to_chars gives, in two thirds of the time at everyday sizes. Printing floats is most
/// of the time of a large CSV. `out` has room for 24 characters.
char* print_float(char* out, float value);

}  // namespace phasor::io

#pragma once

#include "run/job.hpp"

/// What `delay`, `filter` and `align` share: they give back the kind of thing that came in.
namespace phasor::app {

/// Rounds the values to a type, and reports clipping.
AnyArray as_type(Job& job, AnyArray values, ElementType type);

/// The input's own format on a pipe.
render::Result result_like_input(const Job& job, io::Data data);

/// NPY and TIFF get the exact floats; the other formats get the input's type.
void deliver_filtered(Job& job, io::Data exact);

}  // namespace phasor::app

#pragma once

#include "run/job.hpp"

/// What `delay` and `filter` share: they give back the kind of thing that came in.
namespace phasor::app {

/// Rounds the values to a type, and reports clipping.
AnyArray as_type(Job& job, AnyArray values, ElementType type);

/// The input's own format on a pipe.
Result result_like_input(const Job& job, const io::Data& data);

}  // namespace phasor::app

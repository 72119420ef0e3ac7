#pragma once

#include "backends/opencl/session.hpp"

/// Magnitude and phase, for floats and for Arm's integers.
namespace phasor::opencl {

template <class T, class Phase>
void polar_of_pairs(Session& session, const T* x, const T* y, std::size_t count, const PolarOptions& options,
                    PolarOutput<T, Phase> out);

template <class T, class Phase>
void polar_of_gradients(Session& session, const Planes& planes, const RowSource<T>& rows,
                        const GradientTaps& taps, const PolarOptions& options, PolarOutput<T, Phase> out);

}  // namespace phasor::opencl

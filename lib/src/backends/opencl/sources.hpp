#pragma once

#include <string_view>

/// The text of each .cl file in this folder.
namespace phasor::embedded {
extern const std::string_view butterflies_kernels;
extern const std::string_view chains_kernels;
extern const std::string_view common_kernels;
extern const std::string_view complex_kernels;
extern const std::string_view float_polar_kernels;
extern const std::string_view formats_kernels;
extern const std::string_view integer_polar_kernels;
extern const std::string_view octant_kernels;
extern const std::string_view polar_kernels;
extern const std::string_view reshape_kernels;
extern const std::string_view tiles_kernels;
}  // namespace phasor::embedded

#pragma once

#include <cstddef>
#include <span>

#include "phasor/array.hpp"

/// Plain loops that the compiler vectorises. They use no fused multiply-add on x86, so every x86 processor
/// gives the same bits. No two arguments overlap.
namespace phasor {

/// As ArrayView::read, and faster for the types that audio and photographs come in.
void read_floats(const ArrayView& values, std::size_t offset, std::size_t count, float* out);

void split_stereo(const float* frames, std::size_t count, float* left, float* right);
void merge_stereo(const float* left, const float* right, std::size_t count, float* frames);

/// bins *= gains.
void multiply_bins(std::span<Complex> bins, const Complex* gains);
/// sums += bins * gains.
void add_products(std::span<Complex> sums, const Complex* bins, const Complex* gains);
/// Adds to the four rows of `sums`: the two parts of conj(a) * b, the power of a, and that of b.
void add_cross_powers(std::span<const Complex> a, double gain_a, const Complex* b, double gain_b,
                      double* sums);

}  // namespace phasor

#pragma once

#include <cstddef>
#include <string_view>

namespace phasor::io {

/// Writes one deflate block (RFC 1951) of literals, and an empty stored block that brings it to a whole byte.
/// Returns the size, which is at most huffman_bound.
std::size_t huffman_block(std::string_view data, bool last, char* out);
std::size_t huffman_bound(std::size_t size);

/// About the bits that a Huffman code would spend on these bytes, by their entropy.
double entropy_bits(std::string_view data);

}  // namespace phasor::io

#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "core/thread_pool.hpp"

namespace phasor::io {

/// Bytes that are made a block at a time, so that they need never be in memory together.
struct DeflateInput {
  std::size_t size;
  /// About deflate_block_size. Only the last block may be shorter.
  std::size_t block_size;
  /// Makes block `index`. It is called from several threads, and may be called twice for a block.
  std::function<void(std::size_t index, std::byte* out)> make_block;
};

/// Fits the cache, and is long enough to pay for its own Huffman code.
inline constexpr std::size_t deflate_block_size = 1 << 17;

/// Emits a zlib stream in consecutive parts, nearly as small as zlib's default level makes it. The bytes do
/// not depend on the number of threads. `emit` is called on any of them, one at a time.
void zlib_compress(ThreadPool& pool, const DeflateInput& input,
                   const std::function<void(std::string_view)>& emit);

/// About the bits that a Huffman code would spend on these bytes, by their entropy.
double entropy_bits(std::string_view data);

}  // namespace phasor::io

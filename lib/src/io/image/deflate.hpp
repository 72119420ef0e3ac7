#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/thread_pool.hpp"

namespace phasor::io {

/// A zlib stream in consecutive parts, about as small as zlib's default level makes it. The bytes do not
/// depend on the number of threads.
std::vector<std::string> zlib_compress(ThreadPool& pool, std::string_view data);

/// The bits that a Huffman code would spend on these bytes, by their entropy.
double entropy_bits(std::string_view data);

}  // namespace phasor::io

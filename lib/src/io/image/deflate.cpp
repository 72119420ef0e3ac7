// The picture of a spectrum is noise: it has no repeats, and searching for them is nearly all of a deflater's
// time. Such data gets Huffman codes alone, in blocks that threads write side by side. The rest goes to
// libdeflate.
#include "io/image/deflate.hpp"

#include <libdeflate.h>

#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>
#include <queue>

#include "core/numeric.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t block_size = 1 << 17;
constexpr std::size_t end_of_block = 256;
/// Four codes of this length fit the bit writer between two flushes.
constexpr int longest_code = 14;

using Counts = std::array<std::uint32_t, end_of_block + 1>;
using Lengths = std::array<std::uint8_t, end_of_block + 1>;

Counts count_bytes(std::string_view data) {
  // Separate tables keep equal neighbours from waiting for each other.
  std::array<Counts, 4> tables{};
  std::size_t i = 0;
  for (; i + 4 <= data.size(); i += 4) {
    for (std::size_t table = 0; table < 4; ++table)
      ++tables[table][static_cast<unsigned char>(data[i + table])];
  }
  for (; i < data.size(); ++i) ++tables[0][static_cast<unsigned char>(data[i])];
  for (std::size_t byte = 0; byte < end_of_block; ++byte)
    tables[0][byte] += tables[1][byte] + tables[2][byte] + tables[3][byte];
  return tables[0];
}

/// Huffman's algorithm. Rare symbols are made less rare until no code is too long.
Lengths code_lengths(const Counts& counts) {
  for (std::uint32_t least = 8;; least *= 2) {
    using Node = std::pair<std::uint32_t, std::size_t>;
    std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
    for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
      if (counts[symbol] > 0) lightest.emplace(std::max(counts[symbol], least), symbol);
    }
    std::vector<std::size_t> parents(counts.size());
    while (lightest.size() > 1) {
      std::uint32_t weight = 0;
      for (int child = 0; child < 2; ++child, lightest.pop()) {
        weight += lightest.top().first;
        parents[lightest.top().second] = parents.size();
      }
      lightest.emplace(weight, parents.size());
      parents.push_back(0);
    }
    Lengths lengths{};
    for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
      for (std::size_t node = parents[symbol]; node != 0; node = parents[node]) ++lengths[symbol];
    }
    if (std::ranges::max(lengths) <= longest_code) return lengths;
  }
}

/// Deflate packs bits from the low end, but Huffman codes from their high end.
std::uint32_t reversed(std::uint32_t code, int length) {
  std::uint32_t result = 0;
  for (int bit = 0; bit < length; ++bit) result = result << 1 | (code >> bit & 1);
  return result;
}

struct BitWriter {
  char* out;
  std::uint64_t bits = 0;
  unsigned count = 0;

  void add(std::uint64_t value, unsigned length) {
    bits |= value << count;
    count += length;
  }
  void flush() {
    std::memcpy(out, &bits, sizeof bits);
    out += count / 8;
    bits >>= count & ~7U;
    count %= 8;
  }
  void put(std::uint64_t value, unsigned length) {
    add(value, length);
    flush();
  }
};

/// A dynamic block's header, with a plain four-bit code for the code lengths and no distance codes.
void put_header(BitWriter& writer, const Lengths& lengths) {
  writer.put(0b100, 3);
  writer.put(0, 10);
  writer.put(15, 4);
  for (int symbol = 0; symbol < 19; ++symbol) writer.put(symbol < 3 ? 0 : 4, 3);
  for (const std::uint8_t length : lengths) writer.put(reversed(length, 4), 4);
  writer.put(0, 4);
}

/// One block of literals, and an empty stored block that brings it to a whole byte.
std::string huffman_block(std::string_view data, bool last) {
  Counts counts = count_bytes(data);
  counts[end_of_block] = 1;
  const Lengths lengths = code_lengths(counts);
  Counts codes{};
  std::uint32_t next = 0;
  for (int length = 1; length <= longest_code; ++length, next <<= 1) {
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = reversed(next++, length);
    }
  }

  std::string block(
      std::inner_product(counts.begin(), counts.end(), lengths.begin(), std::size_t{0}) / 8 + 200, '\0');
  BitWriter writer{block.data()};
  put_header(writer, lengths);
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  std::size_t i = 0;
  for (; i + 4 <= data.size(); i += 4) {
    for (std::size_t j = 0; j < 4; ++j) writer.add(codes[bytes[i + j]], lengths[bytes[i + j]]);
    writer.flush();
  }
  for (; i < data.size(); ++i) writer.put(codes[bytes[i]], lengths[bytes[i]]);
  writer.put(codes[end_of_block], lengths[end_of_block]);
  writer.put(last ? 1 : 0, 3);
  writer.put(0, -writer.count % 8);
  writer.put(0xFFFF0000, 32);
  block.resize(writer.out - block.data());
  return block;
}

class Deflater {
 public:
  Deflater() : state_(libdeflate_alloc_compressor(5), libdeflate_free_compressor) {
    if (!state_) throw std::bad_alloc();
  }

  std::string compress(std::string_view data) const {
    Buffer stream(libdeflate_zlib_compress_bound(state_.get(), data.size()));
    return std::string(text_of(stream).substr(
        0, libdeflate_zlib_compress(state_.get(), data.data(), data.size(), stream.data(), stream.size())));
  }

 private:
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> state_;
};

/// Whether a real deflater gains less than 6% over Huffman codes, on samples from all over the data.
bool is_noise(const Deflater& deflater, std::string_view data) {
  constexpr std::size_t samples = 6;
  constexpr std::size_t sample_size = 1 << 15;
  if (data.size() < 2 * samples * sample_size) return false;
  double huffman = 0;
  double deflated = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const std::string_view sample = data.substr(data.size() / (2 * samples) * (2 * i + 1), sample_size);
    // No code is shorter than a bit, and skewed counts round badly.
    huffman += std::max<double>(entropy_bits(sample) + 0.08 * sample_size, sample_size) / 8;
    deflated += static_cast<double>(deflater.compress(sample).size());
  }
  return huffman < 1.06 * deflated;
}

}  // namespace

double entropy_bits(std::string_view data) {
  double bits = 0;
  for (const std::uint32_t count : count_bytes(data)) {
    if (count > 0) bits += count * std::log2(static_cast<double>(data.size()) / count);
  }
  return bits;
}

std::vector<std::string> zlib_compress(ThreadPool& pool, std::string_view data) {
  const Deflater deflater;
  if (!is_noise(deflater, data)) return {deflater.compress(data)};
  std::vector<std::string> parts(divide_up(data.size(), block_size));
  pool.for_ranges(data.size(), block_size, [&](std::size_t begin, std::size_t end) {
    parts[begin / block_size] = huffman_block(data.substr(begin, end - begin), end == data.size());
  });
  parts.front().insert(0, "\x78\x01");
  parts.back() += as_big(libdeflate_adler32(1, data.data(), data.size()), 4);
  return parts;
}

}  // namespace phasor::io

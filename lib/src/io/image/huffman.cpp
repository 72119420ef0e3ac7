#include "io/image/huffman.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <queue>

#include "dsp/wide_vectors.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t end_of_block = 256;
/// Four codes of this length fit the bit writer at once.
constexpr int longest_code = 14;

using Counts = std::array<std::uint32_t, end_of_block + 1>;
using Lengths = std::array<std::uint8_t, end_of_block + 1>;

/// Of every `thinning`-th group of four bytes.
Counts count_bytes(std::string_view data, std::size_t thinning) {
  // Separate tables keep equal neighbours from waiting for each other.
  std::array<Counts, 4> tables{};
  for (std::size_t i = 0; i + 4 <= data.size(); i += 4 * thinning) {
    for (std::size_t table = 0; table < 4; ++table)
      ++tables[table][static_cast<unsigned char>(data[i + table])];
  }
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
      lightest.emplace(std::max(counts[symbol], least), symbol);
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

  void put(std::uint64_t value, unsigned length) {
    bits |= value << count;
    count += length;
    std::memcpy(out, &bits, sizeof bits);
    out += count / 8;
    bits >>= count & ~7U;
    count %= 8;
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

/// The writer is a copy, which the bytes that it writes cannot alias.
BitWriter with_codes(BitWriter writer, std::string_view data, const Counts& codes, const Lengths& lengths) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  std::size_t i = 0;
  for (; i + 4 <= data.size(); i += 4) {
    // Joined first, the four codes need not wait for the writer one by one.
    std::uint64_t joined = 0;
    unsigned length = 0;
    for (std::size_t j = 4; j-- > 0;) {
      joined = joined << lengths[bytes[i + j]] | codes[bytes[i + j]];
      length += lengths[bytes[i + j]];
    }
    writer.put(joined, length);
  }
  for (; i < data.size(); ++i) writer.put(codes[bytes[i]], lengths[bytes[i]]);
  return writer;
}

}  // namespace

std::size_t huffman_block(std::string_view data, bool last, char* out) {
  // A sample gives nearly the same code, provided that bytes which it missed get one too.
  constexpr std::size_t thinning = 5;
  Counts counts = count_bytes(data, thinning);
  for (std::uint32_t& count : counts) count = count * thinning + 1;
  const Lengths lengths = code_lengths(counts);
  Counts codes{};
  std::uint32_t next = 0;
  for (int length = 1; length <= longest_code; ++length, next <<= 1) {
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = reversed(next++, length);
    }
  }

  BitWriter writer{out};
  put_header(writer, lengths);
  with_wide_vectors([&] { writer = with_codes(writer, data, codes, lengths); });
  writer.put(codes[end_of_block], lengths[end_of_block]);
  writer.put(last ? 1 : 0, 3);
  writer.put(0, -writer.count % 8);
  writer.put(0xFFFF0000, 32);
  return writer.out - out;
}

std::size_t huffman_bound(std::size_t size) {
  constexpr std::size_t room_for_header = 200;
  return size * longest_code / 8 + room_for_header;
}

double entropy_bits(std::string_view data) {
  double bits = 0;
  for (const std::uint32_t count : count_bytes(data, 1)) {
    if (count > 0) bits += count * std::log2(static_cast<double>(data.size()) / count);
  }
  return bits;
}

}  // namespace phasor::io

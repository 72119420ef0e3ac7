// The picture of a spectrum is noise: it has no repeats, and searching for them is nearly all of a deflater's
// time. Such data gets Huffman codes alone, in blocks that threads write side by side. The rest goes to
// libdeflate.
#include "io/image/deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <memory>
#include <queue>
#include <vector>

#include "core/numeric.hpp"
#include "dsp/wide_vectors.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t end_of_block = 256;
/// Four codes of this length fit the bit writer at once.
constexpr int longest_code = 14;

using Counts = std::array<std::uint32_t, end_of_block + 1>;
using Lengths = std::array<std::uint8_t, end_of_block + 1>;

/// Of every `stride`-th group of four bytes.
Counts count_bytes(std::string_view data, std::size_t stride) {
  // Separate tables keep equal neighbours from waiting for each other.
  std::array<Counts, 4> tables{};
  for (std::size_t i = 0; i + 4 <= data.size(); i += 4 * stride) {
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
  writer.put(0b100, 3);  // BFINAL and BTYPE
  writer.put(0, 10);     // HLIT and HDIST
  writer.put(15, 4);     // HCLEN: all 19 code-length codes, of which the three for repeats are unused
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

/// Writes one deflate block (RFC 1951) of literals, and an empty stored block that brings it to a whole byte.
/// Returns the size, which is at most huffman_bound.
std::size_t huffman_block(std::string_view data, bool last, char* out) {
  // A sample gives nearly the same code, provided that bytes which it missed get one too.
  constexpr std::size_t stride = 5;
  Counts counts = count_bytes(data, stride);
  for (std::uint32_t& count : counts) count = count * stride + 1;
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
  writer.put(last ? 1 : 0, 3);  // BFINAL and BTYPE
  writer.put(0, -writer.count % 8);
  writer.put(0xFFFF0000, 32);  // LEN and NLEN
  return writer.out - out;
}

std::size_t huffman_bound(std::size_t size) {
  constexpr std::size_t room_for_header = 200;
  return size * longest_code / 8 + room_for_header;
}

using EmitBytes = std::function<void(std::string_view)>;

/// libdeflate works on one thread, after all other work, so its higher levels would be much of a job's time.
constexpr int thorough_level = 3;
constexpr int fast_level = 1;

class Deflater {
 public:
  explicit Deflater(int level) : state_(libdeflate_alloc_compressor(level), libdeflate_free_compressor) {
    if (!state_) throw std::bad_alloc();
  }

  Buffer compress(std::string_view data) const {
    Buffer stream(libdeflate_zlib_compress_bound(state_.get(), data.size()));
    stream.resize(
        libdeflate_zlib_compress(state_.get(), data.data(), data.size(), stream.data(), stream.size()));
    return stream;
  }

 private:
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> state_;
};

enum class Effort { huffman_only, fast, thorough };

/// The least that comes within 6% of the thorough deflater, on samples from all over the data.
Effort effort_for(ThreadPool& pool, const DeflateInput& input) {
  constexpr double tolerated = 1.06;
  constexpr std::size_t samples = 6;
  constexpr std::size_t sample_size = 1 << 14;
  // With fewer blocks than this, deflating is quick anyway.
  const std::size_t blocks = input.size / input.block_size;
  if (blocks < samples / 2) return Effort::thorough;
  std::atomic<std::size_t> huffman_size = 0;
  std::atomic<std::size_t> fast_size = 0;
  std::atomic<std::size_t> thorough_size = 0;
  pool.for_ranges(samples, samples / 2, [&](std::size_t begin, std::size_t end) {
    const Deflater fast(fast_level);
    const Deflater thorough(thorough_level);
    Buffer block(input.block_size);
    for (std::size_t i = begin; i < end; ++i) {
      input.make_block(blocks * (2 * i + 1) / (2 * samples), block.data());
      const std::string_view sample = text_of(block).substr(i % 2 * block.size() / 2, sample_size);
      // A code has whole bits, so it spends a little more than the entropy, and at least a bit on a byte.
      constexpr double rounding_bits = 0.08;
      huffman_size += std::max(static_cast<std::size_t>(entropy_bits(sample) + rounding_bits * sample_size),
                               sample_size) /
                      8;
      fast_size += fast.compress(sample).size();
      thorough_size += thorough.compress(sample).size();
    }
  });
  const auto enough = static_cast<std::size_t>(tolerated * static_cast<double>(thorough_size));
  return huffman_size < enough ? Effort::huffman_only : fast_size < enough ? Effort::fast : Effort::thorough;
}

/// The Adler-32 of two runs of bytes, from that of each (RFC 1950).
std::uint32_t joined_adler(std::uint32_t first, std::uint32_t second, std::size_t second_size) {
  constexpr std::uint64_t modulus = 65521;
  const std::uint64_t first_sum = (first & 0xFFFF) + modulus - 1;
  const std::uint64_t sum = (first_sum + (second & 0xFFFF)) % modulus;
  const std::uint64_t weighted =
      ((first >> 16) + (second >> 16) + second_size % modulus * first_sum) % modulus;
  return weighted << 16 | sum;
}

void emit_huffman_blocks(ThreadPool& pool, const DeflateInput& input, const EmitBytes& emit) {
  struct Slot {
    Buffer plain;
    Buffer coded;
    std::size_t plain_size = 0;
    std::size_t coded_size = 0;
    std::uint32_t adler = 1;
  };
  // A few blocks for each thread in a round, so that the same memory serves again. One task of each round
  // emits the round before.
  const std::size_t blocks = divide_up(input.size, input.block_size);
  const std::size_t round = std::min<std::size_t>(blocks, std::size_t{3} * pool.size());
  std::vector<Slot> slots(std::min(blocks, 2 * round));
  for (Slot& slot : slots) slot = {Buffer(input.block_size), Buffer(huffman_bound(input.block_size))};
  const auto encode = [&](std::size_t block) {
    Slot& slot = slots[block % slots.size()];
    input.make_block(block, slot.plain.data());
    slot.plain_size = std::min(input.block_size, input.size - block * input.block_size);
    slot.adler = libdeflate_adler32(1, slot.plain.data(), slot.plain_size);
    slot.coded_size = huffman_block(text_of(slot.plain).substr(0, slot.plain_size), block + 1 == blocks,
                                    reinterpret_cast<char*>(slot.coded.data()));
  };
  std::uint32_t adler = 1;
  std::size_t emitted = 0;
  const auto emit_up_to = [&](std::size_t end) {
    for (; emitted < end; ++emitted) {
      const Slot& slot = slots[emitted % slots.size()];
      emit(text_of(slot.coded).substr(0, slot.coded_size));
      adler = joined_adler(adler, slot.adler, slot.plain_size);
    }
  };
  constexpr std::string_view zlib_header = "\x78\x01";
  emit(zlib_header);
  for (std::size_t first = 0; first < blocks; first += round) {
    pool.for_ranges(1 + std::min(round, blocks - first), 1, [&](std::size_t task, std::size_t) {
      task == 0 ? emit_up_to(first) : encode(first + task - 1);
    });
  }
  emit_up_to(blocks);
  emit(as_big(adler, 4));
}

}  // namespace

double entropy_bits(std::string_view data) {
  double bits = 0;
  for (const std::uint32_t count : count_bytes(data, 1)) {
    if (count > 0) bits += count * std::log2(static_cast<double>(data.size()) / count);
  }
  return bits;
}

void zlib_compress(ThreadPool& pool, const DeflateInput& input, const EmitBytes& emit) {
  const Effort effort = effort_for(pool, input);
  if (effort == Effort::huffman_only) return emit_huffman_blocks(pool, input, emit);
  const Deflater deflater(effort == Effort::fast ? fast_level : thorough_level);
  Buffer whole(input.size);
  pool.for_ranges(input.size, input.block_size, [&](std::size_t begin, std::size_t) {
    input.make_block(begin / input.block_size, whole.data() + begin);
  });
  emit(text_of(deflater.compress(text_of(whole))));
}

}  // namespace phasor::io

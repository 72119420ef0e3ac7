// The picture of a spectrum is noise: it has no repeats, and searching for them is nearly all of a deflater's
// time. Such data gets Huffman codes alone, in blocks that threads write side by side. The rest goes to
// libdeflate.
#include "io/image/deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/huffman.hpp"

namespace phasor::io {
namespace {

using EmitBytes = std::function<void(std::string_view)>;

/// A figure is deflated on one thread, after all other work. Higher levels made that a fifth of a
/// spectrogram's time.
constexpr int deflate_level = 3;

class Deflater {
 public:
  Deflater() : state_(libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor) {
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

/// Whether a real deflater gains less than 6% over Huffman codes, on samples from all over the data.
bool is_noise(const Deflater& deflater, const DeflateInput& input) {
  constexpr std::size_t samples = 6;
  constexpr std::size_t sample_size = 1 << 14;
  // With fewer blocks than this, deflating is quick anyway.
  const std::size_t blocks = input.size / input.block_size;
  if (blocks < samples / 2) return false;
  Buffer block(input.block_size);
  double huffman = 0;
  double deflated = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    input.make_block(blocks * (2 * i + 1) / (2 * samples), block.data());
    const std::string_view sample = text_of(block).substr(i % 2 * block.size() / 2, sample_size);
    // No code is shorter than a bit, and skewed counts round badly.
    huffman += std::max<double>(entropy_bits(sample) + 0.08 * sample_size, sample_size) / 8;
    deflated += static_cast<double>(deflater.compress(sample).size());
  }
  return huffman < 1.06 * deflated;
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
  // A few blocks for each thread at a time, so that the same memory serves again.
  const std::size_t blocks = divide_up(input.size, input.block_size);
  std::vector<Slot> slots(std::min<std::size_t>(blocks, std::size_t{2} * pool.size()));
  for (Slot& slot : slots) slot = {Buffer(input.block_size), Buffer(huffman_bound(input.block_size))};
  std::uint32_t adler = 1;
  emit("\x78\x01");
  for (std::size_t first = 0; first < blocks; first += slots.size()) {
    const std::size_t count = std::min(slots.size(), blocks - first);
    pool.for_ranges(count, 1, [&](std::size_t index, std::size_t) {
      Slot& slot = slots[index];
      const std::size_t block = first + index;
      input.make_block(block, slot.plain.data());
      slot.plain_size = std::min(input.block_size, input.size - block * input.block_size);
      slot.adler = libdeflate_adler32(1, slot.plain.data(), slot.plain_size);
      slot.coded_size = huffman_block(text_of(slot.plain).substr(0, slot.plain_size), block + 1 == blocks,
                                      reinterpret_cast<char*>(slot.coded.data()));
    });
    for (const Slot& slot : std::span(slots).first(count)) {
      emit(text_of(slot.coded).substr(0, slot.coded_size));
      adler = joined_adler(adler, slot.adler, slot.plain_size);
    }
  }
  emit(as_big(adler, 4));
}

}  // namespace

void zlib_compress(ThreadPool& pool, const DeflateInput& input, const EmitBytes& emit) {
  const Deflater deflater;
  if (is_noise(deflater, input)) return emit_huffman_blocks(pool, input, emit);
  Buffer whole(input.size);
  pool.for_ranges(input.size, input.block_size, [&](std::size_t begin, std::size_t) {
    input.make_block(begin / input.block_size, whole.data() + begin);
  });
  emit(text_of(deflater.compress(text_of(whole))));
}

}  // namespace phasor::io

// The picture of a spectrum is noise: it has no repeats, and searching for them is nearly all of a deflater's
// time. Such data gets Huffman codes alone, in blocks that threads write side by side. The rest goes to
// libdeflate.
#include "io/image/deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/huffman.hpp"

namespace phasor::io {
namespace {

using EmitBytes = std::function<void(std::string_view)>;

/// libdeflate works on one thread, after all other work, so its higher levels would be much of a job's time.
constexpr int thorough_level = 3;
constexpr int hasty_level = 1;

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

enum class Effort { codes_alone, hasty, thorough };

/// The least that comes within 6% of the thorough deflater, on samples from all over the data.
Effort effort_for(ThreadPool& pool, const DeflateInput& input) {
  constexpr double tolerated = 1.06;
  constexpr std::size_t samples = 6;
  constexpr std::size_t sample_size = 1 << 14;
  // With fewer blocks than this, deflating is quick anyway.
  const std::size_t blocks = input.size / input.block_size;
  if (blocks < samples / 2) return Effort::thorough;
  std::atomic<std::size_t> huffman_size = 0;
  std::atomic<std::size_t> hasty_size = 0;
  std::atomic<std::size_t> thorough_size = 0;
  pool.for_ranges(samples, samples / 2, [&](std::size_t begin, std::size_t end) {
    const Deflater hasty(hasty_level);
    const Deflater thorough(thorough_level);
    Buffer block(input.block_size);
    for (std::size_t i = begin; i < end; ++i) {
      input.make_block(blocks * (2 * i + 1) / (2 * samples), block.data());
      const std::string_view sample = text_of(block).substr(i % 2 * block.size() / 2, sample_size);
      // No code is shorter than a bit, and skewed counts round badly.
      huffman_size +=
          std::max(static_cast<std::size_t>(entropy_bits(sample) + 0.08 * sample_size), sample_size) / 8;
      hasty_size += hasty.compress(sample).size();
      thorough_size += thorough.compress(sample).size();
    }
  });
  const auto enough = static_cast<std::size_t>(tolerated * static_cast<double>(thorough_size));
  return huffman_size < enough ? Effort::codes_alone : hasty_size < enough ? Effort::hasty : Effort::thorough;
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
  emit("\x78\x01");
  for (std::size_t first = 0; first < blocks; first += round) {
    pool.for_ranges(1 + std::min(round, blocks - first), 1, [&](std::size_t task, std::size_t) {
      task == 0 ? emit_up_to(first) : encode(first + task - 1);
    });
  }
  emit_up_to(blocks);
  emit(as_big(adler, 4));
}

}  // namespace

void zlib_compress(ThreadPool& pool, const DeflateInput& input, const EmitBytes& emit) {
  const Effort effort = effort_for(pool, input);
  if (effort == Effort::codes_alone) return emit_huffman_blocks(pool, input, emit);
  const Deflater deflater(effort == Effort::hasty ? hasty_level : thorough_level);
  Buffer whole(input.size);
  pool.for_ranges(input.size, input.block_size, [&](std::size_t begin, std::size_t) {
    input.make_block(begin / input.block_size, whole.data() + begin);
  });
  emit(text_of(deflater.compress(text_of(whole))));
}

}  // namespace phasor::io

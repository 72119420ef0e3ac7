#ifdef __linux__
#include <sched.h>
#endif

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "core/thread_pool.hpp"
#include "phasor/compare.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/text.hpp"
#include "platform/mapping.hpp"
#include "platform/thread.hpp"
#include "support/allocations.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("Sizes are checked before allocation") {
  REQUIRE(failure_of([] {
            Array<float>({std::size_t{1} << 40, std::size_t{1} << 40});
          }) == ErrorKind::too_large);
  set_memory_limit(std::size_t{1} << 30);
  const auto over = failure_of([] { Buffer(std::size_t{2} << 30); });
  set_memory_limit(0);
  REQUIRE(over == ErrorKind::too_large);
}

TEST_CASE("Two threads cannot both take the last of the memory") {
  constexpr std::size_t size = 4 << 20;
  for (int round = 0; round < 200; ++round) {
    std::array<Buffer, 2> buffers;
    fits_in(1.5 * size, [&] {
      std::atomic<int> absent = 2;
      const auto take = [&](Buffer& buffer) {
        for (--absent; absent > 0;) std::this_thread::yield();
        failure_of([&] { buffer = Buffer(size); });
      };
      std::thread other([&] { take(buffers[0]); });
      take(buffers[1]);
      other.join();
    });
    REQUIRE(buffers[0].size() + buffers[1].size() == size);
  }
}

TEST_CASE("Resizing keeps the contents on either side of a huge page") {
  Array<std::uint32_t> values({1000}, 7);
  for (const std::size_t size : {3000000, 9000000, 2000000, 1000}) {
    values.resize({size});
    REQUIRE(std::count(values.begin(), values.begin() + 1000, 7) == 1000);
  }
}

TEST_CASE("Buffers that are cut from pages fetched ahead are whole and apart") {
  PagesAhead().start(7 * huge_page);
  std::vector<Array<std::uint8_t>> buffers;
  for (const std::size_t pages : {2, 1, 3, 4})
    buffers.emplace_back(Shape{pages * huge_page + 1}, static_cast<std::uint8_t>(pages));
  buffers[1].resize({huge_page});
  for (const Array<std::uint8_t>& buffer : buffers)
    REQUIRE(std::ranges::count(buffer, buffer.size() / huge_page) == std::ssize(buffer));
}

#ifdef __linux__
TEST_CASE("A started thread may use every core that its maker may") {
  const auto allowed_cores = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : -1;
  };
  int in_thread = 0;
  start_thread([&] { in_thread = allowed_cores(); }).join();
  REQUIRE(in_thread == allowed_cores());
}
#endif

TEST_CASE("Conversion rounds to nearest and counts what it clips") {
  const Converted result = converted(array_of<double>({5}, {-3, 0.49, 1.5, 254.6, 300}), ElementType::uint8);
  REQUIRE(numbers(result.values) == std::vector<double>{0, 0, 2, 255, 255});
  REQUIRE(result.clipped == 2);
  const std::array<std::uint16_t, 3> halves{0x3C00, 0xC500, 0x0001};
  REQUIRE(numbers({halves.data(), ElementType::float16, {3}}) == std::vector<double>{1, -5, 0x1p-24});
}

TEST_CASE("The pool covers every index once, and passes an exception on") {
  ThreadPool pool(4);
  for (std::size_t count = 0; count < 500; count += 7) {
    std::vector<std::atomic<int>> visits(count);
    pool.for_ranges(count, 3, [&](std::size_t begin, std::size_t end) {
      pool.for_ranges(end - begin, 1, [&](std::size_t inner, std::size_t) { ++visits[begin + inner]; });
    });
    REQUIRE(std::ranges::all_of(visits, [](const std::atomic<int>& times) { return times == 1; }));
  }
  const auto throwing = [](std::size_t begin, std::size_t) {
    if (begin == 77) throw Error(ErrorKind::file, "");
  };
  REQUIRE(failure_of([&] { pool.for_ranges(100, 1, throwing); }) == ErrorKind::file);
}

TEST_CASE("Ranges that run at the same time have different slots") {
  ThreadPool pool(4);
  std::array<std::atomic<int>, 3> users{};
  std::atomic<int> clashes = 0;
  REQUIRE(pool.slots_for(100) == 4);
  REQUIRE(pool.slots_for(users.size()) == users.size());
  pool.for_ranges(200, 1, users.size(), [&](std::size_t, std::size_t, std::size_t slot) {
    if (++users.at(slot) > 1) ++clashes;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    --users.at(slot);
  });
  REQUIRE(clashes == 0);
}

TEST_CASE("Text cannot steer a terminal") {
  REQUIRE(printable("n\u00E4me\x1b[2J\n\xFF") == "n\u00E4me\\x1b[2J\\x0a\\xff");
  REQUIRE(rounded(123456.7) == "123457");
  REQUIRE(rounded(0.000123456) == "0.0001235");
}

TEST_CASE("Frames go on until every sample is in one") {
  REQUIRE(Framing{4, 4}.count(8) == 2);
  REQUIRE(Framing{4, 4}.count(9) == 3);
  REQUIRE(Framing{4, 1}.count(9) == 6);
  REQUIRE(Framing{2, 10}.count(9) == 1);
  REQUIRE(Framing{4, 4, true}.count(3) == 0);
  REQUIRE(numbers(cut_frames(array_of<float>({4}, {1, 2, 3, 4}), {3, 2})) ==
          std::vector<double>{1, 2, 3, 3, 4, 0});
  REQUIRE(fast_length(1009) == 1024);
  REQUIRE(fast_length(1025) == 1080);
}

TEST_CASE("Comparison") {
  const auto b = array_of<double>({1, 3}, {3, 4, 255});
  const Comparison near = compare(array_of<double>({3}, {3, 4.5, 0}), b, {.period = 256});
  REQUIRE(near.max_abs == 1);
  REQUIRE(near.mismatches == 2);
  REQUIRE(near.first_mismatch == 1);
  REQUIRE(compare(array_of<double>({3}, {3, NAN, 255}), b, {.atol = 1e9}).mismatches == 1);
  const auto huge = [](std::int64_t extra) {
    return array_of<std::int64_t>({1}, {(std::int64_t{1} << 60) + extra});
  };
  REQUIRE(compare(huge(0), huge(1)).mismatches == 1);
  REQUIRE(failure_of([&] { compare(huge(0), b); }) == ErrorKind::input);
}

}  // namespace phasor::testing

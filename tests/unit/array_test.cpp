#include "phasor/axis.hpp"
#include "phasor/stream.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("an array converts to any element type") {
  CHECK(numbers(Array<std::int16_t>(ArrayView(array_of<double>({4}, {1.4, -2.6, 1e9, -1e9})))) ==
        std::vector<double>{1, -3, 32767, -32768});
  CHECK(numbers(Array<std::uint8_t>(ArrayView(array_of<std::int32_t>({3}, {-1, 7, 256})))) ==
        std::vector<double>{0, 7, 255});
  const std::uint64_t odd = (std::uint64_t{1} << 60) + 1;
  CHECK(Array<std::int64_t>(ArrayView(array_of<std::uint64_t>({1}, {odd})))[0] ==
        static_cast<std::int64_t>(odd));
}

TEST_CASE("careless calls on arrays throw") {
  const Array<float> grid({2, 3}, 1);
  CHECK(failure_of([] { Array<float>(ArrayView{}).size(); }) == ErrorKind::input);
  CHECK(failure_of([] { converted({}, ElementType::int8); }) == ErrorKind::input);
  CHECK(failure_of([&] { transposed(grid, {0, 0}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { transposed(grid, {0}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { entry_of(grid, 2); }) == ErrorKind::usage);
}

TEST_CASE("a stream takes interleaved frames only") {
  const Array<float> planar = array_of<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  CHECK(failure_of([&] { frames_of(planar, 2); }) == ErrorKind::usage);
  CHECK(frames_of(interleaved(planar), 2) == 3);
  CHECK(numbers(interleaved(planar)) == std::vector<double>{1, 4, 2, 5, 3, 6});
}

TEST_CASE("axes are NumPy's") {
  const Sampling sampling{10};
  CHECK(sampling.half_spectrum(5).values() == std::vector<double>{0, 2, 4});
  CHECK(sampling.whole_spectrum(4).values() == std::vector<double>{0, 2.5, -5, -2.5});
  CHECK(sampling.whole_spectrum(5).values() == std::vector<double>{0, 2, 4, -4, -2});
  CHECK(sampling.centred_spectrum(4, 2.4e9).values() ==
        std::vector<double>{2399999995, 2399999997.5, 2.4e9, 2400000002.5});
  CHECK(sampling.centred_spectrum(5).index_of(3) == 3.5);
  CHECK(time_axis(3, 10, 1, 2).values() == std::vector<double>{0.1, 0.3, 0.5});
  CHECK(sampling_of_pixels(0.25, "um").half_spectrum(8).step() == 0.5);
}

TEST_CASE("A view describes padded rows, slices and reversed axes") {
  const std::vector<std::int16_t> storage{1, 2, 3, -1, 4, 5, 6};
  const ArrayView padded = ArrayView::of(std::span(storage), {2, 3}, {4, 1});
  REQUIRE(numbers(padded) == std::vector<double>{1, 2, 3, 4, 5, 6});
  REQUIRE(numbers(ArrayView::of(storage, {2, 3}, {-4, -1})) == std::vector<double>{6, 5, 4, 3, 2, 1});
  REQUIRE(numbers(entry_of(padded, 1)) == std::vector<double>{4, 5, 6});
  REQUIRE(numbers(first_plane(padded)) == numbers(padded));
  REQUIRE(numbers(slice_of(padded, 1, 0, 3, 2)) == std::vector<double>{1, 3, 4, 6});
  REQUIRE(numbers(transposed(padded, {1, 0})) == std::vector<double>{1, 4, 2, 5, 3, 6});
  std::array<float, 3> middle{};
  padded.read(2, 3, middle.data());
  REQUIRE(middle == std::array<float, 3>{3, 4, 5});

  REQUIRE(padded.as<std::int16_t>() == nullptr);
  REQUIRE(failure_of([&] { padded.bytes(); }) == ErrorKind::usage);
  AnyArray copy;
  REQUIRE(contiguous(padded, copy).as<std::int16_t>()[3] == 4);
  REQUIRE(contiguous(entry_of(padded, 1), copy).data == &storage[4]);

  REQUIRE(failure_of([&] { ArrayView::of(storage, {2, 4}); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { ArrayView::of(storage, {2, 3}, {1}); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { slice_of(padded, 1, 0, 4); }) == ErrorKind::usage);
  const auto [data, type, shape] = ArrayView::of(storage);
  REQUIRE((data == storage.data() && type == ElementType::int16 && shape == Shape{7}));
}

}  // namespace phasor::testing

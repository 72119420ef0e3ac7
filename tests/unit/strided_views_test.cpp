#include "phasor/compare.hpp"
#include "phasor/delay.hpp"
#include "phasor/filter.hpp"
#include "phasor/image_align.hpp"
#include "phasor/image_filter.hpp"
#include "phasor/image_lag.hpp"
#include "phasor/lag.hpp"
#include "phasor/magphase.hpp"
#include "phasor/transform.hpp"
#include "support/testing.hpp"

namespace phasor::testing {
namespace {

/// Every other column of an array must give what a copy of those columns gives.
void check_strided(Shape shape, const std::function<AnyArray(const ArrayView&)>& operation) {
  shape.back() *= 2;
  const Array<float> wide = noise(shape, 1);
  const ArrayView strided = slice_of(wide, shape.size() - 1, 1, shape.back(), 2);
  REQUIRE(relative_error(operation(strided), operation(Array<float>(strided))) == 0);
}

AnyArray through_stream(StreamProcessor& stream, const ArrayView& block) {
  std::vector<double> all;
  const StreamProcessor::Emit keep = [&](const ArrayView& out) {
    std::ranges::copy(numbers(out), std::back_inserter(all));
  };
  stream.process(block, keep);
  stream.finish(keep);
  return Array<double>(ArrayView::of(all));
}

}  // namespace

TEST_CASE("Operations on arrays follow a view's strides") {
  Engine engine;
  const Shape stack{2, 40, 48};
  check_strided(stack, [&](const ArrayView& x) { return rfft2d(engine, x); });
  check_strided(stack, [&](const ArrayView& x) { return cut_frames(x, {16, 8}); });
  check_strided(stack, [&](const ArrayView& x) { return delay(x, {.by = {3}}).values; });
  check_strided(stack, [&](const ArrayView& x) { return delay(x, {.by = {1.5}, .axis = 1}).values; });
  check_strided(stack,
                [&](const ArrayView& x) { return magphase(engine, entry_of(x, 0), entry_of(x, 1)).phase; });
  check_strided(stack, [&](const ArrayView& x) { return gradient_magphase(engine, x).magnitude; });
  check_strided(stack, [&](const ArrayView& x) { return difference(entry_of(x, 0), entry_of(x, 1)); });
  check_strided(stack,
                [&](const ArrayView& x) { return filter_image(engine, x, {.kernel = first_plane(x)}); });
  check_strided({64, 64}, [&](const ArrayView& x) {
    const ArrayView moved = slice_of(x, 0, 5, 64);
    const ImageLag lag = find_image_lag(engine, slice_of(x, 0, 0, 59), moved);
    REQUIRE(std::abs(std::abs(lag.dy) - 5) < 0.1);
    return align_image(engine, moved, lag, 59, 64);
  });
}

TEST_CASE("Operations on signals follow a view's strides") {
  Engine engine;
  check_strided({3000}, [&](const ArrayView& x) { return interleaved(x); });
  check_strided({2, 3000},
                [&](const ArrayView& x) { return filter_audio(engine, x, 8000, {.lowpass = 1000}); });
  check_strided({3000, 2}, [&](const ArrayView& x) {
    return through_stream(*make_audio_filter(engine, 2, 8000, {.lowpass = 1000}), x);
  });
  check_strided({3000, 2}, [&](const ArrayView& x) {
    return through_stream(*StreamDelay::create(x.type, 2, {.by = {7}}), x);
  });
  check_strided({3000}, [&](const ArrayView& x) {
    const ArrayView late = slice_of(x, 0, 9, 3000);
    return align_audio(engine, late, find_audio_lag(engine, x, late), 3000);
  });
}

}  // namespace phasor::testing

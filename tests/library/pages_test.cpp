#include "phasor/io/pages.hpp"

#include <numeric>

#include "phasor/io/image.hpp"
#include "phasor/io/input.hpp"
#include "support/scratch.hpp"
#include "support/testing.hpp"

namespace phasor::testing {
namespace {

void save_stack(const std::string& path, const ArrayView& stack, io::TiffOptions options) {
  io::Sink sink(path);
  options.pages = stack.shape[0];
  io::TiffWriter writer(sink, options);
  for (std::size_t page = 0; page < stack.shape[0]; ++page) writer.write(entry_of(stack, page));
  writer.finish();
  sink.commit();
}

}  // namespace

TEST_CASE("a stack keeps its pages, channels and pixel size") {
  const ScratchFolder folder;
  for (const std::size_t channels : {1, 2, 3, 5}) {
    for (const bool separate : {false, true}) {
      const Array<float> stack = noise({4, channels, 5, 7}, 1);
      save_stack(folder / "x.tif", stack,
                 {.calibration = PixelSize{0.37, 1250, "\u00C5"}, .separate_channels = separate});
      io::Input input(folder / "x.tif", {.channel = {io::ChannelChoice::all}});
      const auto pages = input.pages();
      REQUIRE(pages->count() == 4);
      for (const std::size_t page : {2, 0, 3, 2}) {
        const io::Data data = pages->read(page);
        CHECK(data.values.shape() == Shape{channels, 5, 7});
        CHECK(numbers(data.values) == numbers(entry_of(stack, page)));
        const PixelSize size = data.calibration.value_or(PixelSize{});
        CHECK(size.unit == "\u00C5");
        CHECK(std::abs(size.y / 0.37 - 1) + std::abs(size.x / 1250 - 1) < 1e-6);
      }
      CHECK(failure_of([&] { pages->read(4); }) == ErrorKind::input);
    }
  }
}

TEST_CASE("one page can be chosen and cropped") {
  const ScratchFolder folder;
  const Array<float> stack = noise({3, 4, 5}, 2);
  save_stack(folder / "x.tif", stack, {});
  io::save_npy(folder / "x.npy", stack);
  for (const char* name : {"x.tif", "x.npy"}) {
    io::Input input(folder / name, {.crop = io::Rectangle{1, 2, 2, 1}, .page = 2});
    const auto pages = input.pages();
    CHECK(pages->count() == 1);
    CHECK(numbers(pages->read(0).values) == std::vector<double>{stack[51], stack[52]});
    CHECK(failure_of([&] { io::Input(folder / name, {.page = 3}).pages(); }) == ErrorKind::input);
  }
}

TEST_CASE("the writers of files take a slice without a copy by the caller") {
  const ScratchFolder folder;
  Engine engine;
  Array<std::uint16_t> wide({4, 10, 1});
  std::iota(wide.begin(), wide.end(), 1000);
  const ArrayView slice = slice_of(wide, 1, 1, 10, 3);
  const auto saved = [&](const auto& write) {
    io::Sink sink(folder / "x");
    write(sink);
    sink.commit();
    return numbers(io::load(folder / "x").values);
  };
  CHECK(saved([&](io::Sink& sink) { io::write_png(sink, engine, slice); }) == numbers(slice));
  CHECK(saved([&](io::Sink& sink) { io::write_netpbm(sink, slice); }) == numbers(slice));
  CHECK(saved([&](io::Sink& sink) {
          io::TiffWriter writer(sink, {});
          writer.write({slice.data, slice.type, {4, 3}, {10, 3}});
          writer.finish();
        }) == numbers(slice));
  const Array<float> stereo = noise({50, 2}, 1);
  const ArrayView right = slice_of(stereo, 1, 1, 2);
  CHECK(saved([&](io::Sink& sink) {
          io::AudioFormat mono;
          mono.rate = 8000;
          mono.channels = 1;
          io::AudioWriter writer(sink, io::AudioContainer::wav, mono, {});
          writer.write(right);
          writer.finish();
        }) == numbers(right));
}

TEST_CASE("a TIFF writer refuses pages that do not fit its plan") {
  io::Sink sink = io::Sink::scratch();
  io::TiffWriter writer(sink, {.pages = 2});
  CHECK(failure_of([&] { writer.write({}); }) == ErrorKind::usage);
  writer.write(noise({2, 3}, 1));
  CHECK(failure_of([&] { writer.write(noise({3, 2}, 1)); }) == ErrorKind::input);
  CHECK(failure_of([&] { writer.finish(); }) == ErrorKind::usage);
  writer.write(noise({2, 3}, 1));
  CHECK(failure_of([&] { writer.write(noise({2, 3}, 1)); }) == ErrorKind::usage);
}

}  // namespace phasor::testing

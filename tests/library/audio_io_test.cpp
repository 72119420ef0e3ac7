#include <array>
#include <cmath>

#include "phasor/io/delay_state.hpp"
#include "phasor/io/input.hpp"
#include "support/scratch.hpp"
#include "support/testing.hpp"

namespace phasor::testing {
namespace {

/// Returns the writer's messages.
std::string save_stereo(const std::string& path, const ArrayView& frames, io::Encoding encoding,
                        bool behind) {
  constexpr std::size_t block_frames = 7001;
  io::AudioFormat format;
  format.rate = 8000;
  format.channels = 2;
  format.encoding = encoding;
  std::string said;
  io::Sink sink(path);
  io::AudioWriter writer(sink, io::AudioContainer::wav, format,
                         [&](const Message& message) { said += message; });
  if (behind) writer.write_behind();
  for (std::size_t at = 0; at < frames.shape[0]; at += block_frames) {
    writer.write({static_cast<const std::byte*>(frames.data) + 2 * at * size_of(frames.type),
                  frames.type,
                  {std::min(block_frames, frames.shape[0] - at), 2}});
  }
  writer.finish();
  sink.commit();
  return said;
}

/// As [frames, channels].
std::vector<double> frames_of(io::AudioReader& reader) {
  io::AudioCollector collector(ElementType::float64, reader.format().channels);
  for (ArrayView block; (block = reader.next()).size() > 0;) collector.add(block);
  return numbers(transposed(collector.take(), {1, 0}));
}

}  // namespace

TEST_CASE("written samples are rounded to even and clipped") {
  const ScratchFolder folder;
  Array<float> frames = noise({3000, 2}, 3, 0.2F);
  const std::array edges{1.0F,         -1.0F,  0x1p-16F, 0x3p-16F,  -0x1p-8F,
                         0x1.fffep-1F, 200.0F, -1e30F,   HUGE_VALF, NAN};
  // Each in a run of its own, so that none hides behind another.
  for (std::size_t i = 0; i < edges.size(); ++i) frames[600 * i] = edges[i];
  for (const io::Encoding encoding :
       {io::Encoding::u8, io::Encoding::s16, io::Encoding::s24, io::Encoding::s32}) {
    const double steps = std::ldexp(1, static_cast<int>(8 * io::bytes_of(encoding) - 1));
    std::vector<double> want;
    std::size_t clipped = 0;
    for (const double value : frames) {
      const double nearest = std::nearbyint(value * steps);
      want.push_back(std::isnan(value) ? 0 : std::clamp(nearest, -steps, steps - 1) / steps);
      clipped += want.back() * steps == nearest ? 0 : 1;
    }
    const Array<double> doubles(frames);
    for (const ArrayView& given : {ArrayView(frames), ArrayView(doubles)}) {
      CHECK(save_stereo(folder / "x.wav", given, encoding, false)
                .starts_with("clipped " + std::to_string(clipped) + " "));
      io::Input input(folder / "x.wav", {.channel = {io::ChannelChoice::all}});
      CHECK((frames_of(*input.stream()) == want));
    }
  }
}

TEST_CASE("threads for reading and writing change no sample") {
  const ScratchFolder folder;
  const Array<float> frames = noise({500001, 2}, 4);
  save_stereo(folder / "x.wav", frames, io::Encoding::f32, true);
  const io::ReadOptions options{.channel = {io::ChannelChoice::all}};
  io::Input whole(folder / "x.wav", options);
  CHECK((frames_of(*io::read_ahead(whole.stream())) == numbers(frames)));

  // One reader is dropped half way, and the other meets an error.
  io::Input dropped(folder / "x.wav", options);
  io::Input cut(folder / "x.wav", options);
  const auto unfinished = io::read_ahead(dropped.stream());
  for (int block = 0; block < 9; ++block) CHECK(unfinished->next().size() > 0);
  const auto failing = io::read_ahead(cut.stream());
  std::filesystem::resize_file(folder / "x.wav", 3000000);
  CHECK(failure_of([&] { frames_of(*failing); }) == ErrorKind::input);
}

TEST_CASE("a state file has one holder at a time") {
  const ScratchFolder folder;
  {
    const io::DelayStateFile held(folder / "state.npy");
    CHECK(numbers(held.load(ElementType::int16, {2})) == std::vector<double>{0, 0});
    io::save_npy(held.path(), array_of<std::int16_t>({2}, {5, 6}));
    CHECK(failure_of([&] { const io::DelayStateFile rival(folder / "state.npy"); }) == ErrorKind::file);
  }
  CHECK(numbers(io::DelayStateFile(folder / "state.npy").load(ElementType::int16, {2})) ==
        std::vector<double>{5, 6});
}

}  // namespace phasor::testing

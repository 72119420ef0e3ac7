// One libFuzzer program for all our parsers; PHASOR_FUZZ names the target. A parser may refuse its input with
// an Error, and may do nothing else wrong.
#include <cstdlib>
#include <map>

#include "args/input_values.hpp"
#include "args/values.hpp"
#include "io/array/npy.hpp"
#include "io/array/table_file.hpp"
#include "io/array/text_cells.hpp"
#include "io/audio/readers.hpp"
#include "io/image/raster.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

using Bytes = std::string_view;

template <class Work>
void refusable(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

void fuzz_npy(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  io::read_npy(source, {});
}

void fuzz_csv(Bytes bytes) {
  io::is_text(bytes);
  io::Source source = io::Source::from_memory(bytes);
  const Notify ignore = [](const Message&) {};
  const io::ReadOptions options{.notify = ignore, .warn = ignore};
  const auto table = io::open_table(source, options);
  table->is_signal() ? void(table->signal(options)->next()) : void(table->array(options));
}

void fuzz_exif(Bytes bytes) {
  const int orientation = io::parse_exif(bytes).orientation;
  if (orientation < 1 || orientation > 8) std::abort();
}

template <io::Raster (*read)(io::Source&, const io::RasterRequest&)>
void fuzz_image(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  io::upright_image(read(source, {}), {});
}

void fuzz_netpbm(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  if (io::is_netpbm(source)) fuzz_image<io::read_netpbm>(bytes);
}

void fuzz_bmp(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  if (io::is_bmp(source)) fuzz_image<io::read_bmp>(bytes);
}

void fuzz_wav(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  if (!io::is_wav(source)) return;
  const auto reader = io::open_wav(source, [](const Message&) {});
  for (int block = 0; block < 4 && reader->next().size() > 0; ++block) {
  }
}

void fuzz_options(Bytes text) {
  const auto each = [text](auto... parsers) { (refusable([&] { parsers(text); }), ...); };
  each(app::parse_real, app::parse_positive, app::parse_non_negative, app::parse_frequency, app::parse_bytes,
       app::parse_duration, app::parse_time_span, app::parse_channel, app::parse_crop, app::parse_raw_audio,
       app::parse_raw_array, app::parse_pixel_size, app::parse_size);
  app::suggestion(text, {"spectrum", "--window"});
}

void (*chosen_target())(Bytes) {
  const std::map<Bytes, void (*)(Bytes)> targets{
      {"npy", fuzz_npy},         {"csv", fuzz_csv}, {"exif", fuzz_exif}, {"netpbm", fuzz_netpbm},
      {"options", fuzz_options}, {"wav", fuzz_wav}, {"bmp", fuzz_bmp}};
  set_memory_limit(64 << 20);
  const char* name = std::getenv("PHASOR_FUZZ");
  return targets.at(name != nullptr ? name : "");
}

}  // namespace
}  // namespace phasor

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto target = phasor::chosen_target();
  phasor::refusable([&] { target({data, size}); });
  return 0;
}

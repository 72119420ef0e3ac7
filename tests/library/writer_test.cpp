#include "phasor/render/writer.hpp"

#include "phasor/task.hpp"
#include "support/testing.hpp"

namespace phasor::testing {
namespace {

std::string content_of(io::Sink& sink) {
  std::string bytes(sink.size(), '\0');
  sink.read(0, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

TEST_CASE("Pages that are written as they come give the bytes of the whole stack") {
  Engine engine;
  io::Data stack;
  stack.values = noise({3, 4, 5}, 1);
  const auto like = std::make_shared<const io::Data>(stack.with_values({}));
  const render::Result whole = render::result_of_samples(std::move(stack));
  const render::Format& format = *render::format_named(GENERATE("npy", "raw", "tif", "csv"));
  io::Sink at_once = io::Sink::scratch();
  format.save(whole, {format, at_once, engine});

  io::Sink in_pieces = io::Sink::scratch();
  render::Writer writer({.pieces = render::Pieces::pages, .like = like, .pages = {3}});
  writer.add({format, in_pieces, engine});
  CHECK(writer.streams() == !format.text);
  for (std::size_t page = 0; page < 3; ++page) {
    CHECK(failure_of([&] { writer.finish(); }) == ErrorKind::usage);
    writer.append_page(Array<float>(entry_of(whole.array(), page)));
  }
  writer.finish();
  CHECK(content_of(in_pieces) == content_of(at_once));
}

TEST_CASE("A task hands back what its work throws") {
  Task task([] { throw Error(ErrorKind::file, "failed"); }, GENERATE(true, false));
  CHECK(failure_of([&] { task.wait(); }) == ErrorKind::file);
}

}  // namespace phasor::testing

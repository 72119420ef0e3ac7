#include "phasor/io/input.hpp"
#include "support/scratch.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("probe tells what a file holds") {
  const ScratchFolder folder;
  io::save_npy(folder / "x.npy", Array<std::int16_t>({3, 5}, 7));
  const io::Description file = io::probe(folder / "x.npy");
  CHECK(file.kind == io::Kind::array);
  CHECK(file.type == "int16");
  CHECK(file.shape == Shape{3, 5});
  CHECK(failure_of([&] { io::probe(folder / "absent.npy"); }) == ErrorKind::file);
}

}  // namespace phasor::testing

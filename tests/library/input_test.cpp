#include <fstream>

#include "phasor/io/columns.hpp"
#include "phasor/io/input.hpp"
#include "support/scratch.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("a table's channels come with their names and units") {
  const ScratchFolder folder;
  std::ofstream(folder / "x.csv")
      << "t (ms),ax_g,V(out),speed [m/s],Channel A,pos (left)\n0,1,2,3,4,5\n2,1,2,3,4,5\n";
  const io::Data data = io::load(folder / "x.csv", {.channel = {io::ChannelChoice::all}});
  std::string labels;
  for (const ChannelLabel& label : data.labels) labels += label.name + "|" + label.unit + " ";
  CHECK(labels == "ax|g V(out)|V speed|m/s Channel A| pos (left)| ");
  CHECK(data.rate == 500);
}

TEST_CASE("a table can be loaded as it stands") {
  const ScratchFolder folder;
  std::ofstream(folder / "x.csv") << "Limits\ntime (s);low;high\n20;;1,5\n1000;-3\n";
  const io::Table table = io::load_table(folder / "x.csv");
  REQUIRE((table.rows == 2 && table.columns.size() == 3));
  CHECK(table.columns[0].name == "time_s");
  const Array<double> cells = table.numbers();
  CHECK(
      (cells[0] == 20 && std::isnan(cells[1]) && cells[2] == 1.5 && cells[4] == -3 && std::isnan(cells[5])));
  for (const char* text : {"", "a,b\n", "1,2,3\n", "a,b\n1,x\n"}) {
    std::ofstream(folder / "x.csv") << text;
    CHECK(failure_of([&] { io::load_table(folder / "x.csv"); }) == ErrorKind::input);
  }
}

TEST_CASE("senseless read options are refused") {
  const ScratchFolder folder;
  io::save_npy(folder / "x.npy", Array<float>({2, 3}, 1));
  const std::vector<io::ReadOptions> senseless{{.crop = io::Rectangle{}},
                                               {.raw_audio = io::RawAudio{}},
                                               {.raw_array = io::RawArray{}},
                                               {.rate = -1},
                                               {.text_array = io::TextArray{}}};
  for (const io::ReadOptions& options : senseless)
    CHECK(failure_of([&] { io::load(folder / "x.npy", options); }) == ErrorKind::usage);
}

}  // namespace phasor::testing

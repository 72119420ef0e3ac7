#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "conformance/oracle.hpp"
#include "phasor/io.hpp"

namespace phasor::testing {
namespace {

/// An empty folder in which shell lines can call `phasor`.
class Sandbox {
 public:
  Sandbox() : folder_(std::filesystem::temp_directory_path() / "phasor-test-XXXXXX") {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
  }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// The exit code; what was printed is in the files "out" and "err".
  int run(const std::string& line) const {
    const int status = std::system(
        ("cd '" + folder_ + "' && PATH='" PHASOR_FOLDER "':$PATH && (" + line + ") >out 2>err").c_str());
    return WEXITSTATUS(status);
  }

  std::string text(const std::string& name) const {
    std::ifstream file(path(name));
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string folder_;
};

}  // namespace

TEST_CASE("rfft2d gives the same bins through files, pipes and CSV") {
  const Sandbox box;
  const Array<float> input = noise({2, 6, 9}, 1);
  io::save_npy(box.path("x.npy"), input);
  REQUIRE(box.run("phasor rfft2d x.npy -o a.npy -o a.csv && cat x.npy | phasor rfft2d - -f npy > b.npy") ==
          0);
  const io::Data bins = io::load(box.path("a.npy"));
  REQUIRE(bins.values.type() == ElementType::complex64);
  REQUIRE(relative_error(bins.values, naive_rfft2d(input, 6, 9)) < 1e-6);
  REQUIRE(box.text("b.npy") == box.text("a.npy"));
  REQUIRE(box.text("a.csv").starts_with("batch,row,col,fy,fx,re,im\n"));
  REQUIRE(relative_error(Array<Complex>(io::load(box.path("a.csv")).values.view()), bins.values) == 0);
}

TEST_CASE("delay carries its state from run to run") {
  const Sandbox box;
  REQUIRE(box.run("echo 1,2,3,4,5,6,7,8,9,0 | phasor delay - --by 3 --state s.npy && "
                  "echo 0,0,0,0,0,0,0,0,0,0 | phasor delay - --by 3 --state s.npy") == 0);
  REQUIRE(box.text("out") == "0,0,0,1,2,3,4,5,6,7\n8,9,0,0,0,0,0,0,0,0\n");
}

TEST_CASE("rfft2d pipes into magphase") {
  const Sandbox box;
  REQUIRE(box.run("printf '0\\n2\\n0\\n0\\n' | phasor rfft2d - | phasor magphase -") == 0);
  REQUIRE(box.text("out") ==
          "row,col,magnitude,phase_deg,fy,fx\n0,0,2,0,0,0\n0,1,2,270,0,0.25\n0,2,2,180,0,0.5\n");
}

TEST_CASE("Bad input gets one line, its exit code, and no output") {
  const Sandbox box;
  REQUIRE(box.run(": > empty; echo words > words; printf '1,2\\n3,nan\\n' > nan; echo 1,2 > good; printf "
                  "'\\211PNG\\r\\n' > cut") == 0);
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"rfft2d missing", 4, "missing: cannot open"},
      {"rfft2d empty", 3, "empty: is empty"},
      {"rfft2d words", 3, "no rows of numbers"},
      {"rfft2d nan", 3, "NaN at [1, 1]"},
      {"rfft2d cut", 3, "cut off"},
      {"rfft2d good --fft-length 0,4", 2, "--fft-length"},
      {"rfft2d good --widow hann", 2, "did you mean --window"},
      {"rfft2d good --norm orto", 2, "did you mean ortho"},
      {"rfft2d good --threads -1", 2, "--threads"},
      {"rfft2d good -o --rows", 2, "needs a value"},
      {"rfft2d good -o x.xyz", 2, "x.xyz"},
      {"rfft2d good -o none/x.npy", 4, "none/x.npy"},
      {"rfft2d good --start 3", 2, "needs a unit"},
      {"delay good", 2, "--by"},
      {"delay good --by nan", 2, "--by"},
      {"delay good --by 1ms", 3, "--rate"},
      {"delay good --by -1 --state s.npy", 2, "--state"},
      {"rfft2d good --backend simd --device none", 5, "no device"},
      {"rfft2d good --device none", 5, "no device"},
      {"spectogram good", 2, "did you mean spectrogram"}};
  for (const auto& [arguments, code, mention] : cases) {
    INFO(arguments);
    const std::size_t space = arguments.find(' ');
    REQUIRE(box.run("phasor " + arguments.substr(0, space) + " -o result.npy" + arguments.substr(space)) ==
            code);
    const std::string message = box.text("err");
    INFO(message);
    REQUIRE(message.find(mention) != std::string::npos);
    REQUIRE(std::ranges::count(message, '\n') == 1);
    REQUIRE(box.text("out").empty());
    REQUIRE_FALSE(std::filesystem::exists(box.path("result.npy")));
  }
}

}  // namespace phasor::testing

#include <zlib.h>

#include "core/thread_pool.hpp"
#include "io/image/deflate.hpp"
#include "phasor/io/image.hpp"
#include "support/testing.hpp"

// zlib is the independent decoder: the library itself does not use it.
namespace phasor::testing {
namespace {

std::string inflated(const std::string& stream, std::size_t size) {
  std::string bytes(size + 1, '\0');
  uLongf length = bytes.size();
  REQUIRE(uncompress(reinterpret_cast<Bytef*>(bytes.data()), &length,
                     reinterpret_cast<const Bytef*>(stream.data()), stream.size()) == Z_OK);
  return bytes.substr(0, length);
}

/// Bytes whose frequencies fall by `ratio` from each value to the next. A small ratio needs codes of more
/// than 15 bits, which the encoder has to shorten.
std::string skewed_bytes(std::size_t size, double ratio) {
  std::mt19937 random(size);
  std::geometric_distribution<int> draw(1 - ratio);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(draw(random));
  return bytes;
}

std::uint32_t big_word(std::string_view bytes) {
  std::uint32_t word = 0;
  for (const char byte : bytes.substr(0, 4)) word = word << 8 | static_cast<unsigned char>(byte);
  return word;
}

/// A PNG's rows of 8-bit pixels, by the specification's five filters.
std::vector<int> png_pixels(std::string_view png, std::size_t height, std::size_t row_size,
                            std::size_t channels) {
  std::string stream;
  for (png.remove_prefix(8); !png.empty(); png.remove_prefix(big_word(png) + 12)) {
    const std::string_view chunk = png.substr(4, 4 + big_word(png));
    REQUIRE(crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()) ==
            big_word(png.substr(4 + chunk.size())));
    if (chunk.starts_with("IDAT")) stream += chunk.substr(4);
  }
  const std::string rows = inflated(stream, height * (row_size + 1));
  std::vector<int> pixels(height * row_size);
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const std::size_t y = at / row_size;
    const bool has_left = at % row_size >= channels;
    const int left = has_left ? pixels[at - channels] : 0;
    const int up = y > 0 ? pixels[at - row_size] : 0;
    const int corner = has_left && y > 0 ? pixels[at - row_size - channels] : 0;
    const std::array neighbours{left, up, corner};
    const int paeth = *std::ranges::min_element(neighbours, {},
                                                [&](int one) { return std::abs(left + up - corner - one); });
    const std::array predictions{0, left, up, (left + up) / 2, paeth};
    pixels[at] =
        (predictions.at(rows.at(y * (row_size + 1))) + static_cast<unsigned char>(rows.at(at + y + 1))) % 256;
  }
  return pixels;
}

}  // namespace

TEST_CASE("our deflate gives back every byte") {
  ThreadPool pool(3);
  for (const std::size_t size : {1, 2, 300, 70000, 700001, 2700001}) {
    for (const double ratio : {0.001, 0.5, 0.62, 0.97, 0.9999}) {
      const std::string bytes = skewed_bytes(size, ratio);
      std::string stream;
      const auto make_block = [&](std::size_t block, std::byte* out) {
        bytes.copy(reinterpret_cast<char*>(out), io::deflate_block_size, block * io::deflate_block_size);
      };
      io::zlib_compress(pool, {size, io::deflate_block_size, make_block},
                        [&](std::string_view part) { stream += part; });
      CHECK((inflated(stream, size) == bytes));
    }
  }
}

TEST_CASE("a PNG holds every pixel, whether it is noisy or smooth") {
  Engine engine;
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{37, 53, 3}, Shape{700, 601, 1}}) {
    for (const float grain : {0.0F, 3.0F, 60.0F}) {
      Array<float> scene = noise(shape, 5, grain + 1e-6F);
      for (std::size_t i = 0; i < scene.size(); ++i)
        scene[i] += 60 + static_cast<float>(i % (shape[1] * shape[2])) / 5;
      const Array<std::uint8_t> pixels{ArrayView(scene)};
      CHECK(std::ranges::equal(
          png_pixels(io::encode_png(engine, pixels), shape[0], shape[1] * shape[2], shape[2]), pixels));
    }
  }
}

}  // namespace phasor::testing

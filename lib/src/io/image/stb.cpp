#include <cstring>
#include <map>

#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

/// stb_image allocates here, so that it obeys the memory limit and an exception can leave it without a leak.
thread_local std::map<void*, Buffer> allocations;

void* reallocate(void* old, std::size_t size) {
  Buffer buffer;
  if (old != nullptr) buffer = std::move(allocations.extract(old).mapped());
  buffer.resize(std::max<std::size_t>(size, 1));
  void* address = buffer.data();
  allocations.emplace(address, std::move(buffer));
  return address;
}

}  // namespace
}  // namespace phasor::io

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_MALLOC(size) phasor::io::reallocate(nullptr, size)
#define STBI_REALLOC(address, size) phasor::io::reallocate(address, size)
#define STBI_FREE(address) phasor::io::allocations.erase(address)
#define STBI_ASSERT(condition) ((condition) ? void() : phasor::io::fail_damaged("it contradicts itself"))
#include <stb_image.h>

namespace phasor::io {
namespace {

/// Left alone, stb_image makes up zeros past the end of a file, or loops for ever.
struct StrictReader {
  std::string_view prefix;
  std::string_view rest;
  /// stb_image's own buffer, which it tops up in blocks that may run past the end. Other reads are exact.
  const char* look_ahead = nullptr;

  static int read(void* self, char* out, int size) {
    auto& reader = *static_cast<StrictReader*>(self);
    if (reader.look_ahead == nullptr) reader.look_ahead = out;
    std::string_view& part = reader.prefix.empty() ? reader.rest : reader.prefix;
    const std::size_t count = part.copy(out, size);
    if (count < static_cast<std::size_t>(out == reader.look_ahead ? 1 : size)) fail_cut_off();
    part.remove_prefix(count);
    return static_cast<int>(count);
  }
  static void skip(void* self, int size) {
    std::string_view& rest = static_cast<StrictReader*>(self)->rest;
    rest.remove_prefix(std::min<std::size_t>(size, rest.size()));
  }
  static int at_end(void* self) { return static_cast<int>(static_cast<StrictReader*>(self)->rest.empty()); }
};

struct AllocationScope {
  ~AllocationScope() { allocations.clear(); }
};

}  // namespace

void decode_with_stb(std::string_view file, Raster& raster, int channels, std::string_view prefix) {
  const AllocationScope scope;
  const stbi_io_callbacks callbacks{StrictReader::read, StrictReader::skip, StrictReader::at_end};
  StrictReader reader{prefix, file};
  int width = 0;
  int height = 0;
  int stored = 0;
  // Each depth has its own call; the others would scale the values or apply a gamma.
  void* pixels = nullptr;
  if (raster.type == ElementType::float32) {
    pixels = stbi_loadf_from_callbacks(&callbacks, &reader, &width, &height, &stored, channels);
  } else if (raster.type == ElementType::uint16) {
    pixels = stbi_load_16_from_callbacks(&callbacks, &reader, &width, &height, &stored, channels);
  } else {
    pixels = stbi_load_from_callbacks(&callbacks, &reader, &width, &height, &stored, channels);
  }
  if (pixels == nullptr) {
    const char* reason = stbi_failure_reason();
    throw Error(ErrorKind::input, std::string("the image is damaged, or a variant that cannot be read (") +
                                      (reason != nullptr ? reason : "no reason given") +
                                      "); save it again as PNG or TIFF");
  }
  raster.width = width;
  raster.height = height;
  raster.channels = channels > 0 ? channels : stored;
  raster.pixels = std::move(allocations.extract(pixels).mapped());
  if (raster.pixels.size() < raster.byte_size()) fail_damaged("it contradicts itself");
}

}  // namespace phasor::io

#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {

int exif_orientation(std::string_view exif) {
  constexpr std::uint64_t orientation_tag = 0x0112;
  constexpr std::uint64_t long_type = 4;
  constexpr std::size_t entry_size = 12;
  if (exif.size() < 8 || (!exif.starts_with("II") && !exif.starts_with("MM"))) return 1;
  const auto field = [&](std::size_t offset, std::size_t size) {
    return read_integer(exif, offset, size, exif[0] == 'M');
  };
  const std::size_t directory = field(4, 4);
  if (directory + 2 > exif.size()) return 1;
  const std::size_t entries =
      std::min<std::size_t>(field(directory, 2), (exif.size() - directory - 2) / entry_size);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + i * entry_size;
    if (field(entry, 2) != orientation_tag) continue;
    const std::uint64_t value = field(entry + 8, field(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace phasor::io

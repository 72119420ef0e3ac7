#include <algorithm>
#include <map>

#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

/// The single numbers of the first directory, by tag.
std::map<std::uint64_t, double> exif_numbers(std::string_view exif) {
  enum Type { short_type = 3, long_type, fraction_type };
  constexpr std::size_t entry_size = 12;
  std::map<std::uint64_t, double> numbers;
  if (exif.size() < 8 || (!exif.starts_with("II") && !exif.starts_with("MM"))) return numbers;
  const auto field = [&](std::size_t offset, std::size_t size) {
    return read_integer(exif, offset, size, exif[0] == 'M');
  };
  const std::size_t directory = field(4, 4);
  if (directory + 2 > exif.size()) return numbers;
  const std::size_t entries =
      std::min<std::size_t>(field(directory, 2), (exif.size() - directory - 2) / entry_size);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + i * entry_size;
    const std::uint64_t type = field(entry + 2, 2);
    const std::uint64_t value = field(entry + 8, type == long_type || type == fraction_type ? 4 : 2);
    if (type != fraction_type) {
      numbers.emplace(field(entry, 2), value);
    } else if (value + 8 <= exif.size() && field(value + 4, 4) != 0) {
      numbers.emplace(field(entry, 2),
                      static_cast<double>(field(value, 4)) / static_cast<double>(field(value + 4, 4)));
    }
  }
  return numbers;
}

}  // namespace

Exif parse_exif(std::string_view exif) {
  enum Tag { orientation = 0x112, x_resolution = 0x11A, y_resolution, resolution_unit = 0x128 };
  enum Unit { none = 1, centimetre = 3 };
  // JPEG has this prefix, and some writers of PNG and WebP keep it.
  if (exif.size() > 6 && exif.starts_with("Exif")) exif.remove_prefix(6);
  std::map<std::uint64_t, double> numbers = exif_numbers(exif);
  Exif facts;
  if (const auto stated = static_cast<std::int64_t>(numbers[orientation]);
      stated >= upright && stated <= anticlockwise)
    facts.orientation = static_cast<int>(stated);
  const auto unit = static_cast<std::uint64_t>(numbers[resolution_unit]);
  if (unit != none)
    facts.calibration = from_resolution(numbers[x_resolution], numbers[y_resolution],
                                        unit == centimetre ? DotsPer::centimetre : DotsPer::inch);
  return facts;
}

}  // namespace phasor::io

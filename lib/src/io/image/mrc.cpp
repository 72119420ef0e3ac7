// MRC, as electron microscopes and crystallography programs write it: Cheng and others, "MRC2014: Extensions
// to the MRC format header for electron cryo-microscopy and tomography", 2015, with IMOD's further modes.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <numbers>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct MrcMode {
  std::uint32_t number;
  ElementType type;
  std::size_t bits_per_pixel;
};

constexpr std::uint32_t mrc_complex_int16 = 3;
constexpr std::uint32_t mrc_rgb = 16;
constexpr std::uint32_t mrc_nibbles = 101;

constexpr auto mrc_modes = std::to_array<MrcMode>({
    {0, ElementType::int8, 8},
    {1, ElementType::int16, 16},
    {2, ElementType::float32, 32},
    {mrc_complex_int16, ElementType::complex64, 32},
    {4, ElementType::complex64, 64},
    {6, ElementType::uint16, 16},
    {12, ElementType::float16, 16},
    {mrc_rgb, ElementType::uint8, 24},
    {mrc_nibbles, ElementType::uint8, 4},
});

class MrcHeader {
 public:
  /// Up to the end of the machine stamp, the last word that is needed.
  static constexpr std::size_t used_size = 216;

  explicit MrcHeader(Source& source) : bytes_(source.peek(0, used_size)) {
    if (bytes_.size() < used_size) return;
    // Old programs leave the stamp empty or get it wrong, so it only says which order to try first.
    big_endian_ = bytes_[machine_stamp_at] == 0x11;
    if (!is_plausible()) big_endian_ = !big_endian_;
  }

  bool is_plausible() const {
    constexpr std::size_t longest_axis = 1 << 20;
    const auto is_axis = [](std::size_t length) { return length > 0 && length < longest_axis; };
    return bytes_.size() == used_size && mode() != mrc_modes.end() && is_axis(width()) && is_axis(height()) &&
           sections() > 0 && sections() < 16 * longest_axis && word(map_word) <= 3;
  }
  bool has_signature() const { return has_at(bytes_, signature_at, "MAP"); }

  bool big_endian() const { return big_endian_; }
  std::size_t width() const { return word(0); }
  std::size_t height() const { return word(1); }
  std::size_t sections() const { return word(2); }
  const MrcMode* mode() const { return std::ranges::find(mrc_modes, word(3), &MrcMode::number); }
  std::size_t row_size() const { return divide_up(width() * mode()->bits_per_pixel, 8); }
  std::uint64_t section_at(std::size_t section) const {
    constexpr std::size_t header_size = 1024;
    constexpr std::size_t extended_size_word = 23;
    return header_size + word(extended_size_word) + checked_size({section, height(), row_size()});
  }

  ElementType type() const {
    // IMOD's bytes are unsigned unless a flag says otherwise.
    constexpr std::uint32_t imod_stamp = 1146047817;
    constexpr std::size_t stamp_word = 38;
    constexpr std::size_t flags_word = 39;
    const bool is_unsigned =
        mode()->number == 0 && word(stamp_word) == imod_stamp && (word(flags_word) & 1) == 0;
    return is_unsigned ? ElementType::uint8 : mode()->type;
  }

  /// The cell's edge over its number of samples, for the axis that runs along columns (0), rows (1) or
  /// sections (2).
  double angstroms_along(std::size_t direction) const {
    const std::uint32_t samples = word(sampling_word + axis_of(direction));
    return samples > 0 ? real(cell_word + axis_of(direction)) / samples : 0;
  }

  /// Between the rows and the columns of a section. The cell gives the angle opposite each axis.
  double degrees_between_axes() const {
    const double angle = real(angle_word + axis_of(2));
    return angle > 0 && angle < 180 ? angle : 90;
  }

  StackAxes stack_axes() const {
    // A space group above this marks a stack of volumes.
    constexpr std::uint32_t last_of_one_volume = 400;
    const std::size_t depth = word(sampling_word + axis_of(2));
    const bool has_volumes =
        word(space_group_word) > last_of_one_volume && depth > 0 && sections() % depth == 0;
    const std::size_t slices = has_volumes ? depth : sections();
    const double spacing = angstroms_along(2);
    return {.frames = sections() / slices,
            .slices = slices,
            .spacing = sections() > 1 && std::isnormal(spacing) ? spacing : 0};
  }

 private:
  static constexpr std::size_t signature_at = 208;
  static constexpr std::size_t machine_stamp_at = 212;
  static constexpr std::size_t sampling_word = 7;
  static constexpr std::size_t cell_word = 10;
  static constexpr std::size_t angle_word = 13;
  /// Says which axis of the cell the columns follow; the rows' and the sections' come next.
  static constexpr std::size_t map_word = 16;
  static constexpr std::size_t space_group_word = 22;

  std::size_t axis_of(std::size_t direction) const {
    const std::size_t named = word(map_word + direction);
    return named >= 1 && named <= 3 ? named - 1 : direction;
  }
  double real(std::size_t index) const { return std::bit_cast<float>(word(index)); }
  std::uint32_t word(std::size_t index) const { return read_integer(bytes_, 4 * index, 4, big_endian_); }

  std::string bytes_;
  bool big_endian_ = false;
};

class MrcStack : public RasterStack {
 public:
  MrcStack(Source& source, const Listener& listener) : source_(source), header_(source) {
    if (!header_.is_plausible()) {
      throw Error(ErrorKind::input,
                  "is an MRC file whose header is damaged or names an unknown mode; save it again as mode 2");
    }
    source.spool();
    if (source.size() < header_.section_at(header_.sections())) fail_cut_off();
    constexpr double negligible_degrees = 0.1;
    if (const double angle = header_.degrees_between_axes(); std::abs(angle - 90) > negligible_degrees) {
      listener.warn("has a cell whose axes meet at " + rounded(angle) +
                    " degrees, so its sections are sheared: only periods along the rows or columns are true; "
                    "resample the map on a "
                    "rectangular grid for the others");
    }
  }

  std::size_t count() const override { return header_.sections(); }

  Raster describe(std::size_t) const override {
    Raster raster;
    raster.type = header_.type();
    raster.height = header_.height();
    raster.width = header_.width();
    raster.channels = header_.mode()->number == mrc_rgb ? 3 : 1;
    // Rows and columns of a sheared grid lie closer together than its samples do along them.
    const double shear = std::sin(header_.degrees_between_axes() * std::numbers::pi / 180);
    raster.calibration = from_lengths(header_.angstroms_along(0) * shear, "\u00C5",
                                      header_.angstroms_along(1) * shear, "\u00C5");
    raster.stack = header_.stack_axes();
    return raster;
  }

  void read(std::size_t page, std::byte* out) override {
    const std::uint32_t mode = header_.mode()->number;
    const std::size_t size = header_.height() * header_.row_size();
    const bool is_packed = mode == mrc_nibbles || mode == mrc_complex_int16;
    Buffer packed(is_packed ? size : 0);
    std::byte* stored = is_packed ? packed.data() : out;
    if (source_.read(header_.section_at(page), stored, size) < size) fail_cut_off();
    if (header_.big_endian())
      swap_elements(stored, size, mode == mrc_complex_int16 ? ElementType::int16 : header_.type());
    if (mode == mrc_complex_int16)
      ArrayView{stored, ElementType::int16, {size / 2}}.read(0, size / 2, reinterpret_cast<float*>(out));
    if (mode == mrc_nibbles) unpack_nibbles(stored, out);
  }

 private:
  void unpack_nibbles(const std::byte* rows, std::byte* out) const {
    const std::size_t width = header_.width();
    for (std::size_t y = 0; y < header_.height(); ++y, rows += header_.row_size()) {
      for (std::size_t x = 0; x < width; ++x) *out++ = rows[x / 2] >> (x % 2 * 4) & std::byte{15};
    }
  }

  Source& source_;
  MrcHeader header_;
};

}  // namespace

bool is_mrc(Source& source) {
  // The mode's high bytes are zero in either order, which tells it from text that has "MAP" in that place.
  const std::string head = source.peek(0, 16);
  if (!has_at(head, 13, std::string(2, '\0'))) return false;
  const MrcHeader header(source);
  if (header.has_signature()) return true;
  // Files from before 2000 have no signature, so their size must be just what the header says.
  if (!header.is_plausible() || header.sections() > UINT32_MAX / header.height()) return false;
  source.spool();
  return source.size() == header.section_at(header.sections());
}

std::unique_ptr<RasterStack> open_mrc(Source& source, const Listener& listener) {
  return std::make_unique<MrcStack>(source, listener);
}

}  // namespace phasor::io

// ImageJ takes a stack's planes to follow each other without a gap, where libtiff puts a directory after
// each. So the file is laid out here: the first directory, all the pixels, and then the other directories.
#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/bytes.hpp"
#include "io/image/tiff_description.hpp"
#include "phasor/io/image.hpp"
#include "phasor/io/pages.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct TiffField {
  TIFFDataType type;
  std::size_t count;
  std::string bytes;
};

TiffField shorts(std::size_t value, std::size_t count = 1) {
  TiffField field{TIFF_SHORT, count, {}};
  for (std::size_t i = 0; i < count; ++i) field.bytes += as_little(value, 2);
  return field;
}

/// Both parts of a fraction have 32 bits.
constexpr double largest_fraction = UINT32_MAX;

/// 1 / `size`, as exact as two 32-bit numbers allow when one is a power of ten.
TiffField reciprocal(double size) {
  const double ratio = std::max(size, 1 / size);
  const double unit = std::pow(10.0, std::floor(std::log10(largest_fraction / ratio)));
  const std::string small = as_little(std::llround(unit), 4);
  const std::string large = as_little(std::llround(ratio * unit), 4);
  return {TIFF_RATIONAL, 1, size < 1 ? large + small : small + large};
}

/// The same size in a unit that keeps the resolution within a fraction's range.
PixelSize storable(PixelSize size) {
  const auto fits = [&] {
    return size.x > 0 && size.y > 0 && std::max({size.x, size.y, 1 / size.x, 1 / size.y}) < largest_fraction;
  };
  if (const auto metres = metres_in(size.unit); metres && !fits())
    size = {size.y * *metres * 1e9, size.x * *metres * 1e9, "nm"};
  if (!fits())
    throw Error(ErrorKind::usage, "a TIFF cannot hold a pixel size of " + rounded(size.x) + " " + size.unit);
  return size;
}

int sample_format(ElementType type) {
  if (is_complex(type)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (!is_integer(type)) return SAMPLEFORMAT_IEEEFP;
  return name_of(type).starts_with("int") ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// The bytes that surround the pixels of a stack whose pages are [channels, height, width].
class TiffEnvelope {
 public:
  TiffEnvelope(ElementType type, const Shape& page, const TiffOptions& options)
      : samples_(options.separate_channels || page[0] > 4 ? 1 : page[0]),
        planes_(checked_size({options.pages, page[0] / samples_})),
        plane_size_(checked_size({samples_, page[1], page[2]}, size_of(type))) {
    if (std::max({page[1], page[2], planes_}) > UINT32_MAX)
      throw Error(ErrorKind::input, "is too large for TIFF; write NPY");
    constexpr std::size_t room_for_directory = 1024;
    offset_size_ = checked_size({planes_, plane_size_ + room_for_directory}) > UINT32_MAX ? 8 : 4;
    // One strip for a plane, as ImageJ writes it.
    fields_ = {
        {TIFFTAG_IMAGEWIDTH, {TIFF_LONG, 1, as_little(page[2], 4)}},
        {TIFFTAG_IMAGELENGTH, {TIFF_LONG, 1, as_little(page[1], 4)}},
        {TIFFTAG_BITSPERSAMPLE, shorts(8 * size_of(type), samples_)},
        {TIFFTAG_COMPRESSION, shorts(COMPRESSION_NONE)},
        {TIFFTAG_PHOTOMETRIC, shorts(samples_ >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)},
        {TIFFTAG_SAMPLESPERPIXEL, shorts(samples_)},
        {TIFFTAG_ROWSPERSTRIP, {TIFF_LONG, 1, as_little(page[1], 4)}},
        {TIFFTAG_STRIPBYTECOUNTS, offset_field(plane_size_)},
        {TIFFTAG_PLANARCONFIG, shorts(PLANARCONFIG_CONTIG)},
        {TIFFTAG_SAMPLEFORMAT, shorts(sample_format(type), samples_)},
    };
    if (samples_ % 2 == 0) fields_[TIFFTAG_EXTRASAMPLES] = shorts(EXTRASAMPLE_UNASSALPHA);
    add_description({nullptr, type, page}, options);
    pixels_at_ = signature().size() + directory(0, 0).size();
  }

  bool interleaves() const { return samples_ > 1; }

  void write_head(Sink& sink) const { sink.write(signature() + directory(0, signature().size())); }

  void write_tail(Sink& sink) const {
    std::uint64_t at = second_directory_at();
    sink.write(std::string(at - pixels_at_ - planes_ * plane_size_, '\0'));
    for (std::size_t plane = 1; plane < planes_; ++plane) {
      const std::string bytes = directory(plane, at);
      sink.write(bytes);
      at += bytes.size();
    }
  }

 private:
  /// Directories and pixels start on such a boundary, so that a mapped file can be used in place.
  static std::uint64_t aligned(std::uint64_t offset) { return (offset + 7) / 8 * 8; }

  void add_description(const ArrayView& page, const TiffOptions& given) {
    TiffOptions options{given.pages, std::nullopt, given.separate_channels, given.stack};
    StackAxes& axes = options.stack;
    if (axes.frames * axes.slices != options.pages) axes.frames = axes.slices = 1;
    std::string unit;

    if (given.calibration && given.calibration->unit != "px") {
      const PixelSize size = storable(*given.calibration);
      axes.spacing = converted_length(axes.spacing, given.calibration->unit, size.unit);
      options.calibration = size;
      unit = add_resolution(size);
    }
    // ImageJ knows only one order of pages.
    if (axes.is_hyperstack() && axes.slices_outermost) {
      description_ = format_ome(page, samples_, options) + '\0';
    } else if (planes_ > options.pages || !unit.empty() || axes.frames * axes.slices > 1 ||
               axes.spacing != 0 || axes.interval_s != 0) {
      description_ =
          format_imagej(
              {.images = planes_, .channels = planes_ / options.pages, .x_unit = unit, .axes = axes}) +
          '\0';
    }
  }

  /// Returns the unit that the description must name, because the tags cannot.
  std::string add_resolution(const PixelSize& size) {
    fields_[TIFFTAG_XRESOLUTION] = reciprocal(size.x);
    fields_[TIFFTAG_YRESOLUTION] = reciprocal(size.y);
    const bool is_inch = size.unit == "in";
    // A reader takes 72 or 96 dots per inch for no calibration at all.
    const bool tags_suffice =
        (is_inch || size.unit == "cm") &&
        from_resolution(1 / size.x, 1 / size.y, is_inch ? DotsPer::inch : DotsPer::centimetre);
    fields_[TIFFTAG_RESOLUTIONUNIT] = shorts(!tags_suffice ? RESUNIT_NONE
                                             : is_inch     ? RESUNIT_INCH
                                                           : RESUNIT_CENTIMETER);
    return tags_suffice ? "" : size.unit;
  }

  bool is_big() const { return offset_size_ == 8; }
  TiffField offset_field(std::uint64_t value) const {
    return {is_big() ? TIFF_LONG8 : TIFF_LONG, 1, as_little(value, offset_size_)};
  }
  std::uint64_t second_directory_at() const { return aligned(pixels_at_ + planes_ * plane_size_); }

  std::string signature() const {
    return is_big() ? "II" + as_little(TIFF_VERSION_BIG, 2) + as_little(8, 4) + as_little(16, 8)
                    : "II" + as_little(TIFF_VERSION_CLASSIC, 2) + as_little(8, 4);
  }

  /// A plane's directory as it stands at the offset `at`, followed by the values too long for its entries.
  std::string directory(std::size_t plane, std::uint64_t at) const {
    std::map<int, TiffField> fields = fields_;
    fields[TIFFTAG_STRIPOFFSETS] = offset_field(pixels_at_ + plane * plane_size_);
    if (plane == 0 && !description_.empty())
      fields[TIFFTAG_IMAGEDESCRIPTION] = {TIFF_ASCII, description_.size(), description_};
    std::string table = as_little(fields.size(), is_big() ? 8 : 2);
    const std::size_t table_size =
        aligned(table.size() + fields.size() * (4 + 2 * offset_size_) + offset_size_);
    std::string values;
    for (auto& [tag, field] : fields) {
      if (field.bytes.size() > offset_size_) {
        values += std::exchange(field.bytes, as_little(at + table_size + values.size(), offset_size_));
        values.resize(aligned(values.size()));
      }
      field.bytes.resize(offset_size_);
      table +=
          as_little(tag, 2) + as_little(field.type, 2) + as_little(field.count, offset_size_) + field.bytes;
    }
    const std::uint64_t next = plane == 0 ? second_directory_at() : at + table_size + values.size();
    table += as_little(plane + 1 < planes_ ? next : 0, offset_size_);
    table.resize(table_size);
    return table + values;
  }

  std::size_t samples_;
  std::size_t planes_;
  std::size_t plane_size_;
  std::size_t offset_size_ = 4;
  std::map<int, TiffField> fields_;
  std::string description_;
  std::uint64_t pixels_at_ = 0;
};

}  // namespace

TiffWriter::TiffWriter(Sink& sink, TiffOptions options) : sink_(sink), options_(std::move(options)) {
  if (options_.pages == 0) throw Error(ErrorKind::usage, "a TIFF needs at least one page", sink.name());
}

void TiffWriter::write(const ArrayView& page) {
  about(sink_.name(), [&] {
    Shape shape = page.shape;
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3 || page.size() == 0)
      throw Error(ErrorKind::usage,
                  "a page has two or three axes and some pixels, not " + format_shape(page.shape));
    if (written_ == options_.pages)
      throw Error(ErrorKind::usage, "was opened for only " + counted(written_, "page"));
    if (written_ == 0) first_ = {nullptr, page.type, shape};
    if (shape != first_.shape || page.type != first_.type) {
      throw Error(ErrorKind::input,
                  "page " + std::to_string(written_) + " differs from the first in size or type");
    }
    const TiffEnvelope envelope(page.type, shape, options_);
    if (written_++ == 0) envelope.write_head(sink_);
    AnyArray copy;
    ArrayView stored = contiguous(page, copy);
    if (envelope.interleaves())
      stored = copy = transposed({stored.data, page.type, {shape[0], shape[1] * shape[2]}}, {1, 0});
    sink_.write(stored.bytes(), page.size() * size_of(page.type));
  });
}

void TiffWriter::finish() {
  if (written_ < options_.pages) {
    throw Error(ErrorKind::usage,
                "got " + std::to_string(written_) + " of its " + counted(options_.pages, "page"),
                sink_.name());
  }
  TiffEnvelope(first_.type, first_.shape, options_).write_tail(sink_);
}

void write_tiff(Sink& sink, const ArrayView& pixels) {
  if (pixels.shape.size() != 4 || pixels.size() == 0 || pixels.shape[3] > 4)
    throw Error(ErrorKind::usage,
                "pixels are [pages, height, width, 1 to 4 channels], not " + format_shape(pixels.shape));
  const TiffEnvelope envelope(pixels.type, {pixels.shape[3], pixels.shape[1], pixels.shape[2]},
                              {.pages = pixels.shape[0]});
  envelope.write_head(sink);
  AnyArray copy;
  sink.write(contiguous(pixels, copy).bytes(), pixels.size() * size_of(pixels.type));
  envelope.write_tail(sink);
}

}  // namespace phasor::io

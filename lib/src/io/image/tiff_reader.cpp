#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "core/visit.hpp"
#include "io/bytes.hpp"
#include "io/image/tiff_description.hpp"
#include "io/image/tiff_directory.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct TiffDirectory {
  std::uint64_t offset;
  TiffLayout layout;
  std::optional<Calibration> calibration;
  /// A volume is listed once for each of its slices.
  std::size_t slice = 0;
};

/// A plane is one directory's image, and a page is one plane for each channel.
class TiffStack : public RasterStack {
 public:
  TiffStack(Source& source, Listener listener)
      : source_(source),
        listener_(std::move(listener)),
        file_(source),
        description_(file_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "")),
        imagej_(parse_imagej(description_)) {
    list_directories();
    select(directories_[0]);
    if (TIFFIsTiled(file_.get()) == 0 && TIFFGetStrileByteCount(file_.get(), 0) == 0 &&
        TIFFNumberOfStrips(file_.get()) == 1)
      fail_cut_off();
    const MicroscopeTags microscope = read_microscope_tags(file_, source);
    const std::size_t samples = directories_[0].layout.samples;
    if (const auto ome = parse_ome(description_, directories_.size(), samples, listener_)) {
      take_ome_planes(*ome);
    } else {
      axes_ = imagej_                  ? imagej_->axes
              : microscope.calibration ? microscope.axes
                                       : tifffile_axes(description_);
      plane_count_ = directories_.size();
      if (plane_count_ == 1) find_unlisted_planes();
      if (const std::size_t depth = directories_[0].layout.depth; depth > 1) take_volumes(depth);
      if (imagej_) take_imagej_channels(*imagej_);
    }
    if (axes_.frames * axes_.slices != plane_count_ / channels_) axes_.frames = axes_.slices = 1;
    std::optional<Calibration>& common = directories_[0].calibration;
    if (microscope.calibration && (!common || common->is_dpi)) common = microscope.calibration;
  }

  std::size_t count() const override { return plane_count_ / channels_; }

  Raster describe(std::size_t page) const override {
    const TiffDirectory& first = directory_of(page * channels_);
    for (std::size_t channel = 1; channel < channels_; ++channel) {
      if (directory_of(page * channels_ + channel).layout != first.layout)
        fail_damaged("the channels of a page differ in size or type");
    }
    Raster raster = first.layout.decoded();
    if (is_offset_by_imagej(raster)) raster.type = ElementType::int16;
    raster.stack = axes_;
    raster.channels *= channels_;
    if (channels_ > 1) raster.meaning = ChannelMeaning::separate;
    // ImageJ and OME describe the whole stack in its first directory.
    const std::optional<Calibration>& common = directories_[0].calibration;
    raster.calibration = common && !common->is_dpi ? common : first.calibration;
    return raster;
  }

  void read(std::size_t page, std::byte* out) override {
    const Raster form = directory_of(page * channels_).layout.decoded();
    channels_ == 1 ? read_plane(page, out) : interleave_planes(page, form, out);
    if (!is_offset_by_imagej(form)) return;
    constexpr std::uint16_t sign_bit = 0x8000;
    for (std::uint16_t& value :
         std::span(reinterpret_cast<std::uint16_t*>(out), form.byte_size() / 2 * channels_))
      value ^= sign_bit;
  }

 private:
  bool is_offset_by_imagej(const Raster& stored) const {
    return imagej_ && imagej_->is_signed && stored.type == ElementType::uint16;
  }

  void interleave_planes(std::size_t page, const Raster& form, std::byte* out) {
    Buffer plane(form.byte_size());
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      read_plane(page * channels_ + channel, plane.data());
      visit_size(form.type, [&]<class T>(T) {
        const T* from = reinterpret_cast<const T*>(plane.data());
        T* to = reinterpret_cast<T*>(out) + channel * form.channels;
        for (std::size_t sample = 0; sample < form.channels; ++sample) {
          for (std::size_t i = 0; i < form.height * form.width; ++i)
            to[i * form.channels * channels_ + sample] = from[i * form.channels + sample];
        }
      });
    }
  }

  TiffLayout current_layout() const { return {file_, imagej_.has_value()}; }

  TiffDirectory current_directory() const {
    TiffDirectory directory{TIFFCurrentDirOffset(file_.get()), current_layout(), {}};
    const double across = file_.field<float>(TIFFTAG_XRESOLUTION);
    const double down = file_.field<float>(TIFFTAG_YRESOLUTION, static_cast<float>(across));
    const auto unit = file_.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
    if (imagej_ && !imagej_->x_unit.empty()) {
      if (across > 0 && down > 0)
        directory.calibration = from_lengths(1 / across, imagej_->x_unit, 1 / down, imagej_->y_unit);
    } else if (unit != RESUNIT_NONE) {
      directory.calibration =
          from_resolution(across, down, unit == RESUNIT_INCH ? DotsPer::inch : DotsPer::centimetre);
    }
    return directory;
  }

  /// Of a volume in strips, libtiff finds only the first slice.
  void add_slices() {
    TiffDirectory directory = current_directory();
    const bool has_slices = TIFFIsTiled(file_.get()) != 0 && !directory.layout.needs_conversion();
    const std::size_t slices = has_slices ? directory.layout.depth : 1;
    if (slices > 1) require_memory(static_cast<double>(directories_.size() + slices) * 2 * sizeof directory);
    for (; directory.slice < slices; ++directory.slice) directories_.push_back(directory);
  }

  /// Thumbnails and masks are no pages. A thumbnail may come first, with the image as its child.
  void list_directories() {
    const auto is_image = [&] {
      return (file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
    };
    const TiffDirectory first = current_directory();
    std::vector<std::uint64_t> children;
    for (;;) {
      std::uint16_t count = 0;
      std::uint64_t* offsets = nullptr;
      if (is_image()) {
        add_slices();
      } else if (TIFFGetField(file_.get(), TIFFTAG_SUBIFD, &count, &offsets) != 0) {
        children.insert(children.end(), offsets, offsets + count);
      }
      if (TIFFLastDirectory(file_.get()) != 0) break;
      if (TIFFReadDirectory(file_.get()) == 0) file_.fail();
    }
    if (!directories_.empty()) return;
    for (const std::uint64_t child : children) {
      if (TIFFSetSubDirectory(file_.get(), child) == 0) file_.fail();
      if (is_image()) directories_.push_back(current_directory());
    }
    if (directories_.empty()) directories_.push_back(first);
  }

  /// ImageJ (past 4 GiB), tifffile and MetaMorph can list the first plane only, and let the others follow it.
  /// So do the slices of a volume in strips.
  void find_unlisted_planes() {
    const TiffLayout& layout = directories_[0].layout;
    const std::size_t values = checked_size({layout.height, layout.width, layout.samples});
    if (values == 0) return;
    std::size_t promised = imagej_ ? imagej_->images : truncated_stack_values(description_) / values;
    constexpr ttag_t metamorph_planes = 33629;
    if (std::uint32_t count = 0;
        !imagej_ && TIFFFindField(file_.get(), metamorph_planes, TIFF_ANY) != nullptr) {
      if (void* records = nullptr; TIFFGetField(file_.get(), metamorph_planes, &count, &records) != 0)
        promised = count;
    }
    if (layout.depth > 1) promised = layout.depth;
    if (promised <= 1) return;
    const bool is_plain =
        file_.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
        TIFFIsTiled(file_.get()) == 0 && layout.bits % 8 == 0 &&
        (layout.photometric == PHOTOMETRIC_MINISBLACK || layout.photometric == PHOTOMETRIC_RGB) &&
        (layout.samples == 1 || file_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
    const std::uint64_t start = TIFFGetStrileOffset(file_.get(), 0);
    // Planes that run up to a directory at the end of the file stop there.
    const std::uint64_t room =
        directories_[0].offset > start ? directories_[0].offset - start : source_.ready(start, 0);
    if (is_plain) plane_count_ = std::clamp<std::uint64_t>(room / layout.decoded().byte_size(), 1, promised);
    if (plane_count_ > 1) unlisted_from_ = start;
    if (plane_count_ < promised && !imagej_ && layout.depth == 1) warn_of_missing_planes(promised);
  }

  void warn_of_missing_planes(std::size_t promised) const {
    listener_.warn("was saved with " + counted(promised, "image") + ", but holds " +
                   std::to_string(plane_count_) + "; it may be cut off, or rewritten by another program");
  }

  /// Each directory is a frame.
  void take_volumes(std::size_t depth) {
    if (unlisted_from_ ? plane_count_ == depth : directories_.back().slice + 1 == depth) {
      axes_ = {.frames = plane_count_ / depth, .slices = depth};
      return;
    }
    listener_.warn("is a volume of " + counted(depth, "slice") +
                   ", not all of which can be read from its strips; save it again in tiles, or with a page "
                   "for each slice");
  }

  void take_imagej_channels(const ImagejDescription& stack) {
    if (stack.has_value_function)
      listener_.note("has an ImageJ calibration of its values, which is not applied");
    if (stack.images > 0 && stack.images != plane_count_) warn_of_missing_planes(stack.images);
    // ImageJ also counts the colours of a deep RGB image as channels.
    if (directories_[0].layout.samples != stack.channels && stack.channels <= plane_count_)
      channels_ = stack.channels;
    axes_ = stack.axes;
  }

  void take_ome_planes(const OmeDescription& stack) {
    std::vector<TiffDirectory> ordered;
    for (const std::size_t plane : stack.planes) ordered.push_back(directories_[plane]);
    directories_ = std::move(ordered);
    if (stack.calibration) directories_[0].calibration = stack.calibration;
    plane_count_ = directories_.size();
    channels_ = stack.channels;
    axes_ = stack.axes;
  }

  const TiffDirectory& directory_of(std::size_t plane) const {
    return directories_[unlisted_from_ ? 0 : plane];
  }

  void select(const TiffDirectory& directory) {
    if (TIFFCurrentDirOffset(file_.get()) != directory.offset &&
        TIFFSetSubDirectory(file_.get(), directory.offset) == 0)
      file_.fail();
    if (current_layout() != directory.layout) fail_damaged("it changed while it was read");
  }

  void read_plane(std::size_t plane, std::byte* out) {
    const TiffDirectory& directory = directory_of(plane);
    if (unlisted_from_) {
      const Raster form = directory.layout.decoded();
      const std::size_t size = form.byte_size();
      if (source_.read(*unlisted_from_ + plane * size, out, size) < size) fail_cut_off();
      if (TIFFIsByteSwapped(file_.get()) != 0) swap_elements(out, size, form.type);
      return;
    }
    select(directory);
    // What libtiff said about the directory concerns tags that it does not know.
    TiffHandle::take_error();
    TiffHandle::take_warning();
    const std::size_t absent = read_tiff_directory(file_, directory.layout, directory.slice, out);
    if (TiffHandle::take_error()) file_.fail();
    const std::string where = count() > 1 ? " in page " + std::to_string(plane / channels_) : "";
    if (const std::string warning = TiffHandle::take_warning();
        !warning.empty() && !std::exchange(warned_of_damage_, true))
      listener_.warn("is damaged" + where + " (" + warning +
                     "), so some pixels may be wrong; save or copy it again");
    if (absent > 0 && !std::exchange(warned_of_absence_, true)) {
      listener_.warn("has no data for " + counted(absent, TIFFIsTiled(file_.get()) != 0 ? "tile" : "strip") +
                     where + "; those pixels are read as zeros");
    }
  }

  Source& source_;
  Listener listener_;
  TiffHandle file_;
  std::string description_;
  std::optional<ImagejDescription> imagej_;
  std::vector<TiffDirectory> directories_;
  std::size_t plane_count_ = 0;
  std::size_t channels_ = 1;
  StackAxes axes_;
  /// Where the planes start, if they have one directory between them.
  std::optional<std::uint64_t> unlisted_from_;
  bool warned_of_damage_ = false;
  bool warned_of_absence_ = false;
};

}  // namespace

std::unique_ptr<RasterStack> open_tiff(Source& source, const Listener& listener) {
  return std::make_unique<TiffStack>(source, listener);
}

}  // namespace phasor::io

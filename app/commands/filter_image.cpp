#include "commands/filter_image.hpp"

#include "commands/samples.hpp"
#include "commands/spectrum_image.hpp"

namespace phasor::app {

void ImageFilterCommand::add_flags(FlagSet& flags, Settings&) {
  flags.text("--mask", "FILE", "gains laid out like rfft2d's picture; white keeps", mask_path_);
}

bool ImageFilterCommand::has_work() const { return !mask_path_.empty(); }

void ImageFilterCommand::prepare(Settings&, const FilterFlags&) {}

void ImageFilterCommand::run(Job& job, io::Input& input, const FilterFlags& shared) const {
  io::Data data = input.load();
  ImageFilterOptions options{
      shared.lowpass, shared.highpass, shared.gratings, {}, job.inputs.pixel_size(data)};
  if (shared.finds_gratings) {
    const std::vector<ImagePeak> peaks =
        find_interference(image_spectrum(job.engine, data.values, options.pixel));
    if (peaks.empty()) job.messages.note("found no periodic pattern to remove");
    for (const ImagePeak& peak : peaks) {
      options.notches.push_back({peak.fy, peak.fx});
      job.messages.note("--notch " + rounded(peak.fy, 5) + "," + rounded(peak.fx, 5) +
                        " removes a period of " + describe(peak, options.pixel.unit) + ", amplitude " +
                        rounded(peak.amplitude, 3));
    }
  }
  AnyArray gains;
  if (!mask_path_.empty()) {
    const io::Data mask = job.inputs.open(mask_path_, {}).load();
    about(mask_path_, [&] { require_finite(mask.values); });
    const bool is_picture = mask.kind == io::Kind::image && is_integer(mask.stored_type);
    gains = converted(mask.values, ElementType::float32,
                      !is_picture                      ? 1
                      : size_of(mask.stored_type) == 1 ? 1.0 / 255
                                                       : 1.0 / 65535)
                .values;
    options.mask = gains;
  }
  data.values = filter_image(job.engine, data.values, options);
  deliver_filtered(job, std::move(data));
}

}  // namespace phasor::app

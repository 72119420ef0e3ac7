#include "commands/filter_image.hpp"

#include <set>

#include "commands/samples.hpp"
#include "commands/stacks.hpp"
#include "phasor/render/image_spectrum_view.hpp"

namespace phasor::app {
namespace {

constexpr std::size_t most_lucy_iterations = 100000;

/// A mask, a kernel or a point-spread function; no values if there is no path.
io::Data load_operand(Job& job, const std::string& path) {
  if (path.empty()) return {};
  io::Data data = job.inputs.open(path, {}).load();
  about(io::input_name(path), [&] {
    if (data.kind == io::Kind::audio)
      throw Error(ErrorKind::input, "is a signal, but an image needs a 2-D array or another image here");
    require_samples(data.values);
    require_finite(data.values);
  });
  return data;
}

/// White stands for 1 in a picture.
AnyArray mask_gains(const io::Data& mask) {
  const bool is_picture = mask.kind == io::Kind::image && is_integer(mask.stored_type);
  const double white = is_picture ? mask.white.value_or(size_of(mask.stored_type) == 1 ? 255 : 65535) : 1;
  return converted(mask.values, ElementType::float32, 1 / white).values;
}

void add_found_notches(Job& job, LikePages& pages, ImageFilterOptions& options) {
  ImageSpectrumAverage average(job.engine, options.pixel);
  pages.for_each([&](const io::Data& page) { average.add(page.values); });
  const std::vector<ImagePeak> peaks = find_interference(average.finish());
  if (peaks.empty()) job.messages.note("found no periodic pattern to remove");
  for (const ImagePeak& peak : peaks) {
    options.notches.push_back({peak.fy, peak.fx});
    job.messages.note("--notch " + rounded(peak.fy, 5) + "," + rounded(peak.fx, 5) + " removes a period of " +
                      render::describe(peak, options.pixel.unit) + ", amplitude " +
                      rounded(peak.amplitude, 3));
  }
}

/// Before the file is read, its own pixel size and its gratings can only be guessed.
void state_filter_memory(const Job& job, io::Input& input, ImageFilterOptions options, bool finds_gratings) {
  options.pixel = job.settings.pixel_size.value_or(PixelSize{});
  if (finds_gratings) options.notches.push_back({0.1 / options.pixel.y, 0.1 / options.pixel.x});
  state_image_memory(job, input, [options](std::size_t height, std::size_t width) {
    return filter_image_bytes(options, height, width);
  });
}

}  // namespace

void ImageFilterCommand::add_flags(FlagSet& flags, Settings&) {
  flags.text("--mask", "FILE", "gains laid out like rfft2d's picture or its bins; white keeps", mask_path_);
  flags.value("--stripes", "ANGLE", "remove streaks; the angle points across them, so 0 is for vertical ones",
              stripes_deg_, [](const std::string& text) { return parse_real(text); });
  flags.text("--deconvolve", "PSF_FILE", "undo the blur of this point-spread function", psf_path_);
  flags.count("--iterations", "by Richardson-Lucy; 10 to 50 is usual", iterations_, 1, most_lucy_iterations);
  flags.value("--wiener", "K", "or by the gain H* / (|H|^2 + K); 0.001 is usual", wiener_,
              [](const std::string& text) {
                const double ratio = parse_real(text);
                if (ratio <= 0) fail_expecting(text, "a number above 0");
                return ratio;
              });
}

bool ImageFilterCommand::has_work() const {
  return !mask_path_.empty() || stripes_deg_ || !psf_path_.empty() || iterations_ > 0 || wiener_ > 0;
}

void ImageFilterCommand::prepare(Settings&, const FilterFlags&) {
  if (psf_path_.empty() && (iterations_ > 0 || wiener_ > 0))
    fail_usage("--iterations and --wiener choose how to deblur; add --deconvolve PSF");
  if (!psf_path_.empty() && (iterations_ > 0) == (wiener_ > 0))
    fail_usage("--deconvolve needs one method; give --iterations 20 or --wiener 0.001, for example");
}

void ImageFilterCommand::run(Job& job, io::Input& input, const FilterFlags& shared) const {
  const AnyArray mask = mask_gains(load_operand(job, mask_path_));
  const io::Data kernel = load_operand(job, shared.kernel_path);
  const io::Data psf = load_operand(job, psf_path_);
  ImageFilterOptions options{.lowpass = shared.lowpass,
                             .highpass = shared.highpass,
                             .notches = shared.gratings,
                             .stripes_deg = stripes_deg_};
  if (!mask_path_.empty()) options.mask = mask;
  if (!shared.kernel_path.empty()) options.kernel = kernel.values;
  if (!psf_path_.empty()) options.deconvolution = Deconvolution{psf.values, iterations_, wiener_};
  state_filter_memory(job, input, options, shared.finds_gratings);

  LikePages pages(job, input);
  // A file's calibration matters only to filters that name a frequency.
  const bool has_frequencies =
      options.lowpass > 0 || options.highpass > 0 || !options.notches.empty() || shared.finds_gratings;
  if (has_frequencies || job.settings.pixel_size || job.settings.automatic_pixel_size)
    options.pixel = job.inputs.pixel_size(pages.first());
  if (shared.finds_gratings) add_found_notches(job, pages, options);
  // Every page would say the same.
  std::set<std::string> noted;
  options.notify = [&](const Message& message) {
    if (noted.insert(message).second) job.messages.note(message);
  };
  PageOutputs outputs(job, pages.count());
  pages.for_each([&](const io::Data& page) {
    outputs.add(with_values(page, filter_image(job.engine, page.values, options)));
  });
  if (std::optional<io::Data> whole = outputs.finish()) deliver_filtered(job, std::move(*whole));
}

}  // namespace phasor::app

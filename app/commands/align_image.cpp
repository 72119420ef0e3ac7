#include "commands/align_image.hpp"

#include <cmath>

#include "commands/samples.hpp"
#include "commands/stacks.hpp"
#include "phasor/image_align.hpp"

namespace phasor::app {
namespace {

/// For each pixel and up to four channels: a guide, the moved page, and the sums and counts of an average.
constexpr double guide_and_page_bytes = 16;
constexpr double average_bytes = 16;

/// The plane to measure on: the mean of an image's channels, without alpha. Empty if that is the image
/// itself.
Array<double> mixed_guide(const io::Data& image) {
  if (!image.has_channel_axis) return {};
  ArrayView colours = image.values;
  if (colours.shape.size() > 3)
    throw Error(ErrorKind::input, codes::not_one_image,
                "is " + format_shape(colours.shape) + ", not one image");
  if (!image.separate_channels && (colours.shape[0] == 2 || colours.shape[0] == 4)) --colours.shape[0];
  return mean_plane(colours);
}

ArrayView guide_or_image(const Array<double>& guide, const io::Data& image) {
  return guide.size() > 0 ? ArrayView(guide) : image.values.view();
}

void align_image_pair(Job& job, const LagInputs& inputs, const ImageLagOptions& options) {
  if (job.outputs.wants("average"))
    throw Error(ErrorKind::input,
                "is one of a pair, but --average takes the pages of a single stack; drop it");
  if (!job.settings.channel) inputs.a.options().channel.mode = io::ChannelChoice::keep;
  const auto [a, b] = load_image_pair(job, inputs, guide_and_page_bytes);
  const ImageLag lag = measure_image_pair(
      job, inputs, guide_or_image(about(inputs.a.name(), [&a = a] { return mixed_guide(a); }), a),
      guide_or_image(about(inputs.b->name(), [&b = b] { return mixed_guide(b); }), b), options);
  const auto shown = [](double value, double resolution) {
    return rounded(std::round(value * resolution) / resolution + 0.0, 7);
  };
  job.messages.note("undid dy " + shown(lag.dy, 1e2) + ", dx " + shown(lag.dx, 1e2) +
                        (options.rotation ? ", an angle of " + shown(lag.angle_deg, 1e2) +
                                                " degrees and a scale of " + shown(lag.scale, 1e4)
                                          : ""),
                    inputs.b->name());
  const Shape size = first_plane(a.values).shape;
  io::Data moved = with_values(b, align_image(job.engine, b.values, lag, size[0], size[1]));
  // The pixels now lie on A's grid.
  if (options.rotation || a.calibration) moved.calibration = a.calibration;
  job.outputs.deliver(result_like_input(job, std::move(moved)));
}

void align_stack(Job& job, io::Input& input, const ImageLagOptions& search) {
  const StackOptions options{search, job.outputs.wants(""), job.outputs.wants("average")};
  const auto pages =
      open_stack(job, input, guide_and_page_bytes + (options.want_average ? average_bytes : 0));
  StackAlignment stack(job.engine, options);
  PageOutputs outputs(job, pages->count());
  std::vector<ImageLag> lags;
  io::Data first;
  for (std::size_t index = 0; index < pages->count(); ++index) {
    const io::Data page = pages->read(index);
    if (index == 0) first = with_values(page, {});
    AlignedPage aligned = stack.add(page.values, guide_or_image(mixed_guide(page), page));
    lags.push_back(std::move(aligned.lag));
    if (options.want_pages) outputs.add(with_values(first, std::move(aligned.pixels)));
  }
  warn_of_pages(job, lags,
                options.want_average ? "; such pages stay unmoved, and out of the average"
                                     : "; such pages stay unmoved");
  if (options.want_average)
    job.outputs.deliver(result_like_input(job, with_values(first, stack.average())), "average");
  if (std::optional<io::Data> whole = outputs.finish())
    job.outputs.deliver(result_like_input(job, std::move(*whole)));
}

}  // namespace

void ImageAlignCommand::add_flags(FlagSet& flags, Settings& settings) {
  lag_.add_flags(flags, settings);
  add_output_flag(flags, settings, "average", "write the mean of a stack's aligned pages here");
}

void ImageAlignCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  if (!job.settings.channel)
    (inputs.b != nullptr ? *inputs.b : inputs.a).options().channel.mode = io::ChannelChoice::keep;
  inputs.b != nullptr ? align_image_pair(job, inputs, lag_.options(shared))
                      : align_stack(job, inputs.a, lag_.options(shared));
}

}  // namespace phasor::app

#include "commands/spectrum_image.hpp"

#include "commands/stacks.hpp"
#include "phasor/render/image_spectrum_view.hpp"

namespace phasor::app {

void ImageSpectrumCommand::add_flags(FlagSet& flags, Settings&) {
  flags.toggle("--radial", "the mean power at each frequency, over all angles", radial_);
}

void ImageSpectrumCommand::prepare(Settings&, const SpectrumFlags& shared) {
  if (shared.peaks > 0 && radial_) fail_usage("--peaks lists tones by their amplitude; drop --radial");
}

void ImageSpectrumCommand::run(Job& job, io::Input& input, const SpectrumFlags& shared) const {
  using Trend = SpectrumFlags::Trend;
  const double bytes = image_spectrum_bytes + (shared.density ? sizeof(double) / 2 : 0);
  state_image_memory(job, input, [bytes](std::size_t, std::size_t) { return bytes; });
  LikePages pages(job, input);
  if (pages.first().is_untimed_signal && !job.settings.pixel_size)
    throw Error(ErrorKind::input, codes::needs_rate, "is a table of named columns with no time");
  if (pages.first().values.shape().size() == 1 && !job.settings.pixel_size)
    throw Error(ErrorKind::input,
                "is a signal with no sample rate; add --rate HZ (--rate 1 gives cycles per sample)");
  if (shared.detrend == Trend::linear)
    throw Error(ErrorKind::input, "is an image, and --detrend linear is for signals; use --detrend plane");
  ImageSpectrumAverage average(job.engine, job.inputs.pixel_size(pages.first()),
                               {shared.window.value_or(Window::hann), shared.detrend == Trend::plane});
  pages.for_each([&](const io::Data& page) { average.add(page.values); });
  job.outputs.deliver(render::view_of(job.engine, average.finish(),
                                      {.title = job.name(),
                                       .peaks = shared.peaks,
                                       .radial = radial_,
                                       .density = shared.density,
                                       .style = job.settings.style,
                                       .notify = job.messages.listener()}));
}

}  // namespace phasor::app

#include "commands/samples.hpp"

namespace phasor::app {

AnyArray as_type(Job& job, AnyArray values, ElementType type) {
  if (type == ElementType::float16 || type == ElementType::boolean)
    type = values.type() == type ? type : ElementType::float32;
  if (values.type() == type) return values;
  Converted result = converted(values, type);
  if (result.clipped > 0)
    job.messages.warn("clipped " + counted(result.clipped, "value") + " to " + std::string(name_of(type)));
  return std::move(result.values);
}

render::Result result_like_input(const Job& job, io::Data data) {
  std::string format = render::format_like(data.format, false);
  if (data.format == "netpbm") {
    const std::size_t channels = data.has_channel_axis ? data.values.shape().front() : 1;
    format = !is_integer(data.stored_type) ? "tif" : channels == 1 ? "pgm" : channels == 3 ? "ppm" : "png";
  }
  render::Result result = render::result_of_samples(std::move(data), job.name());
  result.pipe_format = format;
  return result;
}

void deliver_filtered(Job& job, io::Data exact) {
  const render::Result as_floats = result_like_input(job, std::move(exact));
  const io::Data& data = *as_floats.samples;
  std::optional<render::Result> as_stored;
  for (const Destination& output : job.outputs.destinations()) {
    if (!output.role.empty()) continue;
    const render::Format& format = output.format_or(as_floats.pipe_format);
    const bool keeps_floats = format.text ? !is_integer(data.stored_type) : !format.audio;
    if (keeps_floats || job.settings.as || job.outputs.is_drawing(output)) {
      job.outputs.deliver_to(output, as_floats);
      continue;
    }
    if (!as_stored) {
      as_stored = result_like_input(job, {data.kind,
                                          data.format,
                                          as_type(job, Array<float>(data.values.view()), data.stored_type),
                                          data.has_channel_axis,
                                          data.rate,
                                          data.stored_type,
                                          data.calibration,
                                          data.is_column,
                                          {},
                                          data.white});
    }
    job.outputs.deliver_to(output, *as_stored);
  }
}

}  // namespace phasor::app

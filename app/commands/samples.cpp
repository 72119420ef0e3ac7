#include "commands/samples.hpp"

namespace phasor::app {

AnyArray as_type(Job& job, AnyArray values, ElementType type) {
  if (type == ElementType::float16 || type == ElementType::boolean)
    type = values.type() == type ? type : ElementType::float32;
  if (values.type() == type) return values;
  Converted result = converted(values, type);
  if (result.clipped > 0)
    job.warn("clipped " + counted(result.clipped, "value") + " to " + std::string(name_of(type)));
  return std::move(result.values);
}

Result result_like_input(const Job& job, const io::Data& data) {
  Result result = result_of_samples(data, job.name());
  result.pipe_format = format_like(data.format, false);
  if (data.format == "netpbm") {
    const std::size_t channels = data.has_channel_axis ? data.values.shape().front() : 1;
    result.pipe_format = !is_integer(data.stored_type) ? Format::tif
                         : channels == 1               ? Format::pgm
                         : channels == 3               ? Format::ppm
                                                       : Format::png;
  }
  return result;
}

}  // namespace phasor::app

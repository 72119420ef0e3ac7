#include "io/formats.hpp"
#include "phasor/io/input.hpp"

namespace phasor::io {

Data Input::load_image() {
  PagesAhead pages_ahead;
  RasterRequest request = request_for(options_);
  if (options_.threads != 1) request.pages_ahead = &pages_ahead;
  Data data = upright_image(format_->read_image(*source_, request), options_);
  data.format = format_->name;
  return data;
}

Description Input::describe_image() {
  const Raster raster = format_->read_image(*source_, {.header_only = true, .notify = options_.warn});
  Shape shape =
      raster.orientation >= 5 ? Shape{raster.width, raster.height} : Shape{raster.height, raster.width};
  if (raster.pages > 1) shape.insert(shape.begin(), raster.pages);
  return {Kind::image, format_->name, std::string(name_of(raster.type)), shape, raster.channels};
}

}  // namespace phasor::io

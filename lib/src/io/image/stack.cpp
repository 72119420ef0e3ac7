#include <tuple>

#include "io/image/raster.hpp"
#include "phasor/io/pages.hpp"
#include "phasor/text.hpp"

namespace phasor::io {

Raster RasterStack::read_all(const RasterRequest& request) {
  const auto form = [](const Raster& page) {
    return std::tuple(page.type, page.height, page.width, page.channels, page.meaning, page.orientation);
  };
  Raster raster = describe(0);
  std::vector<std::size_t> alike;
  for (std::size_t page = 0; page < count(); ++page) {
    if (form(describe(page)) == form(raster)) alike.push_back(page);
  }
  if (alike.size() < count()) {
    request.notify({codes::unlike_pages, "left out " + counted(count() - alike.size(), "page") +
                                             " whose size or type differs from the first"});
  }
  raster.pages = alike.size();
  if (!raster.admit(request)) return raster;
  raster.pixels = Buffer(raster.byte_size());
  for (std::size_t i = 0; i < alike.size(); ++i)
    read(alike[i], raster.pixels.data() + i * (raster.pixels.size() / alike.size()));
  return raster;
}

}  // namespace phasor::io

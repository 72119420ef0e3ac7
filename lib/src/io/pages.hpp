#pragma once

#include <functional>
#include <memory>

#include "io/image/raster.hpp"
#include "phasor/io/pages.hpp"

namespace phasor::io {

struct PageSource {
  std::size_t count;
  /// Safe to call from several threads.
  std::function<Data(std::size_t page)> read;
};

PageSource image_pages(std::shared_ptr<RasterStack> stack, std::string format, const ReadOptions& options);
/// Nothing unless the file is a stack whose pages lie one after another.
std::optional<PageSource> npy_pages(Source& source);
PageSource pages_in_memory(Data loaded);

/// Applies the options' page and crop. Errors call the file `name`.
std::unique_ptr<PageReader> choose_pages(std::string name, PageSource source, const ReadOptions& options);

/// Cuts the last two axes down to `box`, in place.
void crop_to(Data& data, const Rectangle& box);

[[noreturn]] void fail_page_of_audio();

}  // namespace phasor::io

#include "commands/shared/image_lag.hpp"

#include "phasor/task.hpp"
#include "run/pages.hpp"

namespace phasor::app {
namespace {

void state_lag_memory(io::Input& input, double further_bytes) {
  state_page_memory(input, [=](std::size_t height, std::size_t width) {
    return (image_lag_bytes(height, width) + further_bytes) * static_cast<double>(height * width);
  });
}

}  // namespace

std::pair<io::Data, io::Data> load_image_pair(Job& job, const Pair& inputs, double further_bytes) {
  // A's statement also makes room for B, at the same size and up to eight bytes a pixel.
  state_lag_memory(inputs.a, further_bytes + sizeof(double));
  state_lag_memory(*inputs.b, further_bytes);
  io::Data b;
  Task loading_b([&] { b = inputs.b->load(); }, job.settings.engine.threads != 1);
  io::Data a = inputs.a.load();
  if (a.values.shape().size() == 1)
    throw Error(ErrorKind::input, codes::needs_rate, "is a signal with no sample rate")
        .with_subject(inputs.a.name());
  loading_b.wait();
  return {std::move(a), std::move(b)};
}

std::unique_ptr<io::PageReader> open_stack(io::Input& input, double further_bytes) {
  state_lag_memory(input, further_bytes);
  std::unique_ptr<io::PageReader> pages = input.pages();
  if (pages->count() > 1) return pages;
  throw Error(
      ErrorKind::input,
      "is not stereo audio or a stack of pages, so there is nothing to compare it with; give a second file");
}

ImageLag measure_image_pair(Job& job, const Pair& inputs, const ArrayView& a, const ArrayView& b,
                            const ImageLagOptions& options) {
  const auto registration =
      about(inputs.a.name(), [&] { return std::make_unique<ImageRegistration>(job.engine, a, options); });
  ImageLag lag = about(inputs.b->name(), [&] { return registration->find(b); });
  if (lag.doubt) job.messages.warn(*lag.doubt, inputs.b->name());
  return lag;
}

void warn_of_pages(Job& job, const std::vector<ImageLag>& lags, const std::string& of_unrelated) {
  constexpr std::size_t most_listed = 8;
  for (const Code code : {codes::unrelated_images, codes::ambiguous_images, codes::turned_image}) {
    std::vector<std::string> pages;
    std::string cause;
    for (std::size_t page = 0; page < lags.size(); ++page) {
      const std::optional<Message>& doubt = lags[page].doubt;
      if (!doubt || doubt->code != code) continue;
      if (pages.empty()) cause = *doubt;
      pages.push_back(std::to_string(page));
    }
    if (pages.empty()) continue;
    const std::size_t count = pages.size();
    pages.resize(std::min(count, most_listed));
    std::string text = (count == 1 ? "page " : "pages ") + joined(pages, ", ");
    if (count > most_listed) text += " and " + std::to_string(count - most_listed) + " more";
    text += " against page 0: " + cause;
    if (code == codes::turned_image && count > 1) text += " (as measured on page " + pages.front() + ")";
    job.messages.warn({code, code == codes::unrelated_images ? text + of_unrelated : text});
  }
}

}  // namespace phasor::app

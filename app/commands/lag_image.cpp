#include "commands/lag_image.hpp"

#include <cmath>
#include <future>
#include <numeric>

#include "commands/stacks.hpp"
#include "phasor/image_align.hpp"

namespace phasor::app {
namespace {

void state_lag_memory(const Job& job, io::Input& input, double further_bytes) {
  state_image_memory(job, input, [=](std::size_t height, std::size_t width) {
    return image_lag_bytes(height, width) + further_bytes;
  });
}

}  // namespace

std::pair<io::Data, io::Data> load_image_pair(Job& job, const LagInputs& inputs, double further_bytes) {
  // A's statement also makes room for B, at the same size and up to eight bytes a pixel.
  state_lag_memory(job, inputs.a, further_bytes + sizeof(double));
  state_lag_memory(job, *inputs.b, further_bytes);
  const bool has_one_thread = job.settings.engine.threads == 1;
  std::future<io::Data> b =
      std::async(has_one_thread ? std::launch::deferred : std::launch::async | std::launch::deferred,
                 [&] { return inputs.b->load(); });
  io::Data a = inputs.a.load();
  if (a.values.shape().size() == 1)
    throw Error(ErrorKind::input, codes::needs_rate, "is a signal with no sample rate")
        .with_subject(inputs.a.name());
  return {std::move(a), b.get()};
}

std::unique_ptr<io::PageReader> open_stack(const Job& job, io::Input& input, double further_bytes) {
  state_lag_memory(job, input, further_bytes);
  std::unique_ptr<io::PageReader> pages = input.pages();
  if (pages->count() > 1) return pages;
  throw Error(
      ErrorKind::input,
      "is not stereo audio or a stack of pages, so there is nothing to compare it with; give a second file");
}

ImageLag measure_image_pair(Job& job, const LagInputs& inputs, const ArrayView& a, const ArrayView& b,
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

void ImageLagCommand::add_flags(FlagSet& flags, Settings&) {
  flags.toggle("--rotation", "also find any angle, and a scale from 0.7 to 1.4", rotation_);
}

io::Table ImageLagCommand::table_of(const std::vector<ImageLag>& lags) const {
  io::Table table{lags.size(), {}};
  // Further digits would be noise.
  const auto add = [&](const char* name, double ImageLag::*field, double resolution) {
    std::vector<double> values;
    values.reserve(lags.size());
    for (const ImageLag& lag : lags) values.push_back(std::round(lag.*field * resolution) / resolution + 0.0);
    table.columns.push_back(io::column_of(name, std::move(values)));
  };
  add("dy", &ImageLag::dy, 1e3);
  add("dx", &ImageLag::dx, 1e3);
  if (rotation_) {
    add("angle_deg", &ImageLag::angle_deg, 1e4);
    add("scale", &ImageLag::scale, 1e6);
  }
  add("confidence", &ImageLag::confidence, 1e3);
  return table;
}

void ImageLagCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  if (inputs.b != nullptr) {
    const auto [a, b] = load_image_pair(job, inputs);
    return job.outputs.deliver(
        render::answer_of(table_of({measure_image_pair(job, inputs, a.values, b.values, options(shared))})));
  }
  const auto pages = open_stack(job, inputs.a);
  StackAlignment stack(job.engine, {.search = options(shared), .want_pages = false, .want_average = false});
  std::vector<ImageLag> lags;
  for (std::size_t page = 0; page < pages->count(); ++page)
    lags.push_back(stack.add(pages->read(page).values).lag);
  warn_of_pages(job, lags);
  std::vector<std::uint64_t> numbers(lags.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  io::Table table = table_of(lags);
  table.columns.insert(table.columns.begin(), io::column_of("page", std::move(numbers)));
  job.outputs.deliver(render::answer_of(std::move(table)));
}

}  // namespace phasor::app

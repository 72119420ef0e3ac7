#include "commands/shared/image_lag.hpp"

#include "phasor/task.hpp"
#include "run/pages.hpp"

namespace phasor::app {
namespace {

/// The plane to measure on: one of an image's channels, or else their mean without alpha.
class Guide {
 public:
  Guide(const io::Data& image, std::optional<std::size_t> channel) : view_(image.values) {
    if (const std::size_t count = image.has_channel_axis ? view_.shape[0] : 1; channel >= count)
      throw Error(ErrorKind::input,
                  "has " + counted(count, "channel") + ", counted from 0; give --using one of them");
    if (!image.has_channel_axis) return;
    if (view_.shape.size() > 3)
      throw Error(ErrorKind::input, codes::not_one_image,
                  "is " + format_shape(view_.shape) + ", not one image");
    if (channel) {
      view_ = entry_of(view_, *channel);
      return;
    }
    if (!image.separate_channels && (view_.shape[0] == 2 || view_.shape[0] == 4)) --view_.shape[0];
    mean_ = mean_plane(view_);
    view_ = mean_;
  }

  const ArrayView& view() const { return view_; }

 private:
  Array<double> mean_;
  ArrayView view_;
};

/// `further_bytes` are for each pixel.
void state_lag_memory(const Job& job, io::Input& input, const StackOptions& work, const PageForm& form,
                      std::size_t further_bytes) {
  state_page_memory(input,
                    [&engine = job.engine, work, form, further_bytes](std::size_t height, std::size_t width) {
                      return bytes_needed(engine, work, height, width, form.type, form.channels) +
                             static_cast<double>(further_bytes) * static_cast<double>(height * width);
                    });
}

std::unique_ptr<io::PageReader> open_stack(Job& job, io::Input& input, const StackOptions& work) {
  const PageForm form(input);
  state_lag_memory(job, input, work, form, form.reading_bytes);
  std::unique_ptr<io::PageReader> pages = job.inputs.pages(input);
  if (pages->count() > 1) return pages;
  throw Error(
      ErrorKind::input,
      "is not stereo audio or a stack of pages, so there is nothing to compare it with; give a second file");
}

StackOptions reporting_to(Job& job, StackOptions options) {
  options.search.notify = job.messages.listener();
  return options;
}

}  // namespace

std::pair<io::Data, io::Data> load_image_pair(Job& job, const Pair& inputs, const StackOptions& work) {
  // A's statement also makes room for B, at the same size.
  const PageForm form_a(inputs.a);
  const PageForm form_b(*inputs.b);
  const PageForm& larger = std::max(
      form_a, form_b, [](const PageForm& x, const PageForm& y) { return x.reading_bytes < y.reading_bytes; });
  state_lag_memory(job, inputs.a, work, larger,
                   2 * larger.reading_bytes - form_a.channels * size_of(form_a.type));
  state_lag_memory(job, *inputs.b, work, form_b, 0);
  io::Data b;
  Task loading_b([&] { b = inputs.b->load(); }, job.settings.engine.threads != 1);
  io::Data a = inputs.a.load();
  if (a.values.shape().size() == 1)
    throw Error(ErrorKind::input, codes::needs_rate, "is a signal with no sample rate")
        .with_subject(inputs.a.name());
  loading_b.wait();
  return {std::move(a), std::move(b)};
}

ImageLag measure_image_pair(Job& job, const Pair& inputs, const io::Data& a, const io::Data& b,
                            const LagFlags& flags) {
  ImageLagOptions options = measuring_options(flags).search;
  options.notify = job.messages.listener(inputs.b->name());
  const auto registration = about(inputs.a.name(), [&] {
    return std::make_unique<ImageRegistration>(job.engine, Guide(a, flags.channel).view(), options);
  });
  return about(inputs.b->name(), [&] { return registration->find(Guide(b, flags.channel).view()); });
}

StackRun::StackRun(Job& job, io::Input& input, StackOptions options,
                   std::optional<std::size_t> guiding_channel)
    : pages_(open_stack(job, input, options)),
      first_(pages_->read(0)),
      like_(first_->with_values({})),
      guiding_channel_(guiding_channel),
      alignment_(job.engine, reporting_to(job, std::move(options))) {}

std::vector<ImageLag> StackRun::measure_frames() {
  std::vector<ImageLag> lags;
  for (std::size_t frame = 0; frame < like_.stack.frames; ++frame) {
    Array<double> sum;
    for (std::size_t slice = 0; slice < like_.stack.slices; ++slice) {
      const io::Data page = pages_->read(like_.stack.page_of(frame, slice));
      const Array<double> plane(Guide(page, guiding_channel_).view());
      if (slice == 0) sum = Array<double>(plane.shape(), 0);
      // StackAlignment::move refuses a page of another size.
      if (plane.shape() == sum.shape()) std::ranges::transform(sum, plane, sum.begin(), std::plus{});
    }
    lags.push_back(alignment_.measure(sum));
  }
  return lags;
}

void StackRun::for_each(const std::function<void(AlignedPage page)>& use) {
  const bool by_frame = like_.stack.is_hyperstack();
  const std::vector<ImageLag> lags = by_frame ? measure_frames() : std::vector<ImageLag>();
  for (std::size_t index = 0; index < count(); ++index) {
    const io::Data page = first_ ? *std::exchange(first_, std::nullopt) : pages_->read(index);
    if (by_frame) {
      const ImageLag& lag = lags[like_.stack.frame_of(index)];
      use({lag, alignment_.move(page.values, lag)});
    } else {
      use(alignment_.add(page.values, Guide(page, guiding_channel_).view()));
    }
  }
  alignment_.report_doubts(by_frame ? "frame" : "page");
}

}  // namespace phasor::app

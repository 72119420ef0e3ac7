#include "run/inputs.hpp"

#include "phasor/process.hpp"
#include "run/file_pages.hpp"
#include "run/paths.hpp"

namespace phasor::app {

Inputs::Inputs(const Run& run, std::size_t job, Messages& messages)
    : run_(run), page_(run.plan.page(job)), messages_(messages), paths_(run.plan.inputs(job)) {}

io::ReadOptions Inputs::read_options(std::size_t input, io::ChannelChoice::Mode by_default) {
  io::ReadOptions options = run_.settings.read;
  options.channel = run_.settings.channel.value_or(io::ChannelChoice{by_default});
  options.threads = run_.plan.size() > 1 ? 1 : run_.settings.engine.threads;
  // The reference is one picture, whichever pages it is held against.
  if (input > 0 && !run_.settings.reference.empty()) options.page.reset();
  options.notify = messages_.listener(name_of_input(input));
  return options;
}

io::Input& Inputs::open(std::size_t input, DefaultChannels channels, double working_bytes) {
  io::ReadOptions options = read_options(input, channels.of_image);
  options.working_bytes = working_bytes;
  io::Input& opened = open(input, std::move(options));
  if (!run_.settings.channel && channels.of_signal != channels.of_image && opened.is_signal())
    opened.options().channel.mode = channels.of_signal;
  return opened;
}

io::Input& Inputs::open(std::size_t input, io::ReadOptions options) {
  if (!is_paged(input)) {
    // A table in a pipe is read to its end when it is opened, so Ctrl-C must be able to end that too.
    const bool may_be_ended = run_.settings.keep_partial && is_pipe(paths_.at(input));
    if (may_be_ended) process::handle_signals(true);
    io::Input& opened = open(paths_.at(input), std::move(options));
    if (may_be_ended && !opened.is_signal()) process::handle_signals(false);
    return opened;
  }
  const std::string name = name_of_input(input);
  io::Data page = about(name, [&] { return page_->stacks[input]->read(page_->number, options); });
  return opened_.emplace_back(name, std::move(page), std::move(options));
}

std::string Inputs::name_of_input(std::size_t input) const {
  return io::input_name(paths_.at(input)) +
         (is_paged(input) ? ", page " + std::to_string(page_->number) : "");
}

io::Input& Inputs::open(const std::string& path, io::ReadOptions options) {
  if (!options.notify) options.notify = messages_.listener(io::input_name(path));
  options.name = io::input_name(path);
  return opened_.emplace_back(run_.plan.readable_path(path), std::move(options));
}

std::unique_ptr<io::PageReader> Inputs::pages(io::Input& input) {
  const std::vector<std::string>& files = run_.plan.stacked_files();
  if (files.empty()) return input.pages();
  if (std::ranges::is_sorted(files) && !std::ranges::is_sorted(files, {}, natural_key))
    messages_.warn(
        "the files are in a shell's order, and not that of their numbers; give their folder instead");
  return pages_of_files(run_.plan, input.options(), messages_);
}

void Inputs::reject_unfit_flags(io::Input& input) const {
  const io::Kind kind = input.is_signal() ? io::Kind::audio : input.kind();
  for (const Flag* given : run_.settings.given) {
    if (!given->refuses_other_inputs ||
        given->scopes.contains(kind == io::Kind::audio ? Scope::signals : Scope::images))
      continue;
    const std::string& flag = given->name;
    throw Error(ErrorKind::input,
                kind == io::Kind::audio ? "is audio, but " + flag + " is for images; drop it"
                                        : "is not audio, so " + flag + " does not apply; drop it" +
                                              (kind == io::Kind::array ? ", or add --rate HZ" : ""),
                input.name());
  }
}

PixelSize Inputs::pixel_size(const io::Data& data) {
  const Settings& settings = run_.settings;
  if (settings.automatic_pixel_size) {
    if (!data.calibration)
      throw Error(ErrorKind::input, "states no pixel size; give one, such as --pixel-size 0.25um");
    messages_.note("has pixels of " + rounded(data.calibration->x) +
                   (data.calibration->y != data.calibration->x
                        ? " across and " + rounded(data.calibration->y) + " down, in "
                        : " ") +
                   data.calibration->unit);
    return *data.calibration;
  }
  if (data.calibration && !data.calibration_is_dpi && !settings.pixel_size) {
    messages_.note("is calibrated at " + rounded(data.calibration->x) + " " + data.calibration->unit +
                   " a pixel, which is not being used; add --pixel-size auto");
  }
  return settings.pixel_size.value_or(PixelSize{});
}

void Inputs::reject_complex_signal(io::Input& input) {
  if (input.is_signal() && input.kind() != io::Kind::audio)
    throw Error(ErrorKind::input, codes::complex_values, "is a complex signal, where a real one is needed")
        .with_subject(input.name());
}

std::unique_ptr<io::AudioReader> Inputs::stream(io::Input& input, bool as_floats) const {
  if (input.kind() == io::Kind::image)
    throw Error(ErrorKind::input, "is an image, not audio; phasor spectrum reads images", input.name());
  if (!input.is_signal())
    throw Error(ErrorKind::input, codes::needs_rate, "has no sample rate").with_subject(input.name());
  auto reader = input.stream(as_floats || input.is_array());
  return run_.settings.engine.threads != 1 ? io::read_ahead(std::move(reader)) : std::move(reader);
}

void Inputs::for_each_block(io::AudioReader& reader, const std::function<void(const ArrayView&)>& use) {
  has_streamed_ = true;
  // What came through a pipe before the interruption is all still to be used.
  const bool has_ended = process::is_interrupted();
  if (run_.settings.keep_partial && !has_ended) process::handle_signals(true);
  const io::AudioFormat& format = reader.format();
  const std::optional<double> total =
      format.frames ? std::optional(static_cast<double>(*format.frames) / format.rate) : std::nullopt;
  std::uint64_t frames = 0;
  for (ArrayView block; (has_ended || !process::is_interrupted()) && (block = reader.next()).size() > 0;) {
    use(block);
    frames += block.shape[0];
    if (!run_.plan.is_batch())
      run_.console.progress(static_cast<double>(frames) / format.rate, total, "s of audio");
  }
}

Scopes Inputs::scopes() {
  Scopes scopes;
  if (has_streamed_) scopes.insert(Scope::streams);
  if (!opened_.empty()) scopes.insert(opened_.front().is_signal() ? Scope::signals : Scope::images);
  if (std::ranges::any_of(opened_, [](io::Input& input) { return input.metadata().is_text(); }))
    scopes.insert(Scope::text_inputs);
  return scopes;
}

}  // namespace phasor::app

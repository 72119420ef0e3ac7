#include "run/job.hpp"

#include "output/encode.hpp"
#include "phasor/error.hpp"
#include "platform/descriptor.hpp"
#include "run/signals.hpp"

namespace phasor::app {
namespace {

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace

Job::Job(const Run& run, std::size_t index, Engine& engine)
    : run_(run),
      index_(index),
      engine_(engine),
      paths_(run.plan.inputs(index)),
      destinations_(run.plan.destinations(index)) {}

std::string Job::name() const { return display_name(paths_.front()); }

io::ReadOptions Job::read_options(std::size_t input, io::ChannelChoice::Mode by_default,
                                  double working_bytes) {
  io::ReadOptions options = settings().read;
  options.channel = settings().channel.value_or(io::ChannelChoice{by_default});
  options.working_bytes = working_bytes;
  const std::string prefix = display_name(paths_.at(input)) + ": ";
  options.notify = [this, prefix](const std::string& message) {
    messages_.emplace_back(prefix + message, false);
  };
  options.warn = [this, prefix](const std::string& message) {
    messages_.emplace_back(prefix + message, true);
  };
  return options;
}

io::Input& Job::open(std::size_t input, io::ChannelChoice::Mode by_default, double working_bytes) {
  return open(paths_.at(input), read_options(input, by_default, working_bytes));
}

io::Input& Job::open(const std::string& path, io::ReadOptions options) {
  return inputs_.emplace_back(path, std::move(options));
}

PixelSize Job::pixel_size(const io::Data& data) {
  if (settings().automatic_pixel_size) {
    if (!data.calibration)
      throw Error(ErrorKind::input, "has no ImageJ calibration; give the size, such as --pixel-size 0.25um");
    return *data.calibration;
  }
  if (data.calibration && !settings().pixel_size) {
    note("is calibrated at " + rounded(data.calibration->x) + " " + data.calibration->unit +
         " a pixel, which is not being used; add --pixel-size auto");
  }
  return settings().pixel_size.value_or(PixelSize{});
}

void Job::for_each_block(io::AudioReader& reader, const std::function<void(const ArrayView&)>& use) {
  const io::AudioFormat& format = reader.format();
  const std::optional<double> total =
      format.frames ? std::optional(static_cast<double>(*format.frames) / format.rate) : std::nullopt;
  std::uint64_t frames = 0;
  for (ArrayView block; !io::reading_stopped() && (block = reader.next()).size() > 0;) {
    use(block);
    frames += block.shape[0];
    if (!run_.plan.is_batch())
      run_.console.progress(static_cast<double>(frames) / format.rate, total, "s of audio");
  }
}

void Job::note(const std::string& message) { messages_.emplace_back(name() + ": " + message, false); }
void Job::warn(const std::string& message) { messages_.emplace_back(name() + ": " + message, true); }

void Job::flush_messages() {
  for (const auto& [message, is_warning] : std::exchange(messages_, {}))
    is_warning ? run_.console.warn(message) : run_.console.note("note: " + message);
}

bool Job::wants(const std::string& role) const {
  return std::ranges::find(destinations_, role, &Destination::role) != destinations_.end();
}

bool Job::is_view(const Destination& output) const {
  return output.path == "-" && run_.terminal && !output.format;
}

bool Job::is_merged(const Destination& output) const {
  return run_.plan.is_merged(settings().outputs[&output - destinations_.data()]);
}

bool Job::is_drawing(const Destination& output) const {
  return is_view(output) || output.format == Format::png || output.format == Format::svg ||
         output.format == Format::pgm || output.format == Format::ppm;
}

void Job::deliver(const Result& result, const std::string& role) {
  // Files come first: what goes to a stream cannot be taken back if one of them fails.
  for (const bool streams : {false, true}) {
    for (const Destination& output : destinations_) {
      if (output.role == role && (output.path == "-" || is_merged(output)) == streams)
        deliver_to(output, result);
    }
  }
}

void Job::deliver_to(const Destination& output, const Result& result) {
  if (is_view(output)) return show(result);
  const Format format = output.format.value_or(result.pipe_format);
  if (is_merged(output)) {
    if (!is_text(format))
      fail_usage("several inputs cannot share one stream; give a pattern such as -o 'out/{stem}." +
                 name_of(format) + "'");
    const io::Table table = with_file_column(table_of(result, true));
    run_.merged.await_turn(index_);
    return run_.merged.append(&output - destinations_.data(), table, engine_);
  }
  io::Sink& sink = open_sink(output.path);
  if (!is_text(format))
    return encode(result, format, sink,
                  {engine_, settings().picture, [this](const std::string& message) { warn(message); }});
  io::TableWriter writer(sink, text_format(format));
  writer.append(labelled(table_of(result, settings().with_filename)), engine_);
  writer.finish();
}

void Job::show(const Result& result) {
  run_.console.clear_progress();
  if (!run_.plan.is_batch() && !(settings().with_filename && result.is_answer))
    return print_to_stdout(
        terminal_view(result, run_.terminal.value_or(render::Terminal{}), settings().picture));
  run_.merged.await_turn(index_);
  if (result.is_answer) return run_.merged.on_screen().append(with_file_column(table_of(result, true)));
  // A window of no height leaves only the summary.
  print_to_stdout(terminal_view(result, {.rows = 0}, settings().picture));
}

io::Sink& Job::open_sink(const std::string& path) {
  if (run_.plan.is_batch() || std::ranges::any_of(settings().outputs, is_pattern, &Destination::path))
    io::create_parent_folders(path);
  return sinks_.emplace_back(path);
}

io::Table Job::labelled(io::Table table) const {
  return settings().with_filename ? with_file_column(std::move(table)) : table;
}

io::Table Job::with_file_column(io::Table table) const {
  // A spreadsheet would run a name that starts like a formula. With "./" it is still the same file.
  const std::string& path = paths_.front();
  const bool like_formula =
      path != "-" && std::string_view("=+-@\t\r").find(path[0]) != std::string_view::npos;
  const std::string label = (like_formula ? "./" : "") + path;
  const bool on_terminal =
      run_.terminal && std::ranges::find(destinations_, "-", &Destination::path) != destinations_.end();
  table.columns.insert(table.columns.begin(),
                       io::text_column("file", on_terminal ? printable(label) : label));
  return table;
}

void Job::commit() {
  for (io::Sink& sink : sinks_) sink.close();
  {
    const SignalDelay together;
    for (io::Sink& sink : sinks_) sink.commit();
  }
  flush_messages();
}

}  // namespace phasor::app

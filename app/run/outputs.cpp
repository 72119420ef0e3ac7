#include "run/outputs.hpp"

#include "phasor/process.hpp"
#include "run/paths.hpp"

namespace phasor::app {

using render::Content;

Outputs::Outputs(const Run& run, std::size_t job, Engine& engine, Messages& messages)
    : run_(run), job_(job), engine_(engine), messages_(messages), destinations_(run.plan.destinations(job)) {}

bool Outputs::wants(const std::string& role) const {
  return std::ranges::find(destinations_, role, &Destination::role) != destinations_.end();
}

bool Outputs::is_view(const Destination& output) const {
  return output.path == "-" && run_.terminal && output.format == nullptr;
}

bool Outputs::is_drawing(const Destination& output) const {
  return is_view(output) || (output.format != nullptr && output.format->content == Content::drawing);
}

bool Outputs::wants_drawing() const {
  return std::ranges::any_of(
      destinations_, [this](const Destination& output) { return output.role.empty() && is_drawing(output); });
}

bool Outputs::wants_view() const {
  return std::ranges::any_of(
      destinations_, [this](const Destination& output) { return output.role.empty() && is_view(output); });
}

render::Writer Outputs::open(render::WriterOptions options, const std::string& pipe_format,
                             const std::string& role) {
  const Settings& settings = run_.settings;
  options.title = messages_.subject();
  options.as = settings.as;
  options.notify = messages_.listener();
  render::Writer writer(std::move(options));
  // Pictures and sound have types of their own, which would undo that of --as.
  const bool is_undone = settings.as && render::format_named(pipe_format)->content > Content::values;
  for (std::size_t index = 0; index < destinations_.size(); ++index) {
    const Destination& output = destinations_[index];
    if (output.role != role) continue;
    const render::Format& format = output.format_or(is_undone ? "npy" : pipe_format);
    if (is_view(output)) {
      writer.add(Content::drawing, [this](const render::Result& result) { show(result); });
    } else if (run_.plan.is_merged(settings.outputs[index]) && is_drawing(output)) {
      writer.add(Content::drawing, [this, index](const render::Result& result) { overlay(index, result); });
    } else if (run_.plan.is_merged(settings.outputs[index])) {
      if (!format.text) {
        fail_usage(
            std::string("several inputs cannot share one stream; give a pattern such as -o 'out/{stem}.") +
            format.name + "'");
      }
      writer.add(Content::text, [this, index](const render::Result& result) { merge(index, result); });
    } else {
      writer.add({.format = format,
                  .sink = open_sink(output.path),
                  .engine = engine_,
                  .style = settings.style,
                  .notify = messages_.listener(),
                  .labels = settings.with_filename ? labels() : std::vector<io::Column>{}});
    }
  }
  return writer;
}

void Outputs::deliver(const std::vector<std::pair<std::string, render::Result>>& results) {
  std::deque<render::Writer> writers;
  for (const auto& [role, result] : results) {
    has_picture_ = has_picture_ || result.picture;
    writers.emplace_back(open({}, result.pipe_format, role)).append(result);
  }
  for (render::Writer& writer : writers) writer.finish();
}

void Outputs::merge(std::size_t output, const render::Result& result) {
  const io::Table table = labelled_table(result);
  run_.merged.await_turn(job_);
  run_.merged.append(output, table, engine_);
}

void Outputs::overlay(std::size_t output, const render::Result& result) {
  render::Figure figure = result.figure();
  run_.merged.await_turn(job_);
  run_.merged.draw(output, messages_.subject(), std::move(figure));
}

void Outputs::show(const render::Result& result) {
  const Settings& settings = run_.settings;
  run_.console.clear_progress();
  if (!run_.plan.is_batch() && !(settings.with_filename && result.is_answer)) {
    const render::Terminal terminal = output_terminal().value_or(render::Terminal{});
    std::vector<std::string> footer;
    if (result.pipe_format != "csv" || (result.samples && !result.is_answer))
      footer.emplace_back("Add -o FILE to save it.");
    return screen_.draw(render::terminal_view(result, terminal, settings.style, footer), terminal);
  }
  run_.merged.await_turn(job_);
  if (result.is_answer) return run_.merged.on_screen().append(labelled_table(result));
  if (settings.overlays && result.figure) run_.merged.draw_on_screen(messages_.subject(), result.figure());
  // A window of no height leaves only the summary.
  print_to_stdout(render::terminal_view(result, {.rows = 0}, settings.style));
}

bool Outputs::is_redraw_due() const { return screen_.is_due() && !run_.plan.is_batch() && wants_view(); }

void Outputs::redraw(const render::Result& result) {
  run_.console.end_progress();
  if (messages_.flush()) screen_.abandon();
  const render::Terminal terminal = output_terminal().value_or(render::Terminal{});
  screen_.draw(render::terminal_view(result, terminal, run_.settings.style), terminal);
}

io::Sink& Outputs::open_sink(const std::string& path) {
  if (run_.plan.is_batch() || std::ranges::any_of(run_.settings.outputs, is_pattern, &Destination::path))
    io::create_parent_folders(path);
  return sinks_.emplace_back(path);
}

std::vector<io::Column> Outputs::labels() const {
  std::vector<io::Column> columns;
  if (run_.plan.names_files()) {
    // A spreadsheet would run a name that starts like a formula. With "./" it is still the same file.
    const std::string path = run_.plan.inputs(job_).front();
    const bool like_formula =
        path != "-" && std::string_view("=+-@\t\r").find(path[0]) != std::string_view::npos;
    const std::string label = (like_formula ? "./" : "") + path;
    const bool on_terminal =
        run_.terminal && std::ranges::find(destinations_, "-", &Destination::path) != destinations_.end();
    columns.push_back(io::text_column("file", on_terminal ? printable(label) : label));
  }
  if (const Page* page = run_.plan.page(job_); page != nullptr)
    columns.push_back(io::column_of("page", std::vector<std::uint64_t>{page->number}));
  return columns;
}

io::Table Outputs::labelled_table(const render::Result& result) const {
  io::Table table = render::table_of(result, true);
  const std::vector<io::Column> first = labels();
  table.columns.insert(table.columns.begin(), first.begin(), first.end());
  return table;
}

void Outputs::commit() {
  for (io::Sink& sink : sinks_) lock_ ? sink.sync() : sink.close();
  const process::SignalDelay together;
  for (io::Sink& sink : sinks_) sink.commit();
}

Scopes Outputs::scopes() const {
  Scopes scopes;
  for (const Destination& output : destinations_) {
    const render::Format* format = output.format;
    const bool draws_file = format != nullptr && format->content == Content::drawing;
    const bool is_figure =
        draws_file && (format->write_pixels == nullptr || run_.settings.style.as_figure || !has_picture_);
    if (is_drawing(output)) scopes.insert(Scope::drawings);
    if (is_figure) scopes.insert(Scope::figure_files);
    if (format == nullptr || format->text) scopes.insert(Scope::text_outputs);
    // The commands that can write sound give samples, which a PNG holds as numbers too.
    if (!draws_file || run_.plan.offers() == Content::sound) scopes.insert(Scope::number_outputs);
  }
  return scopes;
}

}  // namespace phasor::app

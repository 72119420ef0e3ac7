#include "run/outputs.hpp"

#include "phasor/process.hpp"
#include "phasor/render/quantized_view.hpp"
#include "run/paths.hpp"

namespace phasor::app {

Outputs::Outputs(const Run& run, std::size_t job, Engine& engine, Messages& messages)
    : run_(run),
      job_(job),
      engine_(engine),
      messages_(messages),
      destinations_(run.plan.destinations(job)),
      taken_(destinations_.size()) {}

bool Outputs::wants(const std::string& role) const {
  return std::ranges::find(destinations_, role, &Destination::role) != destinations_.end();
}

bool Outputs::is_view(const Destination& output) const {
  return output.path == "-" && run_.terminal && output.format == nullptr;
}

bool Outputs::is_merged(const Destination& output) const {
  return run_.plan.is_merged(run_.settings.outputs[index_of(output)]);
}

bool Outputs::is_drawing(const Destination& output) const {
  return is_view(output) || (output.format != nullptr && output.format->content == render::Content::drawing);
}

bool Outputs::any_waiting(const std::function<bool(const Destination&)>& matches) const {
  return std::ranges::any_of(destinations_, [&](const Destination& output) {
    return output.role.empty() && !taken_[index_of(output)] && matches(output);
  });
}

bool Outputs::wants_view() const {
  return any_waiting([this](const Destination& output) { return is_view(output); });
}

bool Outputs::wants_drawing() const {
  return any_waiting([this](const Destination& output) { return is_drawing(output); });
}

bool Outputs::wants_numbers() const {
  return any_waiting([this](const Destination& output) { return !is_drawing(output); });
}

void Outputs::deliver(const render::Result& result, const std::string& role) {
  // Files come first: what goes to a stream cannot be taken back if one of them fails.
  for (const bool streams : {false, true}) {
    for (const Destination& output : destinations_) {
      if (output.role == role && !taken_[index_of(output)] &&
          (output.path == "-" || is_merged(output)) == streams)
        deliver_to(output, result);
    }
  }
}

void Outputs::deliver_to(const Destination& output, const render::Result& exact) {
  const auto& as = run_.settings.as;
  render::Result stored;
  if (as) stored = render::quantized(exact, *as, messages_.listener());
  // Pictures and sound have types of their own.
  if (as && render::format_named(stored.pipe_format)->content > render::Content::values)
    stored.pipe_format = "npy";
  const render::Result& result = as ? stored : exact;
  if (is_view(output)) return show(result);
  const render::Format& format = output.format_or(result.pipe_format);
  if (is_merged(output)) {
    if (!format.text)
      fail_usage(
          std::string("several inputs cannot share one stream; give a pattern such as -o 'out/{stem}.") +
          format.name + "'");
    const io::Table table = labelled(render::table_of(result, true));
    run_.merged.await_turn(job_);
    return run_.merged.append(index_of(output), table, engine_);
  }
  const render::Target target{format, open_sink(output.path), engine_, run_.settings.style,
                              messages_.listener()};
  if (!format.text || !run_.settings.with_filename) return format.save(result, target);
  format.save(render::answer_of(labelled(render::table_of(result, true))), target);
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
  if (result.is_answer) return run_.merged.on_screen().append(labelled(render::table_of(result, true)));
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

io::Sink& Outputs::take(const Destination& output) {
  taken_[index_of(output)] = true;
  return open_sink(output.path);
}

io::Sink& Outputs::open_sink(const std::string& path) {
  if (run_.plan.is_batch() || std::ranges::any_of(run_.settings.outputs, is_pattern, &Destination::path))
    io::create_parent_folders(path);
  return sinks_.emplace_back(path);
}

bool Outputs::stream_rows(const std::string& pipe_format) {
  if (run_.settings.as) return false;  // clipping is counted over a whole result
  for (const Destination& output : destinations_) {
    const auto text = output.format_or(pipe_format).text;
    if (text && output.role.empty() && !is_view(output) && !is_merged(output))
      row_streams_.emplace_back(take(output), *text);
  }
  return !row_streams_.empty();
}

void Outputs::append_rows(const io::Table& rows) {
  for (RowStream& stream : row_streams_) {
    stream.writer.append(run_.settings.with_filename ? labelled(rows) : rows, engine_);
    if (!stream.sink.is_seekable()) stream.sink.flush();
  }
}

io::Table Outputs::labelled(io::Table table) const {
  if (const Page* page = run_.plan.page(job_); page != nullptr)
    table.columns.insert(table.columns.begin(),
                         io::column_of("page", std::vector<std::uint64_t>{page->number}));
  if (!run_.plan.names_files()) return table;
  // A spreadsheet would run a name that starts like a formula. With "./" it is still the same file.
  const std::string path = run_.plan.inputs(job_).front();
  const bool like_formula =
      path != "-" && std::string_view("=+-@\t\r").find(path[0]) != std::string_view::npos;
  const std::string label = (like_formula ? "./" : "") + path;
  const bool on_terminal =
      run_.terminal && std::ranges::find(destinations_, "-", &Destination::path) != destinations_.end();
  table.columns.insert(table.columns.begin(),
                       io::text_column("file", on_terminal ? printable(label) : label));
  return table;
}

void Outputs::commit() {
  for (RowStream& stream : row_streams_) stream.writer.finish();
  for (io::Sink& sink : sinks_) lock_ ? sink.sync() : sink.close();
  const process::SignalDelay together;
  for (io::Sink& sink : sinks_) sink.commit();
}

}  // namespace phasor::app

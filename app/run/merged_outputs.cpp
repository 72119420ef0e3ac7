#include "run/merged_outputs.hpp"

#include "phasor/process.hpp"
#include "present/screen.hpp"

namespace phasor::app {

MergedOutputs::MergedOutputs(const Plan& plan, const Settings& settings) : settings_(settings) {
  for (std::size_t i = 0; i < settings.outputs.size(); ++i) {
    const Destination& output = settings.outputs[i];
    if (!plan.is_merged(output)) continue;
    io::create_parent_folders(output.path);
    outputs_.try_emplace(i, output.path, output.format_or("csv"));
  }
}

void MergedOutputs::await_turn(std::size_t job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == job || first_postponed_ < job; });
  if (turn_ != job) throw Postponed{};
}

void MergedOutputs::append(std::size_t output, const io::Table& table, Engine& engine) {
  Output& merged = outputs_.at(output);
  merged.writer.append(table, engine);
  merged.sink.flush();
}

void MergedOutputs::draw(std::size_t output, const std::string& name, render::Figure figure) {
  outputs_.at(output).overlay.add(name, std::move(figure));
}

void MergedOutputs::draw_on_screen(const std::string& name, render::Figure figure) {
  try {
    drawn_on_screen_.add(name, std::move(figure));
  } catch (const Error& error) {
    if (error.code() != codes::unlike_figures) throw;
  }
}

void MergedOutputs::mark_finished(std::size_t job) {
  const std::lock_guard lock(mutex_);
  finished_early_.insert(job);
  while (finished_early_.erase(turn_) > 0) ++turn_;
  changed_.notify_all();
}

void MergedOutputs::postpone(std::size_t job) {
  const std::lock_guard lock(mutex_);
  first_postponed_ = std::min(first_postponed_, job);
  changed_.notify_all();
}

void MergedOutputs::resume() { first_postponed_ = SIZE_MAX; }

void MergedOutputs::save_overlay(Output& output) const {
  if (output.overlay.empty()) throw Error(ErrorKind::input, "there is no input to draw", output.sink.name());
  Engine engine({.threads = settings_.engine.threads});
  output.format.save({.figure = [&] { return output.overlay.take(); }},
                     {output.format, output.sink, engine, settings_.style});
}

void MergedOutputs::finish(bool keep) {
  for (const std::string& line : on_screen_.lines()) print_to_stdout(line + "\n");
  if (const auto terminal = output_terminal(); terminal && !drawn_on_screen_.empty())
    print_to_stdout(render::terminal_view({.figure = [this] { return drawn_on_screen_.take(); }}, *terminal,
                                          settings_.style));
  if (!keep) return;
  for (auto& [index, output] : outputs_) {
    output.format.text ? output.writer.finish() : save_overlay(output);
    output.sink.close();
  }
  const process::SignalDelay together;
  for (auto& [index, output] : outputs_) output.sink.commit();
}

}  // namespace phasor::app

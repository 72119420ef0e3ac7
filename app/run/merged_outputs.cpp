#include "run/merged_outputs.hpp"

#include "phasor/process.hpp"
#include "present/screen.hpp"

namespace phasor::app {

MergedOutputs::MergedOutputs(const Plan& plan, const Settings& settings) {
  for (std::size_t i = 0; i < settings.outputs.size(); ++i) {
    const Destination& output = settings.outputs[i];
    if (!plan.is_merged(output)) continue;
    io::create_parent_folders(output.path);
    outputs_.try_emplace(i, output.path, output.format_or("csv").text.value_or(io::TextFormat::csv));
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

void MergedOutputs::finish(bool keep) {
  for (const std::string& line : on_screen_.lines()) print_to_stdout(line + "\n");
  if (!keep) return;
  for (auto& [index, output] : outputs_) {
    output.writer.finish();
    output.sink.close();
  }
  const process::SignalDelay together;
  for (auto& [index, output] : outputs_) output.sink.commit();
}

}  // namespace phasor::app

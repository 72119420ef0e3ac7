#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "phasor/io/table.hpp"
#include "phasor/render/overlay.hpp"
#include "phasor/render/screen.hpp"
#include "run/plan.hpp"

namespace phasor::app {

/// Thrown to a job that is to be run again later, because one before it has been put off.
struct Postponed {};

/// The outputs that all jobs of a batch share. Jobs take turns at them, in the order of their inputs.
class MergedOutputs {
 public:
  MergedOutputs(const Plan& plan, const Settings& settings);

  void await_turn(std::size_t job);
  /// For the job whose turn it is. `output` is an index into the settings' outputs.
  void append(std::size_t output, const io::Table& table, Engine& engine);
  void draw(std::size_t output, const std::string& name, render::Figure figure);
  render::AlignedTable& on_screen() { return on_screen_; }
  /// A figure that does not fit the earlier ones is left out, since its summary shows.
  void draw_on_screen(const std::string& name, render::Figure figure);

  void mark_finished(std::size_t job);
  /// Sends the later jobs that are waiting away with Postponed, until `resume`.
  void postpone(std::size_t job);
  void resume();

  /// `keep` is false when no job succeeded; earlier files then stay as they were.
  void finish(bool keep);

 private:
  struct Output {
    Output(const std::string& path, const render::Format& its_format)
        : format(its_format), sink(path), writer(sink, format.text.value_or(io::TextFormat::csv)) {}
    const render::Format& format;
    io::Sink sink;
    /// One of the two is used.
    io::TableWriter writer;
    render::Overlay overlay;
  };

  void save_overlay(Output& output) const;

  const Settings& settings_;
  std::map<std::size_t, Output> outputs_;
  render::AlignedTable on_screen_;
  render::Overlay drawn_on_screen_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  std::set<std::size_t> finished_early_;
  std::size_t first_postponed_ = SIZE_MAX;
};

}  // namespace phasor::app

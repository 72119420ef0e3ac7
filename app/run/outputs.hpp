#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "phasor/render/writer.hpp"
#include "present/screen.hpp"
#include "run/messages.hpp"
#include "run/run.hpp"

namespace phasor::app {

/// Where a job's results go. A role says which of a command's results an output takes, and is empty for -o.
/// No file appears before `commit`.
class Outputs {
 public:
  Outputs(const Run& run, std::size_t job, Engine& engine, Messages& messages);

  const std::vector<Destination>& destinations() const { return destinations_; }
  bool wants(const std::string& role) const;
  /// Whether an output takes the result's picture or figure, and not its numbers.
  bool is_drawing(const Destination& output) const;
  /// Whether any output of -o is a drawing, or a terminal's view.
  bool wants_drawing() const;
  bool wants_view() const;

  /// A writer to every output of a role. An output that names no format gets `pipe_format`.
  render::Writer open(render::WriterOptions options, const std::string& pipe_format = "csv",
                      const std::string& role = {});
  void deliver(const render::Result& result, const std::string& role = {}) { deliver({{role, result}}); }
  /// Writes the results of several roles side by side.
  void deliver(const std::vector<std::pair<std::string, render::Result>>& results);
  /// A further file. Files are committed together, in the order of opening.
  io::Sink& open_sink(const std::string& path);

  /// Whether a terminal is waiting for a live view. The writer then draws the last one.
  bool is_redraw_due() const;
  void redraw(const render::Result& result);

  /// Has `commit` wait for the disk, so that a power cut cannot part a state file from its output. `lock` is
  /// held until then.
  void make_durable(std::shared_ptr<const void> lock) { lock_ = std::move(lock); }
  void commit();

  /// What the outputs were, for the flags that depend on that.
  Scopes scopes() const;

 private:
  bool is_view(const Destination& output) const;
  void merge(std::size_t output, const render::Result& result);
  void overlay(std::size_t output, const render::Result& result);
  void show(const render::Result& result);
  /// The leading columns that say which input the rows are of.
  std::vector<io::Column> labels() const;
  io::Table labelled_table(const render::Result& result) const;

  const Run& run_;
  std::size_t job_;
  Engine& engine_;
  Messages& messages_;
  std::vector<Destination> destinations_;
  /// A PNG then has one pixel for each value, unless the user asks for a figure.
  bool has_picture_ = false;
  std::shared_ptr<const void> lock_;
  std::deque<io::Sink> sinks_;
  LiveScreen screen_;
};

}  // namespace phasor::app

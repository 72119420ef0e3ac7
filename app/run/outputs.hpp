#pragma once

#include <deque>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "present/screen.hpp"
#include "run/messages.hpp"
#include "run/run.hpp"

namespace phasor::app {

/// Where a job's results go. No file appears before `commit`.
class Outputs {
 public:
  Outputs(const Run& run, std::size_t job, Engine& engine, Messages& messages);

  const std::vector<Destination>& destinations() const { return destinations_; }
  bool wants(const std::string& role) const;
  /// Whether an output is a terminal that is to get a view, not data.
  bool is_view(const Destination& output) const;
  bool is_merged(const Destination& output) const;
  /// Whether an output takes the result's picture or figure, and not its numbers.
  bool is_drawing(const Destination& output) const;
  /// Of the outputs of -o that `deliver` has still to serve: whether any is a view, a drawing, or neither.
  bool wants_view() const;
  bool wants_drawing() const;
  bool wants_numbers() const;

  /// Writes the result to every output of its role that has not been taken.
  void deliver(const render::Result& result, const std::string& role = {});
  void deliver_to(const Destination& output, const render::Result& result);

  /// Takes an output for the caller to write as the data flows.
  io::Sink& take(const Destination& output);
  /// A further file. Files are committed together, in the order of opening.
  io::Sink& open_sink(const std::string& path);

  /// Takes the text outputs of -o that are this job's alone, for append_rows; false if there are none.
  /// `pipe_format` is the result's.
  bool stream_rows(const std::string& pipe_format = "csv");
  /// The rows reach a pipe at once.
  void append_rows(const io::Table& rows);

  /// Whether a terminal is waiting for a live view. `deliver` then draws the last one.
  bool is_redraw_due() const;
  void redraw(const render::Result& result);

  /// Has `commit` wait for the disk, so that a power cut cannot part a state file from its output. `lock` is
  /// held until then.
  void make_durable(std::shared_ptr<const void> lock) { lock_ = std::move(lock); }
  void commit();

 private:
  struct RowStream {
    RowStream(io::Sink& its_sink, io::TextFormat format) : sink(its_sink), writer(sink, format) {}
    io::Sink& sink;
    io::TableWriter writer;
  };

  std::size_t index_of(const Destination& output) const { return &output - destinations_.data(); }
  bool any_waiting(const std::function<bool(const Destination&)>& matches) const;
  void show(const render::Result& result);
  /// With the leading columns that say which input the rows are of.
  io::Table labelled(io::Table table) const;

  const Run& run_;
  std::size_t job_;
  Engine& engine_;
  Messages& messages_;
  std::vector<Destination> destinations_;
  std::vector<bool> taken_;
  std::shared_ptr<const void> lock_;
  std::deque<io::Sink> sinks_;
  std::list<RowStream> row_streams_;
  LiveScreen screen_;
};

}  // namespace phasor::app

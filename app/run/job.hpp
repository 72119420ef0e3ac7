#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "output/result.hpp"
#include "phasor/io/input.hpp"
#include "run/console.hpp"
#include "run/merged_outputs.hpp"

namespace phasor::app {

/// What the jobs of a run share.
struct Run {
  const Settings& settings;
  const Plan& plan;
  Console& console;
  MergedOutputs& merged;
  std::optional<render::Terminal> terminal;
};

/// One input, or one pair, on its way through a command. Nothing that it writes appears before `commit`.
class Job {
 public:
  Job(const Run& run, std::size_t index, Engine& engine);

  const Settings& settings() const { return run_.settings; }
  Engine& engine() const { return engine_; }
  const std::vector<std::string>& paths() const { return paths_; }
  /// The first input's, for titles and messages.
  std::string name() const;

  /// The user's reading options, with `by_default` where no channel was chosen.
  io::ReadOptions read_options(std::size_t input, io::ChannelChoice::Mode by_default,
                               double working_bytes = 0);
  io::Input& open(std::size_t input, io::ChannelChoice::Mode by_default, double working_bytes = 0);
  io::Input& open(const std::string& path, io::ReadOptions options);
  /// The user's, or with "auto" the file's.
  PixelSize pixel_size(const io::Data& data);
  /// Hands over each block, showing progress, until the end or an interruption under --keep-partial.
  void for_each_block(io::AudioReader& reader, const std::function<void(const ArrayView&)>& use);

  /// These wait for the job to succeed, so that a failure is one line.
  void note(const std::string& message);
  void warn(const std::string& message);
  void flush_messages();

  const std::vector<Destination>& destinations() const { return destinations_; }
  bool wants(const std::string& role) const;
  /// Whether an output is a terminal that is to get a view, not data.
  bool is_view(const Destination& output) const;
  bool is_merged(const Destination& output) const;
  /// Whether an output takes the result's picture or figure, and not its numbers.
  bool is_drawing(const Destination& output) const;

  /// Writes the result to every output of its role.
  void deliver(const Result& result, const std::string& role = {});
  void deliver_to(const Destination& output, const Result& result);
  /// An output for the caller to write, committed with the others in the order of opening.
  io::Sink& open_sink(const std::string& path);
  /// Adds the file column under --with-filename.
  io::Table labelled(io::Table table) const;

  void commit();

  /// For a job that succeeds but has bad news.
  int exit_code = 0;

 private:
  void show(const Result& result);
  io::Table with_file_column(io::Table table) const;

  const Run& run_;
  std::size_t index_;
  Engine& engine_;
  std::vector<std::string> paths_;
  std::vector<Destination> destinations_;
  std::deque<io::Input> inputs_;
  std::deque<io::Sink> sinks_;
  /// With whether each is a warning.
  std::vector<std::pair<std::string, bool>> messages_;
};

}  // namespace phasor::app

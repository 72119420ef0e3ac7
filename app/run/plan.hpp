#pragma once

#include <map>
#include <string>
#include <vector>

#include "phasor/io/bytes.hpp"
#include "run/command.hpp"
#include "run/stack.hpp"

namespace phasor::app {

/// A job's place in its stacks, under --page each.
struct Page {
  std::size_t number;
  /// One for each input of the job, but for the reference.
  std::vector<std::shared_ptr<Stack>> stacks;
};

/// The jobs of one run, with every file that they read and write. It is checked as a whole before any job
/// starts.
class Plan {
 public:
  /// Also settles the formats of the settings' outputs.
  Plan(const CommandEntry& entry, Settings& settings);

  std::size_t size() const { return firsts_.size(); }
  /// Several inputs, a folder, a list or pages, even if that came to one file.
  bool is_batch() const { return is_batch_; }
  /// Whether a table says which file its rows are of, where they are merged or the user asked.
  bool names_files() const { return names_files_; }
  /// Null unless the jobs are pages.
  const Page* page(std::size_t job) const { return pages_.empty() ? nullptr : &pages_[job]; }

  /// Under --stack, the files of the one job, whose input is the first of them.
  const std::vector<std::string>& stacked_files() const { return stacked_; }
  std::vector<std::string> inputs(std::size_t job) const;
  /// Where to open a file: a pipe that is read more than once has been copied.
  std::string readable_path(const std::string& path) const;
  bool can_run_again(std::size_t job) const;
  render::Content offers() const { return entry_.offers; }
  /// For titles and messages.
  std::string name(std::size_t job) const;
  std::vector<Destination> destinations(std::size_t job) const;
  /// Whether all jobs write to this one of the settings' outputs.
  bool is_merged(const Destination& output) const;
  /// For the outputs whose format comes from the input's name.
  void check_formats(std::size_t job) const;
  bool has_all_outputs(std::size_t job) const;

 private:
  void find_inputs();
  void stack_inputs();
  void pair_folders(const std::string& first, const std::string& second);
  void split_into_pages();
  void spool(const std::string& path);
  void settle_formats(Settings& settings) const;
  void check_merged_outputs() const;
  void check_clashes() const;

  const CommandEntry& entry_;
  const Settings& settings_;
  std::map<std::string, io::SpooledPipe> spooled_;
  std::vector<std::string> firsts_;
  /// Empty, one for all jobs, or one each.
  std::vector<std::string> seconds_;
  std::vector<std::string> stacked_;
  std::vector<Page> pages_;
  bool is_batch_ = false;
  bool names_files_ = false;
};

}  // namespace phasor::app

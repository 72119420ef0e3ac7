#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "args/settings.hpp"

namespace phasor::app {

struct Job;

class Command {
 public:
  virtual ~Command() = default;

  virtual void add_flags(FlagSet& flags, Settings& settings) = 0;
  /// Checks the flags against each other, before any file is opened.
  virtual void prepare(Settings& /*settings*/) {}
  /// Called for each input, from several threads at once in a batch.
  virtual void run(Job& job) const = 0;
};

struct Example {
  const char* purpose;
  const char* line;
};

/// What a command's operands are.
enum class Operands {
  each,          ///< every one is a job
  pair,          ///< two are one job
  pair_or_each,  ///< two are one job, and any other number are a job each
};

/// One line of the table of commands.
struct CommandEntry {
  const char* name;
  const char* summary;
  /// The operands, for the usage line.
  const char* usage;
  std::span<const Example> examples;
  std::unique_ptr<Command> (*create)();
  /// It writes the formats of this content, and of those before it.
  render::Content offers;
  Operands operands = Operands::each;

  /// Their names, parted by spaces.
  std::string formats() const;
};

template <class T>
std::unique_ptr<Command> create() {
  return std::make_unique<T>();
}

/// A command with every flag bound to it.
struct BoundCommand {
  explicit BoundCommand(const CommandEntry& its_entry);
  BoundCommand(const BoundCommand&) = delete;
  BoundCommand& operator=(const BoundCommand&) = delete;

  void parse(std::vector<std::string> words);

  const CommandEntry& entry;
  std::unique_ptr<Command> command;
  Settings settings;
  FlagSet flags;
  bool wants_help = false;
  bool wants_all_help = false;
};

}  // namespace phasor::app

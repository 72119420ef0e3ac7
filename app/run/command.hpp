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

  /// The shared flags are there already, so that the command can say which it ignores.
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
  std::string formats(render::Content most = render::Content::sound) const;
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

  const CommandEntry& entry;
  std::unique_ptr<Command> command;
  Settings settings;
  FlagSet flags;
};

}  // namespace phasor::app

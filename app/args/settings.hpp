#pragma once

#include <optional>
#include <string>
#include <vector>

#include "args/flags.hpp"
#include "phasor/engine.hpp"
#include "phasor/io.hpp"
#include "phasor/quantize.hpp"
#include "phasor/render/formats.hpp"

namespace phasor::app {

struct Destination {
  /// "-" is standard output. Before a job has it, this may be a pattern.
  std::string path;
  /// Null only for standard output, where the result then decides.
  const render::Format* format = nullptr;
  /// Empty for -o; otherwise which of a command's results goes here.
  std::string role = {};

  const render::Format& format_or(const std::string& name) const {
    return format != nullptr ? *format : *render::format_named(name);
  }
};

/// What the flags that commands share have set.
struct Settings {
  std::vector<std::string> operands;
  /// Inputs that flags named, for a single job.
  std::vector<std::string> named_inputs;
  /// What each operand is paired with, for commands that take two inputs.
  std::string reference;
  /// The other files that flags name: those that every job reads, and those that the one job writes.
  std::vector<std::string> side_inputs;
  std::vector<std::string> side_outputs;
  io::ReadOptions read;
  std::optional<io::ChannelChoice> channel;
  std::optional<PixelSize> pixel_size;
  bool automatic_pixel_size = false;
  bool each_page = false;
  /// The inputs are the pages of one stack.
  bool as_stack = false;
  std::vector<const Flag*> given;

  std::vector<Destination> outputs;
  const render::Format* stdout_format = nullptr;
  std::optional<Quantization> as;
  render::Style style;
  /// The command draws lines, so that several inputs can share a figure.
  bool overlays = false;
  bool keep_partial = false;
  bool quiet = false;

  /// A flag that was given and rules out a batch.
  std::string single_input_flag;
  std::string files_from;
  bool null_separated = false;
  unsigned jobs = 0;
  bool skip_existing = false;
  bool with_filename = false;

  EngineOptions engine;
  std::size_t max_memory = 0;
};

void add_shared_flags(FlagSet& flags, Settings& settings);

/// For the commands that they make sense for.
Flag& add_output_flag(FlagSet& flags, Settings& settings, const std::string& role, const std::string& help);
/// A file that every job reads.
Flag& add_side_input_flag(FlagSet& flags, Settings& settings, const char* name, const char* value_name,
                          const std::string& help, std::string& path);
void add_picture_flags(FlagSet& flags, Settings& settings, bool offers_figure);
/// After add_picture_flags. `limit_numbers` says whether the limits bear on more than a picture.
void add_frequency_flags(FlagSet& flags, Settings& settings, const std::function<bool()>& limit_numbers = {});
Flag& add_pixel_size_flag(FlagSet& flags, Settings& settings);
void add_keep_partial_flag(FlagSet& flags, Settings& settings);

}  // namespace phasor::app

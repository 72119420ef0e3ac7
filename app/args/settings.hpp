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
  io::ReadOptions read;
  std::optional<io::ChannelChoice> channel;
  std::optional<PixelSize> pixel_size;
  bool automatic_pixel_size = false;
  bool each_page = false;
  /// The flags that were given and suit only one kind of input.
  std::vector<std::pair<std::string, Suits>> narrow_flags;

  std::vector<Destination> outputs;
  const render::Format* stdout_format = nullptr;
  std::optional<Quantization> as;
  render::Style style;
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
void add_output_flag(FlagSet& flags, Settings& settings, const std::string& role, const std::string& help);
void add_picture_flags(FlagSet& flags, Settings& settings, bool offers_figure, bool has_frequencies);
void add_pixel_size_flag(FlagSet& flags, Settings& settings);
void add_keep_partial_flag(FlagSet& flags, Settings& settings);

}  // namespace phasor::app

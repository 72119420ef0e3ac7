#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "output/format.hpp"
#include "phasor/engine.hpp"
#include "phasor/io.hpp"
#include "phasor/render/figure.hpp"
#include "phasor/window.hpp"

namespace phasor::app {

struct Destination {
  /// "-" is standard output. Before a job has it, this may be a pattern.
  std::string path;
  /// Empty only for standard output, where the result then decides.
  std::optional<Format> format = {};
  /// Empty for -o; otherwise which of a command's results goes here.
  std::string role = {};
};

struct PictureSettings {
  bool as_figure = false;
  std::optional<render::Size> size;
  std::optional<double> range_db;
  std::optional<render::Colormap> colormap;
  double min_frequency = 0;
  double max_frequency = std::numeric_limits<double>::infinity();
  bool log_frequency = false;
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

  std::vector<Destination> outputs;
  std::optional<Format> stdout_format;
  PictureSettings picture;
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
void add_window_flag(FlagSet& flags, Window& window, const std::string& by_default);

}  // namespace phasor::app

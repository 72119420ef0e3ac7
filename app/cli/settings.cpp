#include "cli/settings.hpp"

namespace phasor::app {
namespace {

void add_input_flags(FlagSet& flags, Settings& settings) {
  io::ReadOptions& read = settings.read;
  flags.group("Input", true);
  flags
      .value("--channel", "WHICH", "mix, all, a number from 0, left, right, red, green, blue or alpha",
             settings.channel, parse_channel)
      .choices = {"mix", "all", "left", "right", "red", "green", "blue", "alpha"};
  flags.value("--start", "TIME", "skip audio before this: 1.5s, 2:30, 480smp", read.start, parse_time_span);
  flags.value("--duration", "TIME", "read only this much audio", read.duration, parse_time_span);
  flags.value("--crop", "X,Y,W,H", "read only this part of an image", read.crop, parse_crop);
  flags.add("--rate", "HZ", "treat an array or a CSV column as a signal with this rate",
            [&read](const std::string& text) {
              read.rate = parse_frequency(text);
              if (read.rate == 0) fail_expecting(text, "a rate above 0");
            });
  flags.value("--raw", "TYPE:RATE:CHANNELS", "headerless audio, such as s16le:48000:2", read.raw_audio,
              parse_raw_audio);
  flags.value("--raw-array", "TYPE:SHAPE", "a headerless array, such as int16:49,257 or cint16:8,9",
              read.raw_array, parse_raw_array);
  flags.choice("--decimal", "the decimal mark of a CSV, where it is ambiguous", read.decimal_mark,
               Choices<char>{{"point", '.'}, {"comma", ','}});
}

void add_batch_flags(FlagSet& flags, Settings& settings) {
  flags.group("Batch", true);
  flags.text("--files-from", "FILE", "read input names from this list; - is standard input",
             settings.files_from);
  flags.toggle("--null", "names in that list end in NUL, not in a newline", settings.null_separated).letter =
      "-0";
  flags.count("--jobs", "files to work on at once (default: one for each thread)", settings.jobs, 1, 256)
      .letter = "-j";
  flags.toggle("--skip-existing", "leave out inputs whose outputs all exist", settings.skip_existing);
  flags.toggle("--with-filename", "start tables with a file column, even for one input",
               settings.with_filename);
}

void add_compute_flags(FlagSet& flags, Settings& settings) {
  flags.group("Compute", true);
  Choices<std::string> backends{{"auto", "auto"}};
  for (const std::string& name : backend_names()) backends.emplace_back(name, name);
  flags.choice("--backend", "where to compute; auto stays on the CPU", settings.engine.backend, backends);
  flags.text("--device", "WHICH", "a device or SIMD target from phasor info --backends, by number or name",
             settings.engine.device);
  flags.count("--threads", "default: the cores that the process may use", settings.engine.threads, 1, 1024);
  flags.value("--max-memory", "SIZE", "refuse jobs that need more, such as 2G (default: what is available)",
              settings.max_memory, parse_bytes);
}

}  // namespace

void add_shared_flags(FlagSet& flags, Settings& settings) {
  add_input_flags(flags, settings);
  flags.group("Output", true);
  add_output_flag(
      flags, settings, "",
      "write here, in the format of its extension; {stem}, {name} and {dir} stand for the input's");
  Choices<std::optional<Format>> formats;
  for (const std::string& name : format_names()) formats.emplace_back(name, format_named(name));
  formats.emplace_back("tiff", Format::tif);
  flags.choice("--format", "the format of standard output", settings.stdout_format, formats).letter = "-f";
  flags.toggle("--quiet", "no notes and no progress; warnings and errors still show", settings.quiet).letter =
      "-q";
  add_batch_flags(flags, settings);
  add_compute_flags(flags, settings);
}

void add_output_flag(FlagSet& flags, Settings& settings, const std::string& role, const std::string& help) {
  Flag& flag = flags.add(
      role.empty() ? "--output" : "--" + role, "FILE", help, [&settings, role](const std::string& path) {
        const std::size_t dot = path.find_last_of("./");
        settings.outputs.push_back(
            {path,
             dot != std::string::npos && path[dot] == '.' ? format_named(path.substr(dot + 1)) : std::nullopt,
             role});
      });
  flag.repeats = true;
  flag.letter = role.empty() ? "-o" : "";
}

void add_picture_flags(FlagSet& flags, Settings& settings, bool offers_figure, bool has_frequencies) {
  using enum render::Colormap;
  PictureSettings& picture = settings.picture;
  flags.group("Pictures");
  if (offers_figure) flags.toggle("--figure", "give a PNG axes, units and a colour bar", picture.as_figure);
  flags.value("--size", "WxH", "a figure's size in pixels", picture.size, parse_size);
  flags.value("--range", "DB", "the decibels from brightest to darkest", picture.range_db, parse_positive);
  flags.choice("--colormap", "", picture.colormap,
               Choices<render::Colormap>{
                   {"magma", magma}, {"inferno", inferno}, {"viridis", viridis}, {"gray", gray}});
  if (!has_frequencies) return;
  flags.value("--min-frequency", "F", "the lowest frequency shown", picture.min_frequency, parse_frequency);
  flags.value("--max-frequency", "F", "the highest frequency shown", picture.max_frequency, parse_frequency);
  flags.toggle("--log-frequency", "space frequencies by octaves", picture.log_frequency);
}

void add_pixel_size_flag(FlagSet& flags, Settings& settings) {
  flags.add("--pixel-size", "SIZE", "frequencies per unit: 0.25um, a pair Y,X, or auto (ImageJ)",
            [&settings](const std::string& text) {
              settings.automatic_pixel_size = text == "auto";
              if (text != "auto") settings.pixel_size = parse_pixel_size(text);
            });
}

void add_keep_partial_flag(FlagSet& flags, Settings& settings) {
  flags.add("--keep-partial", "", "on Ctrl-C, finish the audio written so far",
            [&settings](const std::string&) {
              settings.keep_partial = true;
              settings.single_input_flag = "--keep-partial";
            });
}

void add_window_flag(FlagSet& flags, Window& window, const std::string& by_default) {
  using enum Window;
  flags.choice("--window", "default " + by_default, window,
               Choices<Window>{{"none", none},
                               {"hann", hann},
                               {"hamming", hamming},
                               {"blackman", blackman},
                               {"blackman-harris", blackman_harris},
                               {"flattop", flattop}});
}

}  // namespace phasor::app

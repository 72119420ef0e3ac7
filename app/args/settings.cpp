#include "args/settings.hpp"

#include "args/input_flags.hpp"
#include "args/input_values.hpp"

namespace phasor::app {
namespace {

void add_batch_flags(FlagSet& flags, Settings& settings) {
  flags.shared_group("Batch");
  flags.text("--files-from", "FILE", "read input names from this list; - is standard input",
             settings.files_from);
  flags.toggle("--null", "names in that list end in NUL, not in a newline", settings.null_separated)
      .only_for("--files-from", [&settings](const Scopes&) { return !settings.files_from.empty(); })
      .letter = "-0";
  flags.count("--jobs", "files to work on at once (default: one for each thread)", settings.jobs, 1, 256)
      .letter = "-j";
  flags.toggle("--skip-existing", "leave out inputs whose outputs all exist", settings.skip_existing)
      .only_for("outputs that are files", [&settings](const Scopes&) {
        return std::ranges::count(settings.outputs, "-", &Destination::path) == 0;
      });
  flags
      .toggle("--with-filename", "start tables with a file column, even for one input",
              settings.with_filename)
      .only_for(Scope::text_outputs);
}

void add_compute_flags(FlagSet& flags, Settings& settings) {
  flags.shared_group("Compute");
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
  flags
      .add("--page", "N|each", "one page of a stack, from 0, or each page as a batch",
           [&settings](const std::string& text) {
             settings.each_page = text == "each";
             if (!settings.each_page) settings.read.page = parse_count(text, 0);
           })
      .only_for(Scope::images);
  for (const char* name : {"--start", "--duration", "--time", "--resample", "--iq", "--raw"})
    flags[name].only_for(Scope::signals);
  flags["--crop"].only_for(Scope::images);
  flags["--decimal"].only_for(Scope::text_inputs);
  flags["--raw"].excludes("--raw-array");
  flags.shared_group("Output");
  add_output_flag(
      flags, settings, "",
      "write here, in the format of its extension; {stem}, {name}, {dir} and {page} stand for the input's");
  Choices<const render::Format*> formats;
  for (const render::Format& format : render::output_formats()) {
    formats.emplace_back(format.name, &format);
    if (*format.alias != '\0') formats.emplace_back(format.alias, &format);
  }
  flags.choice("--format", "the format of standard output", settings.stdout_format, formats).letter = "-f";
  flags
      .value("--as", "TYPE[:SCALE]", "scale, round and saturate the numbers, such as cint16:2^-4",
             settings.as, parse_quantization)
      .only_for(Scope::number_outputs);
  flags.toggle("--quiet", "no notes and no progress; warnings and errors still show", settings.quiet).letter =
      "-q";
  add_batch_flags(flags, settings);
  add_compute_flags(flags, settings);
}

Flag& add_output_flag(FlagSet& flags, Settings& settings, const std::string& role, const std::string& help) {
  Flag& flag = flags.add(role.empty() ? "--output" : "--" + role, "FILE", help,
                         [&settings, role](const std::string& path) {
                           settings.outputs.push_back({path, render::format_of_path(path), role});
                         });
  flag.repeats = true;
  flag.letter = role.empty() ? "-o" : "";
  return flag;
}

Flag& add_side_input_flag(FlagSet& flags, Settings& settings, const char* name, const char* value_name,
                          const std::string& help, std::string& path) {
  return flags.add(name, value_name, help, [&settings, &path](const std::string& text) {
    settings.side_inputs.push_back(path = text);
  });
}

void add_picture_flags(FlagSet& flags, Settings& settings, bool offers_figure) {
  using enum render::Colormap;
  render::Style& style = settings.style;
  flags.group("Pictures");
  if (offers_figure)
    flags.toggle("--figure", "give a PNG axes, units and a colour bar", style.as_figure)
        .only_for(Scope::figure_files);
  flags.value("--size", "WxH", "a figure's size in pixels", style.size, parse_size)
      .only_for(Scope::figure_files);
  flags.value("--range", "DB", "the decibels from brightest to darkest", style.range_db, parse_positive)
      .only_for(Scope::drawings);
  flags
      .choice("--colormap", "", style.colormap,
              Choices<render::Colormap>{
                  {"magma", magma}, {"inferno", inferno}, {"viridis", viridis}, {"gray", gray}})
      .only_for(Scope::drawings);
}

void add_frequency_flags(FlagSet& flags, Settings& settings, const std::function<bool()>& limit_numbers) {
  render::Style& style = settings.style;
  const auto add_limit = [&](const char* name, const char* help, double& limit) {
    flags.value(name, "F", help, limit, parse_signed_frequency)
        .only_for("pictures, peaks and bands", [limit_numbers](const Scopes& job) {
          return job.contains(Scope::drawings) || (limit_numbers && limit_numbers());
        });
  };
  add_limit("--min-frequency", "the lowest frequency shown", style.min_frequency);
  add_limit("--max-frequency", "the highest frequency shown", style.max_frequency);
  flags.toggle("--log-frequency", "space frequencies by octaves", style.log_frequency)
      .only_for(Scope::drawings);
}

Flag& add_pixel_size_flag(FlagSet& flags, Settings& settings) {
  return flags
      .add("--pixel-size", "SIZE", "frequencies per unit: 0.25um, 600dpi, Y,X, or auto (the file's own)",
           [&settings](const std::string& text) {
             settings.automatic_pixel_size = text == "auto";
             if (text != "auto") settings.pixel_size = parse_pixel_size(text);
           })
      .only_for(Scope::images);
}

void add_keep_partial_flag(FlagSet& flags, Settings& settings) {
  flags
      .add("--keep-partial", "", "on Ctrl-C, finish with the input read so far",
           [&settings](const std::string&) {
             settings.keep_partial = true;
             settings.single_input_flag = "--keep-partial";
           })
      .only_for(Scope::streams);
}

}  // namespace phasor::app

#include "run/plan.hpp"

#include <filesystem>
#include <map>

#include "phasor/io/bytes.hpp"
#include "phasor/io/input.hpp"

namespace phasor::app {
namespace {

namespace fs = std::filesystem;

fs::file_status status_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

bool is_folder(const std::string& path) { return path != "-" && fs::is_directory(status_of(path)); }

/// Its own files in order of name, without hidden ones or those of its subfolders.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->path().filename().string().starts_with('.') && !entry->is_directory(ignored))
      files.push_back(entry->path());
  }
  if (error)
    throw Error(ErrorKind::file,
                "cannot list the folder: " + lowercase(error.message()) + "; check the permissions", folder);
  if (files.empty())
    throw Error(ErrorKind::input, "the folder holds no files; for subfolders, use find with --files-from",
                folder);
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> listed_files(const Settings& settings) {
  const std::string list = io::read_bytes(settings.files_from);
  std::string_view text = list;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (!settings.null_separated && text.find('\0') != std::string_view::npos)
    fail_usage("the names in --files-from end in NUL; add -0");
  std::vector<std::string> files;
  for (std::string_view name : split(text, settings.null_separated ? '\0' : '\n')) {
    if (!settings.null_separated && name.ends_with('\r')) name.remove_suffix(1);
    if (!name.empty()) files.emplace_back(name == "-" ? "./-" : name);
  }
  return files;
}

std::string expanded(std::string_view pattern, const std::string& input) {
  const fs::path path = input == "-" ? "stdin" : input;
  const std::map<std::string_view, std::string> fields{
      {"{stem}", path.stem()},
      {"{name}", path.filename()},
      {"{dir}", path.has_parent_path() ? path.parent_path() : "."}};
  std::string result;
  while (!pattern.empty()) {
    const auto field =
        std::ranges::find_if(fields, [&](const auto& entry) { return pattern.starts_with(entry.first); });
    result += field != fields.end() ? field->second : pattern.substr(0, 1);
    pattern.remove_prefix(field != fields.end() ? field->first.size() : 1);
  }
  return result;
}

/// One spelling for every way to name a file.
std::string identity_of(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error || path == "-" ? path : resolved.string();
}

void check_format(const CommandEntry& entry, const Destination& output) {
  if (!output.format || output.format->content <= entry.offers) return;
  fail_usage(std::string(entry.name) + " cannot write " + output.format->name + "; use one of " +
             entry.formats());
}

void settle_formats(const CommandEntry& entry, Settings& settings) {
  const auto is_stream = [](const Destination& output) {
    return output.path == "-" || fs::is_other(status_of(output.path)) || output.path == "/dev/stdout";
  };
  if (settings.outputs.empty() ||
      (settings.stdout_format &&
       std::ranges::none_of(settings.outputs, [&](const Destination& output) { return !output.format; }))) {
    settings.outputs.push_back({"-"});
  }
  for (Destination& output : settings.outputs) {
    if (!output.format) output.format = settings.stdout_format;
    check_format(entry, output);
    // {name} brings the input's own extension.
    if (output.format || is_stream(output) || output.path.ends_with("{name}")) continue;
    if (is_folder(output.path))
      fail_usage(output.path + " is a folder; give a pattern such as '" +
                 (fs::path(output.path) / "{stem}.npy").string() + "'");
    fail_usage("the extension of " + output.path + " names no format; end it in one of " + entry.formats() +
               ", or add -f");
  }
}

}  // namespace

bool is_pattern(const std::string& path) { return expanded(path, "x") != path; }

Plan::Plan(const CommandEntry& entry, Settings& settings) : entry_(entry), settings_(settings) {
  settle_formats(entry, settings);
  find_inputs();
  if (std::ranges::count(firsts_, "-") + std::ranges::count(seconds_, "-") * (is_batch_ ? 2 : 1) +
          (settings.files_from == "-" ? 1 : 0) >
      1) {
    fail_usage("standard input can be read only once; save it to a file first");
  }

  check_outputs();
}

void Plan::find_inputs() {
  const std::vector<std::string>& operands = settings_.operands;
  const bool listed = !settings_.files_from.empty();
  if (!settings_.named_inputs.empty()) {
    if (!operands.empty() || listed)
      fail_usage("the flags already name the input; drop " + (listed ? "--files-from" : operands[0]));
    firsts_ = {settings_.named_inputs.front()};
    seconds_ = {settings_.named_inputs.begin() + 1, settings_.named_inputs.end()};
    return;
  }
  if (operands.empty() && !listed)
    fail_usage(std::string("no input: phasor ") + entry_.name + " " + entry_.usage +
               " (- is standard input)");
  if (entry_.operands != Operands::each && settings_.reference.empty()) {
    if (operands.size() == 2 && !listed) {
      if (is_folder(operands[0]) && is_folder(operands[1])) return pair_folders(operands[0], operands[1]);
      firsts_ = {operands[0]};
      seconds_ = {operands[1]};
      return;
    }
    if (entry_.operands == Operands::pair)
      fail_usage(std::string(entry_.name) +
                 " takes two files, two folders, or any number of files with --reference");
  }
  if (!settings_.reference.empty()) seconds_ = {settings_.reference};
  is_batch_ = listed || operands.size() > 1 || is_folder(operands[0]);
  for (const std::string& operand : operands)
    std::ranges::move(is_folder(operand) ? files_in(operand) : std::vector{operand},
                      std::back_inserter(firsts_));
  if (listed) std::ranges::move(listed_files(settings_), std::back_inserter(firsts_));
}

/// By name, or else by stem. A file with no partner becomes a job that fails for the lack of it.
void Plan::pair_folders(const std::string& first, const std::string& second) {
  is_batch_ = true;
  std::multimap<std::string, fs::path> unpaired;
  for (const fs::path file : files_in(second)) unpaired.emplace(file.stem(), file);
  for (const fs::path file : files_in(first)) {
    const auto [begin, end] = unpaired.equal_range(file.stem());
    auto partner = std::find_if(
        begin, end, [&](const auto& entry) { return entry.second.filename() == file.filename(); });
    if (partner == end && begin != end && !fs::exists(status_of(first / begin->second.filename())))
      partner = begin;
    firsts_.push_back(file);
    seconds_.push_back(partner != end ? partner->second : second / file.filename());
    if (partner != end) unpaired.erase(partner);
  }
  for (const auto& [stem, file] : unpaired) {
    firsts_.push_back(first / file.filename());
    seconds_.push_back(file);
  }
}

void Plan::check_outputs() const {
  for (const Destination& output : settings_.outputs) {
    if (!is_merged(output)) continue;
    if (output.format && !output.format->text) {
      fail_usage("several inputs cannot all go to " + (output.path == "-" ? "standard output" : output.path) +
                 "; give a pattern such as -o 'out/{stem}." + output.format->name + "'");
    }
    if (settings_.skip_existing)
      fail_usage(
          "--skip-existing would leave rows out of the merged table; give only patterns such as -o "
          "'out/{stem}.csv'");
  }
  if (size() == 1 && settings_.outputs.size() == 1) return;

  std::map<std::string, std::size_t> writers;
  for (std::size_t job = 0; job < size(); ++job) {
    const std::vector<Destination> outputs = destinations(job);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if ((job > 0 && is_merged(settings_.outputs[i])) || outputs[i].path == "/dev/null") continue;
      const auto [earlier, is_new] = writers.emplace(identity_of(outputs[i].path), job);
      if (is_new) continue;
      if (earlier->second == job)
        fail_usage("two outputs would go to " + outputs[i].path + "; give each its own file");
      fail_usage(firsts_[earlier->second] + " and " + firsts_[job] + " would both write " + outputs[i].path +
                 "; put {name} or {dir} in the pattern");
    }
  }
  for (std::size_t job = 0; is_batch_ && job < size(); ++job) {
    for (const std::string& input : inputs(job)) {
      const auto writer = input == "-" ? writers.end() : writers.find(identity_of(input));
      if (writer != writers.end() && writer->second != job)
        fail_usage(firsts_[writer->second] + " would write over the input " + input +
                   "; write to another folder");
    }
  }
}

std::vector<std::string> Plan::inputs(std::size_t job) const {
  if (seconds_.empty()) return {firsts_[job]};
  return {firsts_[job], seconds_[job % seconds_.size()]};
}

std::string Plan::name(std::size_t job) const { return io::input_name(firsts_[job]); }

std::vector<Destination> Plan::destinations(std::size_t job) const {
  std::vector<Destination> outputs = settings_.outputs;
  for (Destination& output : outputs) {
    const bool takes_extension = !output.format && output.path.ends_with("{name}");
    output.path = expanded(output.path, firsts_[job]);
    if (takes_extension) output.format = render::format_of_path(output.path);
  }
  return outputs;
}

void Plan::check_formats(std::size_t job) const {
  const std::vector<Destination> outputs = destinations(job);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].format && settings_.outputs[i].path.ends_with("{name}")) {
      fail_usage("phasor does not write the format of " + outputs[i].path + "; use {stem} and an extension");
    }
    check_format(entry_, outputs[i]);
  }
}

bool Plan::is_merged(const Destination& output) const { return is_batch_ && !is_pattern(output.path); }

bool Plan::has_all_outputs(std::size_t job) const {
  return std::ranges::all_of(destinations(job), [](const Destination& output) {
    return output.path != "-" && fs::is_regular_file(status_of(output.path));
  });
}

}  // namespace phasor::app

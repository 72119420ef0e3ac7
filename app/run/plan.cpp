#include "run/plan.hpp"

#include <filesystem>
#include <map>

#include "run/paths.hpp"

namespace phasor::app {
namespace {

namespace fs = std::filesystem;

void check_format(const CommandEntry& entry, const Destination& output) {
  if (!output.format || output.format->content <= entry.offers) return;
  fail_usage(std::string(entry.name) + " cannot write " + output.format->name + "; use one of " +
             entry.formats());
}

/// For advice only, so a file that cannot be read is no error yet.
bool is_image_file(const std::string& path) {
  try {
    return !is_pipe(path) && io::Input(path).kind() == io::Kind::image;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Plan::Plan(const CommandEntry& entry, Settings& settings) : entry_(entry), settings_(settings) {
  settle_formats(settings);
  find_inputs();
  const auto uses_of_stdin = std::ranges::count(firsts_, "-") + std::ranges::count(seconds_, "-") +
                             std::ranges::count(settings.side_inputs, "-") +
                             (settings.files_from == "-" ? 1 : 0);
  if (uses_of_stdin > 1) fail_usage("standard input can be read only once; save it to a file first");
  names_files_ = is_batch_ || settings.with_filename;
  if (settings.each_page) split_into_pages();
  check_merged_outputs();
  check_clashes();
  for (const std::string& path : settings.side_inputs) spool(path);
  if (is_batch_ && !settings.reference.empty()) spool(settings.reference);
}

void Plan::settle_formats(Settings& settings) const {
  if (settings.outputs.empty() ||
      (settings.stdout_format &&
       std::ranges::none_of(settings.outputs, [&](const Destination& output) { return !output.format; }))) {
    settings.outputs.push_back({"-"});
  }
  for (Destination& output : settings.outputs) {
    if (!output.format) output.format = settings.stdout_format;
    check_format(entry_, output);
    // {name} brings the input's own extension.
    if (output.format || is_pipe(output.path) || output.path == "/dev/stdout" ||
        output.path.ends_with("{name}"))
      continue;
    if (is_folder(output.path))
      fail_usage(output.path + " is a folder; give a pattern such as '" +
                 (fs::path(output.path) / "{stem}.npy").string() + "'");
    const bool is_of_image = !settings.operands.empty() && is_image_file(settings.operands.front());
    fail_usage("the extension of " + output.path + " names no format; end it in one of " +
               entry_.formats(is_of_image ? render::Content::drawing : render::Content::sound) +
               ", or add -f");
  }
}

void Plan::spool(const std::string& path) {
  if (is_pipe(path)) about(io::input_name(path), [&] { spooled_.try_emplace(path, path); });
}

std::string Plan::readable_path(const std::string& path) const {
  const auto copy = spooled_.find(path);
  return copy != spooled_.end() ? copy->second.path() : path;
}

bool Plan::can_run_again(std::size_t job) const {
  return std::ranges::none_of(inputs(job),
                              [this](const std::string& path) { return is_pipe(readable_path(path)); });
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
  if (settings_.as_stack) return stack_inputs();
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

void Plan::stack_inputs() {
  for (const std::string& operand : settings_.operands) {
    std::vector<std::string> files = is_folder(operand) ? files_in(operand) : std::vector{operand};
    std::ranges::stable_sort(files, {}, natural_key);
    std::ranges::move(files, std::back_inserter(stacked_));
  }
  if (!settings_.files_from.empty()) std::ranges::move(listed_files(settings_), std::back_inserter(stacked_));
  if (stacked_.empty()) fail_usage("--stack has no files; name some in --files-from");
  for (const std::string& file : stacked_) spool(file);
  firsts_ = {stacked_.front()};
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

void Plan::split_into_pages() {
  const bool has_partners = !seconds_.empty() && settings_.reference.empty();
  std::vector<std::string> firsts;
  std::vector<std::string> seconds;
  for (std::size_t job = 0; job < size(); ++job) {
    const std::vector<std::string> files = inputs(job);
    Page page{0, {}};
    for (const std::string& file : std::span(files).first(has_partners ? 2 : 1)) {
      spool(file);
      page.stacks.push_back(std::make_shared<Stack>(readable_path(file), settings_.read));
    }
    // The pages that only one of a pair has become jobs that fail.
    for (; page.number < std::max(page.stacks.front()->count(), page.stacks.back()->count()); ++page.number) {
      firsts.push_back(files.front());
      if (files.size() > 1) seconds.push_back(files.back());
      pages_.push_back(page);
    }
  }
  firsts_ = std::move(firsts);
  seconds_ = std::move(seconds);
  is_batch_ = true;
}

void Plan::check_merged_outputs() const {
  for (const Destination& output : settings_.outputs) {
    if (pages_.empty() && output.path.find("{page}") != std::string::npos)
      fail_usage("{page} has no value here; add --page each");
    if (!is_merged(output)) continue;
    const bool is_overlay = settings_.overlays && output.role.empty() && output.format &&
                            output.format->content == render::Content::drawing;
    if (output.format && !output.format->text && !is_overlay) {
      fail_usage("several inputs cannot all go to " + (output.path == "-" ? "standard output" : output.path) +
                 "; give a pattern such as -o 'out/{stem}" + (pages_.empty() ? "." : "-{page}.") +
                 output.format->name + "'");
    }
    if (settings_.skip_existing)
      fail_usage(
          "--skip-existing would leave inputs out of the merged output; give only patterns such as -o "
          "'out/{stem}.csv'");
  }
}

void Plan::check_clashes() const {
  if (size() == 1 && settings_.outputs.size() == 1 && settings_.side_outputs.empty()) return;
  // The job that writes each file.
  std::map<std::string, std::size_t> writers;
  for (const std::string& path : settings_.side_outputs) writers.emplace(identity_of(path), 0);
  for (std::size_t job = 0; job < size(); ++job) {
    const std::vector<Destination> outputs = destinations(job);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if ((job > 0 && is_merged(settings_.outputs[i])) || outputs[i].path == "/dev/null") continue;
      const auto [earlier, is_new] = writers.emplace(identity_of(outputs[i].path), job);
      if (is_new) continue;
      if (earlier->second == job)
        fail_usage("two outputs would go to " + outputs[i].path + "; give each its own file");
      fail_usage(
          name(earlier->second) + " and " + name(job) + " would both write " + outputs[i].path + "; put " +
          (firsts_[earlier->second] == firsts_[job] && !pages_.empty() ? "{page}" : "{name} or {dir}") +
          " in the pattern");
    }
  }
  // A job may replace a file that only it reads, since it has read it by then.
  for (std::size_t job = 0; is_batch_ && job < size(); ++job) {
    std::vector<std::string> read = inputs(job);
    // Every job reads the side inputs, so looking at two of them is enough.
    if (job < 2) read.insert(read.end(), settings_.side_inputs.begin(), settings_.side_inputs.end());
    for (const std::string& input : read) {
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

std::string Plan::name(std::size_t job) const {
  if (settings_.as_stack && settings_.operands.size() == 1) return io::input_name(settings_.operands.front());
  return io::input_name(firsts_[job]) +
         (pages_.empty() ? "" : ", page " + std::to_string(pages_[job].number));
}

std::vector<Destination> Plan::destinations(std::size_t job) const {
  std::vector<Destination> outputs = settings_.outputs;
  std::string page;
  if (!pages_.empty()) {
    // Equal widths keep the names in order.
    page = std::to_string(pages_[job].number);
    const std::size_t width = std::to_string(pages_[job].stacks.front()->count() - 1).size();
    page.insert(0, width - std::min(width, page.size()), '0');
  }
  for (Destination& output : outputs) {
    const bool takes_extension = !output.format && output.path.ends_with("{name}");
    output.path = expanded(output.path, firsts_[job], page);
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

#include "run/paths.hpp"

#include <map>

#include "phasor/io/bytes.hpp"

namespace phasor::app {

namespace fs = std::filesystem;

fs::file_status status_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

bool is_folder(const std::string& path) { return path != "-" && fs::is_directory(status_of(path)); }

bool is_pipe(const std::string& path) { return path == "-" || fs::is_other(status_of(path)); }

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->path().filename().string().starts_with('.') && !entry->is_directory(ignored) &&
        !entry->is_other(ignored))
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

std::string natural_key(const std::string& name) {
  constexpr std::size_t padded_digits = 20;
  constexpr const char* digits = "0123456789";
  std::string key = name;
  for (std::size_t start = 0; (start = key.find_first_of(digits, start)) != std::string::npos;
       start = key.find_first_not_of(digits, start)) {
    const std::size_t count = std::min(key.find_first_not_of(digits, start), key.size()) - start;
    key.insert(start, padded_digits - std::min(count, padded_digits), '0');
  }
  return key;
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

std::string expanded(std::string_view pattern, const std::string& input, const std::string& page) {
  const fs::path path = input == "-" ? "stdin" : input;
  const std::map<std::string_view, std::string> fields{
      {"{stem}", path.stem()},
      {"{name}", path.filename()},
      {"{page}", page.empty() ? "{page}" : page},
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

std::string identity_of(const std::string& path) {
  std::error_code error;
  fs::path file = fs::absolute(path, error);
  // A link leads to the file that it names even before that exists.
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !fs::exists(status_of(file)) && fs::is_symlink(file, error);
       ++links)
    file = file.parent_path() / fs::read_symlink(file, error);
  file = fs::weakly_canonical(file, error);
  return error || path == "-" ? path : file.string();
}

bool is_pattern(const std::string& path) { return expanded(path, "x", "0") != path; }

}  // namespace phasor::app

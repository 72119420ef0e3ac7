#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "args/settings.hpp"

/// The names of inputs and outputs: folders, lists and patterns.
namespace phasor::app {

/// Of no type if there is no such file.
std::filesystem::file_status status_of(const std::string& path);
bool is_folder(const std::string& path);
/// Standard input, a FIFO or a device, which can be read only once.
bool is_pipe(const std::string& path);
/// A folder's own files in order of name, without hidden ones, pipes or those of its subfolders.
std::vector<std::string> files_in(const std::string& folder);
/// Names sort by this as people count: shot2 before shot10.
std::string natural_key(const std::string& name);
/// The names in --files-from.
std::vector<std::string> listed_files(const Settings& settings);

/// Fills in {stem}, {name} and {dir}, and {page} if there is one.
std::string expanded(std::string_view pattern, const std::string& input, const std::string& page = {});
bool is_pattern(const std::string& path);

/// One spelling for every way to name a file.
std::string identity_of(const std::string& path);

}  // namespace phasor::app

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace phasor::io {

struct XmlElement {
  /// Without its namespace's prefix.
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes = {};
  std::string text = {};
  /// How many elements enclose it.
  std::size_t depth = 0;

  std::string_view attribute(std::string_view key, std::string_view otherwise = {}) const {
    const auto found = attributes.find(key);
    return found != attributes.end() ? found->second : otherwise;
  }
};

/// The elements in the order in which they open. Throws ErrorKind::input with the bare cause. Expat is loaded
/// on the first call, so that other jobs do not pay for it.
std::vector<XmlElement> parse_xml(std::string_view text);

}  // namespace phasor::io

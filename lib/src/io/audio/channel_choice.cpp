#include "io/audio/channel_choice.hpp"

#include <algorithm>
#include <charconv>

#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// A message lists no more channels than fit a line or two.
constexpr std::size_t most_listed_channels = 12;

std::size_t existing_channel(std::size_t number, const AudioFormat& format) {
  if (number < format.channels) return number;
  throw Error(ErrorKind::input, codes::no_such_channel,
              "has " + counted(format.channels, "channel") + ", counted from 0");
}

std::size_t listed_channel(const std::string& word, const AudioFormat& format) {
  if (const std::optional<std::size_t> number = as_index(word)) return existing_channel(*number, format);
  const std::vector<std::size_t> named = labels_named(word, format.labels);
  if (named.size() == 1) return named[0];
  if (named.empty() && (word == "left" || word == "right"))
    return existing_channel(word == "left" ? 0 : 1, format);
  if (std::ranges::all_of(format.labels, &std::string::empty, &ChannelLabel::name)) {
    throw Error(ErrorKind::usage, codes::no_such_channel,
                "has no names for its channels, so '" + word + "' is none of them");
  }
  throw Error(ErrorKind::input, codes::no_such_channel,
              std::string(named.empty() ? "has no channel" : "has several channels") + " called '" + word +
                  "'; its channels are " + list_of(format.labels));
}

}  // namespace

std::optional<std::size_t> as_index(std::string_view word) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

std::vector<std::size_t> labels_named(const std::string& word, const std::vector<ChannelLabel>& labels) {
  // Without blanks and brackets, "ax (g)", "ax [g]" and "ax_g" are one spelling.
  const auto bare = [](const std::string& text) {
    std::string letters = lowercase(text);
    std::erase_if(letters,
                  [](char c) { return std::string_view(" _()[]").find(c) != std::string_view::npos; });
    return letters;
  };
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const ChannelLabel& label = labels[i];
    if (label.name.empty()) continue;
    if (label.name == word) exact.push_back(i);
    if (bare(label.name) == bare(word) || bare(label.name + label.unit) == bare(word)) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

std::string list_of(const std::vector<ChannelLabel>& labels) {
  std::vector<std::string> parts;
  for (const ChannelLabel& label : labels) {
    if (parts.size() == most_listed_channels) return joined(parts, ", ") + " and more";
    parts.push_back(std::to_string(label.number) + (label.name.empty() ? "" : " (" + label.name + ")"));
  }
  return joined(parts, ", ");
}

std::vector<std::size_t> chosen_channels(const ChannelChoice& choice, const AudioFormat& format) {
  if (choice.mode == ChannelChoice::listed) {
    if (choice.names.empty()) throw Error(ErrorKind::usage, "the list of channels is empty");
    std::vector<std::size_t> channels;
    for (const std::string& word : choice.names) channels.push_back(listed_channel(word, format));
    return channels;
  }
  if (choice.names.size() == 1) {
    if (std::vector<std::size_t> named = labels_named(choice.names[0], format.labels); named.size() == 1)
      return named;
  }
  if (choice.mode == ChannelChoice::alpha || choice.is_colour)
    throw Error(ErrorKind::input, codes::no_such_channel, "is audio, which has no colours");
  if (choice.mode == ChannelChoice::index) return {existing_channel(choice.number, format)};
  return {};
}

std::vector<ChannelLabel> labels_of(const std::vector<std::size_t>& channels, const AudioFormat& format) {
  std::vector<ChannelLabel> labels;
  labels.reserve(channels.size());
  for (const std::size_t channel : channels)
    labels.push_back(format.labels.empty() ? ChannelLabel{channel} : format.labels[channel]);
  return labels;
}

std::vector<std::string> units_of(const std::vector<ChannelLabel>& labels) {
  std::vector<std::string> units;
  for (const ChannelLabel& label : labels) {
    const std::string unit = label.unit.empty() ? "an unknown unit" : label.unit;
    if (std::ranges::count(units, unit) == 0) units.push_back(unit);
  }
  return units;
}

ChannelLabel label_of_mix(const AudioFormat& format) {
  return {.unit = units_of(format.labels).size() == 1 ? format.labels[0].unit : ""};
}

}  // namespace phasor::io

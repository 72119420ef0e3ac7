#pragma once

#include <string>
#include <vector>

#include "phasor/io/audio.hpp"

namespace phasor::io {

/// The number that a word of digits stands for.
std::optional<std::size_t> as_index(std::string_view word);

/// The labels that `word` names, by their place in `labels`. The word may carry the unit, as in "ax (g)".
/// Case matters only where it tells two names apart.
std::vector<std::size_t> labels_named(const std::string& word, const std::vector<ChannelLabel>& labels);

/// "0 (ax), 1 (ay)", for a message.
std::string list_of(const std::vector<ChannelLabel>& labels);

/// The channels that a choice picks. Empty if it takes them all.
std::vector<std::size_t> chosen_channels(const ChannelChoice& choice, const AudioFormat& format);

std::vector<ChannelLabel> labels_of(const std::vector<std::size_t>& channels, const AudioFormat& format);
/// The units of the labels, each once, for a message.
std::vector<std::string> units_of(const std::vector<ChannelLabel>& labels);
/// A mix has a unit only if all of its channels share it.
ChannelLabel label_of_mix(const AudioFormat& format);

}  // namespace phasor::io

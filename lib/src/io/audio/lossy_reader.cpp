#include "io/audio/lossy_reader.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Further gaps are only counted, so that a wrecked file does not flood the terminal.
constexpr std::size_t listed_gaps = 3;
/// A longer gap is more likely a wrong number than lost audio.
constexpr double longest_gap_s = 3600;

}  // namespace

bool GapReport::add(GapCause cause, double at_s, double length_s, double doubt_s) {
  constexpr double negligible_doubt_s = 0.1;
  std::string time = time_in_recording(at_s);
  if (doubt_s > negligible_doubt_s) time += " or up to " + rounded(doubt_s, 2) + " s later";
  const bool is_believable = length_s <= longest_gap_s;
  if (!is_believable && cause == GapCause::damage) fail_damaged("over an hour is missing after " + time);
  if (++count_ <= listed_gaps) {
    listener_.warn((cause == GapCause::damage ? "is damaged at " : "has a dropout at ") + time +
                   (!is_believable ? " of over an hour, which is closed up"
                    : length_s > 0 ? "; " + rounded(length_s) + " s of silence stand in for what is lost"
                                   : ", but loses no time there"));
  }
  has_damage_ |= cause == GapCause::damage;
  if (is_believable) total_s_ += length_s;
  return is_believable;
}

void GapReport::finish() const {
  if (count_ <= listed_gaps) return;
  listener_.warn(
      (has_damage_ ? "is damaged in " + counted(count_, "place") : "has " + counted(count_, "dropout")) +
      ", which cost " + rounded(total_s_) + " s in all");
}

std::string time_in_recording(double seconds) {
  constexpr int digits = 6;  // tenths of a second in a day's recording
  return rounded(round_to_places(seconds, 3), digits) + " s";
}

LossyReader::LossyReader(Source& source, Listener listener)
    : source_(source), listener_(std::move(listener)), gaps_(listener_) {
  format_.is_live = source.is_live();
}

ArrayView LossyReader::next() {
  const std::size_t channels = format_.channels;
  const std::size_t wanted = (format_.is_live ? live_block_frames : block_frames(format_)) * channels;
  block_.clear();
  while (block_.size() < wanted && !ended_) {
    if (silence_ > 0) {
      const std::size_t frames = std::min<std::uint64_t>(silence_, wanted / channels);
      block_.resize(block_.size() + frames * channels);
      silence_ -= frames;
    } else if (!samples_.empty()) {
      block_.insert(block_.end(), samples_.begin(), samples_.end());
      samples_.clear();
    } else if (!advance()) {
      ended_ = true;
      gaps_.finish();
    }
  }
  return {block_.data(), ElementType::float32, {block_.size() / channels, channels}};
}

void LossyReader::add(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  frames_reached_ += samples.size() / format_.channels;
}

void LossyReader::lose(std::uint64_t frames, GapCause cause, std::uint64_t doubt) {
  const auto seconds = [&](std::uint64_t count) { return static_cast<double>(count) / format_.rate; };
  if (!gaps_.add(cause, seconds(frames_reached_), seconds(frames), seconds(doubt))) return;
  block_.insert(block_.end(), samples_.begin(), samples_.end());
  samples_.clear();
  silence_ += frames;
  frames_reached_ += frames;
}

void LossyReader::warn_of_early_end() const {
  if (!reading_stopped())
    listener_.warn("is cut off or damaged after " + time_reached() + "; read as far as it goes");
}

std::string LossyReader::time_reached() const {
  return time_in_recording(static_cast<double>(frames_reached_) / format_.rate);
}

}  // namespace phasor::io

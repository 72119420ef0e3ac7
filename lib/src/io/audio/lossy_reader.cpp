#include "io/audio/lossy_reader.hpp"

#include <algorithm>
#include <cmath>

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Further gaps are only counted, so that a wrecked file does not flood the terminal.
constexpr std::size_t listed_gaps = 3;
/// A longer gap is more likely a wrong number than lost audio.
constexpr double longest_gap_s = 3600;

}  // namespace

LossyReader::LossyReader(Source& source, Listener listener)
    : source_(source), listener_(std::move(listener)) {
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
      if (gaps_ > listed_gaps) {
        listener_.warn("is damaged in " + std::to_string(gaps_) + " places, which cost " +
                       rounded(static_cast<double>(lost_frames_) / format_.rate) + " s in all");
      }
    }
  }
  return {block_.data(), ElementType::float32, {block_.size() / channels, channels}};
}

void LossyReader::add(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  frames_reached_ += samples.size() / format_.channels;
}

void LossyReader::lose(std::uint64_t frames) {
  const double seconds = static_cast<double>(frames) / format_.rate;
  if (seconds > longest_gap_s) fail_damaged("over an hour is missing after " + time_reached());
  if (++gaps_ <= listed_gaps) {
    listener_.warn("is damaged at " + time_reached() +
                   (frames > 0 ? "; " + rounded(seconds) + " s of silence stand in for what is lost"
                               : ", but loses no time there"));
  }
  silence_ += frames;
  frames_reached_ += frames;
  lost_frames_ += frames;
}

void LossyReader::warn_of_early_end() const {
  if (!reading_stopped())
    listener_.warn("is cut off or damaged after " + time_reached() + "; read as far as it goes");
}

std::string LossyReader::time_reached() const {
  constexpr int digits = 6;  // tenths of a second in a day's recording
  return rounded(std::round(static_cast<double>(frames_reached_) / format_.rate * 1000) / 1000, digits) +
         " s";
}

}  // namespace phasor::io

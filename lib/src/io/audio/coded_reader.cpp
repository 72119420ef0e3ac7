#include "io/audio/coded_reader.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::string container_name(int format) {
  if ((format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS) return "opus";
  SF_FORMAT_INFO about{format & SF_FORMAT_TYPEMASK, nullptr, nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &about, sizeof about);
  const std::string name = about.name != nullptr ? lowercase(split(about.name, ' ')[0]) : "audio";
  return name.starts_with("mpeg") ? "mp3" : name == "wavex" ? "wav" : name;
}

/// 0 unless the file names its speakers, and has them in WAV's order.
std::uint32_t channel_mask_of(const SoundFile& file) {
  // In the order of the mask's bits.
  constexpr std::array places{SF_CHANNEL_MAP_LEFT,
                              SF_CHANNEL_MAP_RIGHT,
                              SF_CHANNEL_MAP_CENTER,
                              SF_CHANNEL_MAP_LFE,
                              SF_CHANNEL_MAP_REAR_LEFT,
                              SF_CHANNEL_MAP_REAR_RIGHT,
                              SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                              SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                              SF_CHANNEL_MAP_REAR_CENTER,
                              SF_CHANNEL_MAP_SIDE_LEFT,
                              SF_CHANNEL_MAP_SIDE_RIGHT};
  // For these, libsndfile 1.2 sizes its map by the layout chunk alone, and then reads beyond it.
  const int container = file.info().format & SF_FORMAT_TYPEMASK;
  if (container == SF_FORMAT_AIFF || container == SF_FORMAT_CAF) return 0;
  std::vector<int> map(file.info().channels);
  if (map.size() <= 2 || sf_command(file.get(), SFC_GET_CHANNEL_MAP_INFO, map.data(),
                                    static_cast<int>(map.size() * sizeof(int))) == SF_FALSE)
    return 0;
  std::uint32_t mask = 0;
  for (const int place : map) {
    const std::size_t bit = std::ranges::find(places, place) - places.begin();
    if (bit == places.size() || mask >> bit != 0) return 0;
    mask |= 1U << bit;
  }
  return mask;
}

/// libsndfile shortens a cut-off file's length without an error; only its log tells.
bool log_reports_cut(SNDFILE* file) {
  std::string log(4096, '\0');
  sf_command(file, SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
  return std::ranges::any_of(split(log, '\n'), [](std::string_view line) {
    line = trimmed(line);
    const bool sizes_samples = line.starts_with("SSND") || line.starts_with("data") ||
                               line.starts_with("Data Size") || line.starts_with("riff");
    return sizes_samples && line.find("should be") != std::string_view::npos;
  });
}

}  // namespace

CodedReader::CodedReader(Source& source, Extent extent, Notify notify, std::uint64_t earlier_frames)
    : source_(source),
      extent_(std::move(extent)),
      notify_(std::move(notify)),
      file_({[this](std::uint64_t at, void* out, std::size_t count) { return read_bytes(at, out, count); },
             extent_.size ? std::function([this] { return extent_.size.value_or(0); }) : nullptr},
            SFM_READ, {}),
      earlier_frames_(earlier_frames) {
  const SF_INFO& info = file_.info();
  format_.container = container_name(info.format);
  format_.rate = info.samplerate;
  format_.channels = info.channels;
  format_.encoding = encoding_of(info.format & SF_FORMAT_SUBMASK);
  format_.type = block_type(format_.encoding);
  format_.is_live = source.is_live();
  format_.channel_mask = channel_mask_of(file_);
  if (info.frames < sf_count_t{1} << 48) format_.frames = info.frames;
  for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; ++tag) {
    if (const char* text = sf_get_string(file_.get(), tag)) format_.tags[tag] = text;
  }
  block_ =
      AnyArray(format_.type, {format_.is_live ? live_block_frames : block_frames(format_), format_.channels});
  if (source.is_regular_file() && log_reports_cut(file_.get()))
    notify_("is shorter than its header says; read to the end");
}

std::size_t CodedReader::read_bytes(std::uint64_t at, void* out, std::size_t count) {
  if (extent_.size) count = std::min<std::uint64_t>(count, *extent_.size - std::min(at, *extent_.size));
  // A look at the far end of a live stream would wait for ever.
  const bool far_ahead = !source_.size() && at > std::uint64_t{1} << 50;
  count = far_ahead ? 0 : source_.read(extent_.offset + at, out, count);
  for (const auto& [offset, bytes] : extent_.patches) {
    for (std::uint64_t i = std::max(at, offset); i < std::min(at + count, offset + bytes.size()); ++i)
      static_cast<char*>(out)[i - at] = bytes[i - offset];
  }
  return count;
}

ArrayView CodedReader::next() {
  // Asked for more than is left, the decoder would take a tag after the audio for damage.
  const std::size_t wanted =
      std::min<std::uint64_t>(block_.shape()[0], format_.frames.value_or(UINT64_MAX) - frames_read_);
  const std::size_t count = ended_ || wanted == 0 ? 0 : file_.read(format_.type, block_.bytes(), wanted);
  frames_read_ += count;
  source_.release(extent_.offset + file_.position() - std::min(file_.position(), look_back));
  if (!ended_ && (count == 0 || sf_error(file_.get()) != 0)) check_ending();
  return {block_.bytes(), format_.type, {count, format_.channels}};
}

void CodedReader::check_ending() {
  ended_ = true;
  const bool failed = sf_error(file_.get()) != 0;
  const bool fell_short = format_.frames && frames_read_ < *format_.frames;
  const std::string time = rounded(static_cast<double>(earlier_frames_ + frames_read_) / format_.rate) + " s";
  const bool bytes_remain = file_.position() < extent_.size.value_or(UINT64_MAX) &&
                            source_.ready(extent_.offset + file_.position(), 1) > 0;
  const bool complete = format_.frames && !fell_short;
  if (failed && bytes_remain && !complete) fail_damaged("decoding stops at " + time);
  if ((failed || fell_short) &&
      (source_.is_regular_file() || failed || (!extent_.size && !reading_stopped()))) {
    notify_(complete ? "has damage near its end"
                     : "is cut off or damaged after " + time + "; read up to there");
  }
}

}  // namespace phasor::io

#include "io/audio/sndfile_reader.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "io/audio/riff.hpp"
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

/// A CAF that was written to a pipe has a data size of -1, which libsndfile refuses.
void patch_caf_length(Source& source, Extent& extent, const Listener& listener) {
  std::string header;
  std::uint64_t at = 8;
  while ((header = source.peek(at, 12)).size() == 12 && !header.starts_with("data") &&
         big(header, 4, 8) < extent.size)
    at += 12 + big(header, 4, 8);
  const std::uint64_t present = source.ready(at + 12, 0);
  if (header.size() < 12 || !header.starts_with("data") || big(header, 4, 8) <= present) return;
  if (source.is_regular_file()) listener.warn("is shorter than its header says; read to the end");
  extent.patches[at + 4] = as_big(present, 8);
}

/// libsndfile lacks most of Apple's codings, and gives lossless surround sound in the coder's order of
/// channels.
bool needs_ffmpeg(Source& source) {
  enum Field { coding_at = 28, flags_at = 32, channels_at = 44, end = 52 };
  const std::string head = source.peek(0, end);
  if (head.size() < end || !head.starts_with("caff")) return false;
  const std::string coding = head.substr(coding_at, 4);
  // The flags of ALAC give its depth.
  if (coding == "alac") return big(head, channels_at, 4) > 2 || big(head, flags_at, 4) == 0;
  return coding != "lpcm" && coding != "ulaw" && coding != "alaw";
}

/// libsndfile knows only a few of AIFF's text chunks, and most programs keep their tags in an ID3 one.
void keep_aiff_chunks(Source& source, AudioFormat& format) {
  constexpr std::array kept{"ID3 ", "id3 ", "NAME", "AUTH", "(c) ", "ANNO", "COMT", "MARK", "INST", "CHAN"};
  std::string header;
  for (std::uint64_t at = 12, size = 0;
       format.blocks.size() < most_kept_blocks && (header = source.peek(at, 8)).size() == 8;
       at += 8 + size + size % 2) {
    size = big(header, 4, 4);
    const std::string id = header.substr(0, 4);
    if (id == "SSND" && size <= 8) return;
    if (size <= riff::largest_block && std::ranges::find(kept, id) != kept.end())
      format.blocks.push_back({id, source.peek(at + 8, size)});
  }
}

}  // namespace

SndfileReader::SndfileReader(Source& source, Extent extent, Listener listener, std::uint64_t earlier_frames)
    : source_(source),
      extent_(std::move(extent)),
      listener_(std::move(listener)),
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
    listener_.warn("is shorter than its header says; read to the end");
}

std::size_t SndfileReader::read_bytes(std::uint64_t at, void* out, std::size_t count) {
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

ArrayView SndfileReader::next() {
  // Asked for more than is left, the decoder would take a tag after the audio for damage.
  const std::size_t wanted =
      std::min<std::uint64_t>(block_.shape()[0], format_.frames.value_or(UINT64_MAX) - frames_read_);
  const std::size_t count = ended_ || wanted == 0 ? 0 : file_.read(format_.type, block_.bytes(), wanted);
  frames_read_ += count;
  source_.release(extent_.offset + file_.position() - std::min(file_.position(), look_back));
  if (!ended_ && (count == 0 || sf_error(file_.get()) != 0)) check_ending();
  return {block_.bytes(), format_.type, {count, format_.channels}};
}

void SndfileReader::check_ending() {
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
    listener_.warn(complete ? "has damage near its end"
                            : "is cut off or damaged after " + time + "; read up to there");
  }
}

std::unique_ptr<AudioReader> open_other_audio(Source& source, const Listener& listener) {
  source.spool();
  if (needs_ffmpeg(source)) return open_with_ffmpeg(source, {"caf", "a compressed CAF", "caf"}, listener);
  Extent extent{0, source.size()};
  const std::string magic = source.peek(0, 4);
  if (magic == "caff") patch_caf_length(source, extent, listener);
  auto reader = std::make_unique<SndfileReader>(source, std::move(extent), listener);
  if (reader->format().container == "aiff") keep_aiff_chunks(source, reader->editable_format());
  return reader;
}

}  // namespace phasor::io

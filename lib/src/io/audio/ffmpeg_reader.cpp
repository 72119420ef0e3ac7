// ffmpeg decodes to a WAV stream, which has no timestamps and one format throughout. So a filter prints where
// the timestamps or the format change, and dropouts are filled here.
#include <array>
#include <cmath>
#include <deque>

#include "io/audio/lossy_reader.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct FfmpegSignature {
  std::size_t offset;
  std::string_view bytes;
  FfmpegFormat format;
};

constexpr FfmpegFormat quicktime{"mov", "MOV", "mov"};

constexpr auto ffmpeg_signatures = std::to_array<FfmpegSignature>({
    {4, "ftypM4A", {"m4a", "an MP4 recording (M4A)", "mov"}},
    {4, "ftypqt", quicktime},
    {4, "ftyp", {"mp4", "MP4", "mov"}},
    {4, "styp", {"mp4", "MP4", "mov"}},
    // QuickTime needs no ftyp, and can start with any of its top-level atoms.
    {4, "moov", quicktime},
    {4, "mdat", quicktime},
    {4, "wide", quicktime},
    {4, "free", quicktime},
    {4, "skip", quicktime},
    {4, "junk", quicktime},
    {4, "pnot", quicktime},
    {4, "uuid", quicktime},
    {0, "\x1A\x45\xDF\xA3", {"webm", "Matroska or WebM", "matroska"}},
    {0, "OggS", {"ogg", "Ogg with neither Vorbis nor Opus first", "ogg"}},
    {8, "AVI ", {"avi", "AVI", "avi"}},
    {0, "\x30\x26\xB2\x75", {"wma", "WMA or WMV", "asf"}},
    {0, "#!AMR", {"amr", "AMR", "amr"}},
    {0, "wvpk", {"wavpack", "WavPack", "wv"}},
});

/// Whether AAC's ADTS frames follow each other from `at` on. With `may_end`, the file can end among the first
/// few.
bool starts_adts(Source& source, std::uint64_t at, bool may_end) {
  constexpr int frames = 4;
  constexpr std::size_t header_size = 7;
  constexpr std::uint64_t rates = 13;
  for (int frame = 0; frame < frames; ++frame) {
    const std::string header = source.peek(at, header_size);
    if (header.size() < header_size)
      return may_end && (frame > 1 || (frame == 1 && source.ready(at - 1, 2) == 1));
    const bool has_sync =
        (big(header, 0, 2) & 0xFFF6) == 0xFFF0;  // for either version, with or without a checksum
    const std::uint64_t rate = big(header, 2, 1) >> 2 & 0xF;
    const std::uint64_t size = big(header, 3, 3) >> 5 & 0x1FFF;
    if (!has_sync || rate >= rates || size < header_size) return false;
    at += size;
  }
  return true;
}

std::optional<FfmpegFormat> ffmpeg_format_of(Source& source) {
  const std::uint64_t start = skip_id3(source);
  constexpr std::size_t searched = 4096;
  const std::string head = source.peek(start, searched);
  // A table can have "free" in its header, but has no zero bytes.
  const bool is_binary = head.find('\0') != std::string::npos;
  for (const FfmpegSignature& signature : ffmpeg_signatures) {
    if (has_at(head, signature.offset, signature.bytes) && (signature.offset == 0 || is_binary))
      return signature.format;
  }
  // A capture of a broadcast starts inside a frame.
  for (std::size_t at = 0; (at = head.find('\xFF', at)) != std::string::npos; ++at) {
    if (starts_adts(source, start + at, at == 0))
      return FfmpegFormat{.name = "aac", .title = "AAC", .demuxer = "aac", .junk = at > 0 ? start + at : 0};
  }
  return std::nullopt;
}

/// The size that an AVI or a WMA gives for itself, since ffmpeg says nothing when one ends early. 0 if
/// unknown.
std::uint64_t stated_file_size(Source& source, std::string_view demuxer) {
  constexpr std::size_t searched = 1 << 16;
  const std::string head = source.peek(0, searched);
  if (demuxer == "avi") return little(head, 4, 4) == UINT32_MAX ? 0 : little(head, 4, 4);
  constexpr std::string_view file_properties = "\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11";
  constexpr std::size_t size_at = 40;
  const std::size_t at = demuxer == "asf" ? head.find(file_properties) : std::string::npos;
  return at != std::string::npos && at + size_at + 8 <= head.size() ? little(head, at + size_at, 8) : 0;
}

/// Follows the timestamps of a stream through what a filter in ffmpeg prints.
class StreamClock {
 public:
  /// For the first frame of each format, and whenever the timestamps have moved by 2 ms against the samples,
  /// this prints a Reading. 16 is the log level of errors.
  static constexpr const char* filter =
      "asetpts='if(eq(N,0)+gt(abs(T-N/SR-ld(0)),0.002),print(SR,16);print(N,16);print(st(0,T-N/SR),16));PTS'";
  /// A late timestamp is only jitter if the clock falls back within this time.
  static constexpr double jitter_span_s = 0.5;

  StreamClock(bool has_timestamps, Listener listener)
      : has_timestamps_(has_timestamps), listener_(std::move(listener)) {}

  /// `decoded` frames have arrived by now. The filter prints before ffmpeg writes the samples.
  void add(const std::vector<double>& printed, std::uint64_t decoded) {
    decoded_ = static_cast<double>(decoded);
    for (const double number : printed) {
      numbers_.push_back(number);
      if (numbers_.size() < 3) continue;
      if (!has_changed_format_) add({numbers_[0], numbers_[1], numbers_[2]});
      numbers_.clear();
    }
  }

  /// The frame before which the timestamps move next.
  std::uint64_t next_move() const {
    return has_reading(0) ? static_cast<std::uint64_t>(coming_[0].frame) : UINT64_MAX;
  }

  /// Passes that frame, and returns the seconds by which the lead stays above all of its recent values.
  /// Jitter does not last, and the drift of one clock against another has no steps, so what remains is a
  /// dropout.
  double pass_move() {
    const Reading now = coming_[0];
    const double span = jitter_span_s * now.rate;
    double lasting = now.lead_s;
    for (std::size_t i = 1; has_reading(i) && coming_[i].frame < now.frame + span; ++i)
      lasting = std::min(lasting, coming_[i].lead_s);
    while (recent_.size() > 1 && recent_[1].frame < now.frame - span) recent_.pop_front();
    const double step = lasting - std::ranges::max(recent_, {}, &Reading::lead_s).lead_s;
    recent_.push_back(now);
    coming_.pop_front();
    return step;
  }

 private:
  struct Reading {
    double rate;
    double frame;
    /// Of the frame's timestamp over the time that the samples before it last.
    double lead_s;
  };

  void add(const Reading& reading) {
    if (recent_.empty()) {
      recent_.push_back(first_ = reading);
    } else if (reading.frame == 0) {
      // ffmpeg starts its filters afresh, so later readings cannot be placed.
      has_changed_format_ = true;
      const std::string time = time_in_recording(reading.lead_s - first_.lead_s);
      listener_.warn(reading.rate == first_.rate
                         ? "changes its channels at " + time + "; the rest is remixed to match the start"
                         : "changes its rate from " + rounded(first_.rate, 8) + " to " +
                               rounded(reading.rate, 8) + " Hz at " + time +
                               "; the rest is resampled to match the start");
    } else if (has_timestamps_ && reading.frame > 0) {
      coming_.push_back(reading);
    }
  }

  /// One more reading follows the last samples, and means nothing.
  bool has_reading(std::size_t index) const {
    return index < coming_.size() && coming_[index].frame < decoded_;
  }

  bool has_timestamps_;
  Listener listener_;
  double decoded_ = 0;
  /// Of a reading that is not yet complete.
  std::vector<double> numbers_;
  Reading first_{};
  std::deque<Reading> recent_;
  std::deque<Reading> coming_;
  bool has_changed_format_ = false;
};

/// Takes the first audio track.
class FfmpegReader final : public AudioReader {
 public:
  FfmpegReader(Source& source, const FfmpegFormat& format, Listener listener)
      : source_(source),
        container_(format),
        listener_(std::move(listener)),
        gaps_(listener_),
        ffmpeg_(source, format, flags({"-xerror", "-af", StreamClock::filter})),
        // The timestamps of the others are made up by ffmpeg, or too rough.
        clock_(format.demuxer == "mov" || format.demuxer == "matroska" || format.demuxer == "ogg",
               listener_) {
    if (!is_wav(ffmpeg_.output()) && !ffmpeg_.succeeded()) ffmpeg_.fail_to_decode();
    wav_ = open_wav(ffmpeg_.output(), listener_);
    format_ = wav_->format();
    format_.container = format.name;
    format_.blocks.clear();
    // ffmpeg gives even mono and stereo a mask, which simple readers of WAV do not expect.
    if (format_.channels <= 2) format_.channel_mask = 0;
    frame_size_ = format_.channels * size_of(format_.type);
  }

  ArrayView next() override {
    decode_ahead();
    while (silence_ == 0 && clock_.next_move() <= position_) {
      const double step = clock_.pass_move();
      if (step >= shortest_dropout_s && gaps_.add(GapCause::dropout, seconds(given_), step))
        silence_ = std::llround(step * format_.rate);
    }
    const std::size_t count = std::min<std::uint64_t>(
        block_frames(format_), silence_ > 0 ? silence_ : std::min(decoded_, clock_.next_move()) - position_);
    block_.assign(count * frame_size_, std::byte{0});
    if (silence_ > 0) {
      silence_ -= count;
    } else {
      std::copy_n(first_ahead(), block_.size(), block_.begin());
      position_ += count;
    }
    given_ += count;
    if (count == 0 && !std::exchange(has_reported_end_, true) && !reading_stopped()) report_end();
    return {block_.data(), format_.type, {count, format_.channels}};
  }

 private:
  std::vector<std::string> flags(std::vector<std::string> further) const {
    const char* coding = container_.encoding == Encoding::s32 ? "pcm_s32le" : "pcm_f32le";
    further.insert(further.end(), {"-map", "0:a:0", "-bitexact", "-c:a", coding, "-f", "wav"});
    return further;
  }

  double seconds(std::uint64_t frames) const { return static_cast<double>(frames) / format_.rate; }

  std::vector<std::byte>::const_iterator first_ahead() const {
    return ahead_.end() - static_cast<std::ptrdiff_t>((decoded_ - position_) * frame_size_);
  }

  /// Keeps far enough ahead for the clock to tell jitter from a dropout.
  void decode_ahead() {
    const double needed_s = seconds(block_frames(format_)) + StreamClock::jitter_span_s;
    if (is_drained_ || seconds(decoded_ - position_) > needed_s) return;
    ahead_.erase(ahead_.begin(), first_ahead());
    while (!is_drained_ && seconds(decoded_ - position_) <= 2 * needed_s) {
      const ArrayView block = wav_->next();
      ahead_.insert(ahead_.end(), block.bytes(), block.bytes() + block.shape[0] * frame_size_);
      decoded_ += block.shape[0];
      is_drained_ = block.shape[0] == 0;
    }
    clock_.add(ffmpeg_.printed_numbers(), decoded_);
  }

  /// A cut and damage in the middle stop ffmpeg alike. They differ in whether audio follows, when it is told
  /// to go on.
  bool has_audio_after_fault() {
    Ffmpeg lenient(source_, container_, flags({}));
    const auto reader = open_wav(lenient.output(), {});
    constexpr double longest_packet_s = 1;
    std::uint64_t frames = 0;
    while (const std::size_t count = reader->next().shape[0]) {
      if (seconds(frames += count) > seconds(decoded_) + longest_packet_s) return true;
    }
    return false;
  }

  void report_end() {
    const bool succeeded = ffmpeg_.succeeded();
    if (!succeeded && (decoded_ == 0 || has_audio_after_fault())) ffmpeg_.fail_to_decode();
    gaps_.finish();
    if (!succeeded || ffmpeg_.says("ended prematurely") || ffmpeg_.says("partial file") ||
        stated_file_size(source_, container_.demuxer) > source_.size()) {
      listener_.warn("is cut off or damaged after " + time_in_recording(seconds(given_)) +
                     "; read up to there");
    } else {
      ffmpeg_.report(listener_);
    }
  }

  Source& source_;
  FfmpegFormat container_;
  Listener listener_;
  GapReport gaps_;
  Ffmpeg ffmpeg_;
  StreamClock clock_;
  std::unique_ptr<AudioReader> wav_;
  std::size_t frame_size_ = 0;

  /// Frames that have come from ffmpeg, those of them that were handed on, and the same with the silence.
  std::uint64_t decoded_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t given_ = 0;
  /// Frames of silence that are still to be given.
  std::uint64_t silence_ = 0;
  /// Ends with the frames from `position_` to `decoded_`.
  std::vector<std::byte> ahead_;
  std::vector<std::byte> block_;
  bool is_drained_ = false;
  bool has_reported_end_ = false;
};

}  // namespace

bool is_ffmpeg_audio(Source& source) { return ffmpeg_format_of(source).has_value(); }

std::unique_ptr<AudioReader> open_ffmpeg_audio(Source& source, const Listener& listener) {
  return open_with_ffmpeg(source, ffmpeg_format_of(source).value_or(FfmpegFormat{}), listener);
}

std::unique_ptr<AudioReader> open_with_ffmpeg(Source& source, const FfmpegFormat& format,
                                              const Listener& listener) {
  return std::make_unique<FfmpegReader>(source, format, listener);
}

}  // namespace phasor::io

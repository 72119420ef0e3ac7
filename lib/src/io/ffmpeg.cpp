#include "io/ffmpeg.hpp"

#include <algorithm>
#include <array>

#include "phasor/text.hpp"

namespace phasor::io {
namespace {

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

/// The first line, without the name and address of the part of ffmpeg that wrote it.
std::string first_message(std::string_view log) {
  log = log.substr(0, log.find('\n'));
  if (const std::size_t end = log.find(log.starts_with('[') ? "] " : "stdin: ");
      end != std::string_view::npos)
    log.remove_prefix(log.find(' ', end) + 1);
  constexpr std::size_t longest = 120;
  return printable(trimmed(log.substr(0, longest)));
}

}  // namespace

Ffmpeg::Ffmpeg(Source& input, FfmpegFormat format, const std::vector<std::string>& output_flags)
    : format_(format) {
  // It opens standard input by name, since MP4 needs to seek, and stops at damage that it would close up.
  std::vector<std::string> command{
      "ffmpeg", "-nostdin",       "-loglevel",           "error", "-xerror", "-threads",
      "1",      "-noautorotate",  "-protocol_whitelist", "file",  "-f",      std::string(format_.demuxer),
      "-i",     "file:/dev/stdin"};
  command.insert(command.end(), output_flags.begin(), output_flags.end());
  command.emplace_back("pipe:1");
  process_ = ChildProcess::start(command, input.as_file());
  if (!process_) {
    throw Error(
        ErrorKind::input,
        "is " + std::string(format_.title) +
            ", which phasor reads through ffmpeg, and that is not on the PATH; install the package ffmpeg");
  }
}

bool Ffmpeg::finish(const Listener& listener, bool may_be_cut_off) {
  if (reading_stopped()) return false;
  const bool succeeded = process_->wait();
  const std::string log = process_->errors();
  if (mentions(log, "matches no streams"))
    throw Error(ErrorKind::input, "is " + std::string(format_.title) + " with no audio track");
  constexpr std::array cut_off_words{"ended prematurely", "partial file", "corrupt input packet"};
  if (may_be_cut_off &&
      std::ranges::any_of(cut_off_words, [&](const char* words) { return mentions(log, words); }))
    return true;
  // After damage, Matroska's reader jumps to the next cluster and calls that success.
  if (succeeded && !mentions(log, "[matroska")) {
    if (!log.empty()) listener.warn("may be damaged; ffmpeg says: " + first_message(log));
    return false;
  }
  throw Error(ErrorKind::input, "is " + std::string(format_.title) + " that ffmpeg cannot decode" + " (" +
                                    (log.empty() ? "it stopped without a word" : first_message(log)) +
                                    "); save or copy it again");
}

}  // namespace phasor::io

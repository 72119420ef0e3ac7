#include "io/ffmpeg.hpp"

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {

Ffmpeg::Ffmpeg(Source& input, FfmpegFormat format, const std::vector<std::string>& flags) : format_(format) {
  std::vector<std::string> command{"ffmpeg"};
  const auto add = [&](const std::vector<std::string>& words) {
    command.insert(command.end(), words.begin(), words.end());
  };
  add({"-nostdin", "-loglevel", "repeat+error", "-threads", "1"});
  // By default it turns pictures, and compresses the dynamic range of AC-3.
  add({"-noautorotate", "-drc_scale", "0"});
  add({"-protocol_whitelist", "file", "-skip_initial_bytes", std::to_string(format_.junk)});
  // It opens standard input by name, since MP4 needs to seek.
  add({"-f", std::string(format_.demuxer), "-i", "file:/dev/stdin"});
  add(flags);
  add({"pipe:1"});
  process_ = ChildProcess::start(command, input.as_file());
  if (!process_) {
    throw Error(
        ErrorKind::input,
        "is " + std::string(format_.title) +
            ", which phasor reads through ffmpeg, and that is not on the PATH; install the package ffmpeg");
  }
}

std::vector<double> Ffmpeg::printed_numbers() {
  constexpr std::size_t most_kept = 4096;
  const std::string log = unfinished_line_ + process_->new_errors();
  std::vector<std::string_view> lines = split(log, '\n');
  unfinished_line_ = lines.back();
  lines.pop_back();
  std::vector<double> numbers;
  for (const std::string_view line : lines) {
    if (line.ends_with("nan") ||
        (!line.empty() && line.find_first_not_of("-.0123456789") == std::string_view::npos)) {
      numbers.push_back(leading_number<double>(line));
    } else if (messages_.size() < most_kept) {
      messages_.append(line) += '\n';
    }
  }
  return numbers;
}

bool Ffmpeg::succeeded() {
  const int status = process_->wait();
  printed_numbers();
  if (status == 0) return true;
  const std::string title(format_.title);
  if (says("matches no streams")) throw Error(ErrorKind::input, "is " + title + " with no audio track");
  constexpr int cannot_start = 127;
  if (status == cannot_start)
    throw Error(ErrorKind::file,
                "needs ffmpeg, which does not start (" + first_message() + "); install it again");
  // Newer releases also exit with the low byte of an error's code, but then they say why.
  constexpr int killed = ChildProcess::signalled + 9;
  constexpr int caught_signal = 255;
  if (status == killed || status == caught_signal || messages_.empty()) {
    throw Error(ErrorKind::file, "could not be read, because ffmpeg was stopped or crashed (exit status " +
                                     std::to_string(status) + "); check the free memory, and run again");
  }
  return false;
}

void Ffmpeg::report(const Listener& listener) const {
  if (!messages_.empty()) listener.warn("may be damaged; ffmpeg says: " + first_message());
}

void Ffmpeg::fail_to_decode() const {
  throw Error(ErrorKind::input, "is " + std::string(format_.title) + " that ffmpeg cannot decode (" +
                                    first_message() + "); save or copy it again");
}

/// Without the name and address of the part of ffmpeg that wrote it.
std::string Ffmpeg::first_message() const {
  std::string_view line = std::string_view(messages_).substr(0, messages_.find('\n'));
  if (const std::size_t end = line.find(line.starts_with('[') ? "] " : "stdin: ");
      end != std::string_view::npos)
    line.remove_prefix(line.find(' ', end) + 1);
  constexpr std::size_t longest = 120;
  return printable(trimmed(line.substr(0, longest)));
}

}  // namespace phasor::io

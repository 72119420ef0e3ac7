#include "io/audio/coded_reader.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

/// Streams that were joined end to end, as `cat` and internet radio make them.
class ChainedReader final : public AudioReader {
 public:
  ChainedReader(Source& source, std::vector<Extent> links, Notify notify)
      : source_(source), links_(std::move(links)), notify_(std::move(notify)) {
    format_ = open(0)->format();
    for (std::size_t link = 1; link < links_.size(); ++link) {
      const AudioFormat other = open(link)->format();
      if (other.rate != format_.rate || other.channels != format_.channels || other.type != format_.type) {
        throw Error(ErrorKind::input,
                    "chains streams of different rates or channels; convert it: ffmpeg -i FILE out.wav");
      }
      format_.frames =
          format_.frames && other.frames ? std::optional(*format_.frames + *other.frames) : std::nullopt;
    }
  }

  ArrayView next() override {
    for (;; current_.reset()) {
      if (!current_ && next_link_ == links_.size()) return {nullptr, format_.type, {0, format_.channels}};
      if (!current_) current_ = open(next_link_++);
      if (ArrayView block = current_->next(); block.shape[0] > 0) return block;
    }
  }

 private:
  std::unique_ptr<AudioReader> open(std::size_t link) {
    return std::make_unique<CodedReader>(source_, links_[link], notify_);
  }

  Source& source_;
  std::vector<Extent> links_;
  Notify notify_;
  std::unique_ptr<AudioReader> current_;
  std::size_t next_link_ = 0;
};

}  // namespace

std::unique_ptr<AudioReader> open_ogg(Source& source, const Notify& notify) {
  source.spool();
  constexpr std::size_t header_size = 27;
  std::vector<Extent> links{{}};
  bool opening = true;
  bool closed = false;
  std::uint64_t at = 0;
  for (std::string page;
       (page = source.peek(at, header_size + 255)).size() >= header_size && page.starts_with("OggS");) {
    const bool begins_stream = (page[5] & 2) != 0;
    if (begins_stream && !opening) links.push_back({at});
    opening = begins_stream;
    at += header_size;
    for (const unsigned char lacing : page.substr(header_size, little(page, 26, 1))) at += 1 + lacing;
    closed = (page[5] & 4) != 0 && at <= source.size();
  }
  if (!closed && source.is_regular_file()) notify("is cut off or damaged; read as far as it goes");
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i].size =
        (i + 1 < links.size() ? links[i + 1].offset : source.size().value_or(0)) - links[i].offset;
  }
  return std::make_unique<ChainedReader>(source, std::move(links), notify);
}

}  // namespace phasor::io

#include <algorithm>

#include "io/audio/encoders.hpp"
#include "io/audio/metadata.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

SF_INFO info_for(int container, const AudioFormat& format) {
  SF_INFO info = raw_info(format);
  info.samplerate = static_cast<int>(format.rate);
  info.format = container | subtype_of(format.encoding);
  return info;
}

void set_tags(SoundFile& file, const AudioFormat& format) {
  for (const auto& [tag, text] : format.tags) {
    // libsndfile would append its own name to the software's.
    if (tag != SF_STR_SOFTWARE && format.blocks.empty()) sf_set_string(file.get(), tag, text.c_str());
  }
}

/// The input's own blocks, or else its tags, with a comment for speakers that FLAC would not assume.
std::vector<MetadataBlock> flac_blocks(const AudioFormat& format) {
  std::vector<MetadataBlock> blocks = format.blocks;
  auto block = std::ranges::find(blocks, flac_comments_id, &MetadataBlock::id);
  const bool has_comments = block != blocks.end();
  if (!has_comments) block = blocks.insert(blocks.begin(), {std::string(flac_comments_id), {}});
  VorbisComments comments(block->body);
  const bool implies_mask =
      comments.channel_mask().value_or(flac_default_mask(format.channels)) == format.channel_mask;
  if (has_comments && implies_mask) return blocks;
  for (const TagNames& tag : tag_names) {
    if (!has_comments && tag.number != SF_STR_SOFTWARE && format.tags.contains(tag.number))
      comments.set(tag.vorbis, format.tags.at(tag.number));
  }
  comments.set_channel_mask(format.channel_mask != 0 ? std::optional(format.channel_mask) : std::nullopt);
  block->body = comments.bytes();
  constexpr std::size_t largest = 0xFFFFFF;
  if (block->body.size() > largest)
    throw Error(ErrorKind::input, "FLAC cannot hold so much text in its tags; write WAV instead");
  return blocks;
}

/// Swaps the encoder's metadata for our own blocks, and keeps a pipe from getting the encoder's
/// final corrections appended to its audio.
class FlacEncoder final : public AudioWriter::Encoder {
 public:
  FlacEncoder(Sink& sink, const AudioFormat& format)
      : sink_(sink),
        file_({[this](std::uint64_t at, void* bytes, std::size_t count) {
                 receive(at, {static_cast<const char*>(bytes), count});
                 return count;
               },
               [this] { return received_; }},
              SFM_WRITE, info_for(SF_FORMAT_FLAC, format)) {
    // Without this, a file with no frames would get no header.
    sf_command(file_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
    if (header_.size() < flac_head_size)
      throw Error(ErrorKind::input, "FLAC cannot hold this rate; write WAV instead");
    header_.resize(flac_head_size);
    const std::vector<MetadataBlock> blocks = flac_blocks(format);
    for (const MetadataBlock& block : blocks) {
      header_ += static_cast<char>(block.id[0] | (&block == &blocks.back() ? 0x80 : 0));
      header_ += as_big(block.body.size(), 3) + block.body;
    }
    sink_.write(header_);
    started_ = true;
  }

  void write(const ArrayView& block) override { file_.write(block); }
  void finish() override { file_.close(); }

 private:
  void receive(std::uint64_t at, std::string_view bytes) {
    if (at < received_) {
      if (sink_.is_seekable()) sink_.write_at(at, bytes);
      return;
    }
    received_ += bytes.size();
    started_ ? sink_.write(bytes) : void(header_ += bytes);
  }

  Sink& sink_;
  std::string header_;
  std::uint64_t received_ = 0;
  bool started_ = false;
  SoundFile file_;
};

/// AIFF has no way to leave its length open, so a pipe gets it at the end.
class AiffEncoder final : public AudioWriter::Encoder {
 public:
  AiffEncoder(Sink& sink, const AudioFormat& format)
      : sink_(sink),
        scratch_(sink.is_seekable() ? nullptr : std::make_unique<Sink>(Sink::scratch())),
        target_(scratch_ ? *scratch_ : sink),
        blocks_(format.blocks),
        frame_size_(format.channels * bytes_of(format.encoding)),
        file_({[this](std::uint64_t at, void* bytes, std::size_t count) {
                 if (at == 0) header_.assign(static_cast<const char*>(bytes), count);
                 target_.write_at(at, {static_cast<const char*>(bytes), count});
                 return count;
               },
               [this] { return target_.size(); }},
              SFM_WRITE, info_for(SF_FORMAT_AIFF, format)) {
    // The PEAK chunk holds the time of day.
    sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    set_tags(file_, format);
  }

  void write(const ArrayView& block) override {
    file_.write(block);
    frames_ += block.shape[0];
    constexpr std::uint64_t largest = 0xF0000000;  // leaves room for the metadata
    if (target_.size() > largest)
      throw Error(ErrorKind::file, "AIFF cannot hold 4 GiB; write WAV or FLAC instead", sink_.name());
  }

  void finish() override {
    file_.close();
    correct_lengths();
    for (const MetadataBlock& block : blocks_) {
      target_.write(block.id + as_big(block.body.size(), 4) + block.body +
                    std::string(block.body.size() % 2, '\0'));
    }
    target_.write_at(4, as_big(target_.size() - 8, 4));
    if (scratch_) scratch_->copy_to(sink_);
  }

 private:
  /// libsndfile counts the byte that pads an odd length as a sample.
  void correct_lengths() {
    for (std::size_t at = 12; at + 8 <= header_.size(); at += 8 + (big(header_, at + 4, 4) + 1) / 2 * 2) {
      if (has_at(header_, at, "COMM")) target_.write_at(at + 10, as_big(frames_, 4));
      if (has_at(header_, at, "SSND")) target_.write_at(at + 4, as_big(8 + frames_ * frame_size_, 4));
    }
  }

  Sink& sink_;
  std::unique_ptr<Sink> scratch_;
  Sink& target_;
  std::vector<MetadataBlock> blocks_;
  std::size_t frame_size_;
  std::uint64_t frames_ = 0;
  std::string header_;
  SoundFile file_;
};

}  // namespace

EncoderPointer make_flac_encoder(Sink& sink, const AudioFormat& format) {
  return std::make_unique<FlacEncoder>(sink, format);
}
EncoderPointer make_aiff_encoder(Sink& sink, const AudioFormat& format) {
  return std::make_unique<AiffEncoder>(sink, format);
}

}  // namespace phasor::io

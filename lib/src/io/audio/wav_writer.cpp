// libsndfile encodes the samples, but the header is written here: it cannot write WAV to a pipe, or carry
// other programs' chunks over unchanged.
#include "io/audio/encoders.hpp"
#include "io/audio/metadata.hpp"
#include "io/audio/riff.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

class RawEncoder final : public AudioWriter::Encoder {
 public:
  RawEncoder(Sink& sink, const AudioFormat& format)
      : file_({[&sink](std::uint64_t, void* bytes, std::size_t count) {
                 sink.write(bytes, count);
                 return count;
               },
               [] { return 0; }},
              SFM_WRITE, raw_info(format)) {}

  void write(const ArrayView& block) override { file_.write(block); }
  void finish() override { file_.close(); }

 private:
  SoundFile file_;
};

std::string chunk(std::string_view id, const std::string& body) {
  return std::string(id) + as_little(body.size(), 4) + body + std::string(body.size() % 2, '\0');
}

std::uint64_t format_tag(Encoding encoding) {
  return std::ranges::find(riff::format_tags, encoding, &std::pair<Encoding, std::uint64_t>::first)->second;
}

/// Whether the input's own chunk still fits the audio.
bool describes(std::string_view body, const AudioFormat& format) {
  const std::size_t tag_at =
      body.size() >= riff::subformat_at + 2 && little(body, riff::tag_at, 2) == riff::extensible
          ? riff::subformat_at
          : riff::tag_at;
  return body.size() >= riff::bits_at + 2 && little(body, tag_at, 2) == format_tag(format.encoding) &&
         little(body, riff::channels_at, 2) == format.channels &&
         static_cast<double>(little(body, riff::rate_at, 4)) == format.rate &&
         little(body, riff::frame_size_at, 2) == format.channels * bytes_of(format.encoding);
}

std::string format_chunk(const AudioFormat& format) {
  const auto own = std::ranges::find(format.blocks, "fmt ", &MetadataBlock::id);
  if (own != format.blocks.end() && describes(own->body, format)) return chunk("fmt ", own->body);
  const std::uint64_t tag = format_tag(format.encoding);
  const std::size_t bytes = bytes_of(format.encoding);
  const auto rate = static_cast<std::uint64_t>(format.rate);
  const std::size_t valid_bits =
      tag == riff::pcm && format.valid_bits > 0 ? std::min(format.valid_bits, 8 * bytes) : 8 * bytes;
  const bool extensible = format.channels > 2 || format.channel_mask != 0 || valid_bits < 8 * bytes;
  std::string body = as_little(extensible ? riff::extensible : tag, 2) + as_little(format.channels, 2) +
                     as_little(rate, 4) + as_little(rate * format.channels * bytes, 4) +
                     as_little(format.channels * bytes, 2) + as_little(8 * bytes, 2);
  if (extensible) {
    body += as_little(22, 2) + as_little(valid_bits, 2) + as_little(format.channel_mask, 4) +
            as_little(tag, 4) + as_big(0x00001000800000AA, 8) + as_big(0x00389B71, 4);
  } else if (tag != riff::pcm) {
    body += as_little(0, 2);
  }
  return chunk("fmt ", body);
}

std::string metadata_chunks(const AudioFormat& format) {
  std::string chunks;
  for (const MetadataBlock& block : format.blocks) {
    if (block.id != "fmt ") chunks += chunk(block.id, block.body);
  }
  if (!chunks.empty()) return chunks;
  for (const TagNames& tag : tag_names) {
    if (!tag.riff.empty() && format.tags.contains(tag.number))
      chunks += chunk(tag.riff, format.tags.at(tag.number) + '\0');
  }
  return chunks.empty() ? "" : chunk("LIST", "INFO" + chunks);
}

class WavEncoder final : public AudioWriter::Encoder {
 public:
  WavEncoder(Sink& sink, const AudioFormat& format)
      : sink_(sink),
        samples_(sink, format),
        format_chunk_(format_chunk(format)),
        metadata_(metadata_chunks(format)),
        frame_size_(format.channels * bytes_of(format.encoding)),
        needs_fact_(format_tag(format.encoding) != riff::pcm) {
    const std::optional<std::uint64_t> frames = format.frames_are_exact ? format.frames : std::nullopt;
    // Room for RF64's lengths is left only where it may be needed, since simple readers expect 44 bytes.
    const bool surely_small =
        format.frames && *format.frames < (riff::unknown_size / 2 - metadata_.size()) / frame_size_;
    has_ds64_room_ = !surely_small && (sink.is_seekable() || frames);
    states_length_ = frames.has_value();
    sink.write(header(frames));
  }

  void write(const ArrayView& block) override {
    samples_.write(block);
    frames_ += block.shape[0];
  }

  void finish() override {
    samples_.finish();
    if (frames_ * frame_size_ % 2 == 1 && (sink_.is_seekable() || states_length_))
      sink_.write(std::string(1, '\0'));
    if (sink_.is_seekable()) sink_.write_at(0, header(frames_));
  }

 private:
  std::string header(std::optional<std::uint64_t> frames) const {
    const std::uint64_t count = frames.value_or(0);
    const std::uint64_t size = count * frame_size_;
    const std::uint64_t total = 4 + (has_ds64_room_ ? 36 : 0) + format_chunk_.size() +
                                (needs_fact_ ? 12 : 0) + metadata_.size() + 8 + size + size % 2;
    const bool is_rf64 = total >= riff::unknown_size && has_ds64_room_;
    const auto length = [&](std::uint64_t value) {
      return as_little(frames && total < riff::unknown_size ? value : riff::unknown_size, 4);
    };
    std::string bytes = (is_rf64 ? "RF64" : "RIFF") + length(total) + "WAVE";
    if (is_rf64) {
      bytes +=
          chunk("ds64", as_little(total, 8) + as_little(size, 8) + as_little(count, 8) + as_little(0, 4));
    } else if (has_ds64_room_) {
      bytes += chunk("JUNK", std::string(28, '\0'));
    }
    return bytes + format_chunk_ + (needs_fact_ ? chunk("fact", length(count)) : "") + metadata_ + "data" +
           length(size);
  }

  Sink& sink_;
  RawEncoder samples_;
  std::string format_chunk_;
  std::string metadata_;
  std::size_t frame_size_;
  bool needs_fact_;
  bool has_ds64_room_;
  bool states_length_;
  std::uint64_t frames_ = 0;
};

}  // namespace

EncoderPointer make_raw_encoder(Sink& sink, const AudioFormat& format) {
  return std::make_unique<RawEncoder>(sink, format);
}
EncoderPointer make_wav_encoder(Sink& sink, const AudioFormat& format) {
  return std::make_unique<WavEncoder>(sink, format);
}

}  // namespace phasor::io

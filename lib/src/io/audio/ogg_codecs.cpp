#include "io/audio/ogg_codecs.hpp"

#include <opus/opus_multistream.h>
#include <vorbis/codec.h>

#include <algorithm>
#include <array>

#include "io/audio/vorbis_comments.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

std::string_view packet_bytes(const ogg_packet& packet) {
  return {reinterpret_cast<const char*>(packet.packet), static_cast<std::size_t>(packet.bytes)};
}

class VorbisCodec final : public OggCodec {
 public:
  static constexpr std::string_view signature = "\1vorbis";

  VorbisCodec() {
    vorbis_info_init(&info_);
    vorbis_comment_init(&comments_);
  }
  VorbisCodec(const VorbisCodec&) = delete;
  VorbisCodec& operator=(const VorbisCodec&) = delete;
  ~VorbisCodec() override {
    vorbis_block_clear(&block_);
    vorbis_dsp_clear(&state_);
    vorbis_comment_clear(&comments_);
    vorbis_info_clear(&info_);
  }

  bool take_header(ogg_packet& packet) override {
    if (vorbis_synthesis_headerin(&info_, &comments_, &packet) != 0) fail_damaged("a Vorbis header is wrong");
    if (++headers_ == 2)
      format.tags = VorbisComments(packet_bytes(packet).substr(signature.size())).common_tags();
    if (headers_ < 3) return false;
    if (vorbis_synthesis_init(&state_, &info_) != 0 || vorbis_block_init(&state_, &block_) != 0)
      fail_damaged("the Vorbis code books are wrong");
    format.container = "ogg";
    format.rate = static_cast<double>(info_.rate);
    format.channels = info_.channels;
    format.channel_mask = mask_of(vorbis_speakers(format.channels));
    order_ = wav_order(vorbis_speakers(format.channels), format.channels);
    return true;
  }

  bool decode(ogg_packet& packet, std::vector<float>& out) override {
    if (packet.bytes == 0) return true;
    packet.granulepos = -1;  // the reader trims the ends
    if (vorbis_synthesis(&block_, &packet) != 0 || vorbis_synthesis_blockin(&state_, &block_) != 0)
      return false;
    float** planes = nullptr;
    const int frames = vorbis_synthesis_pcmout(&state_, &planes);
    const std::size_t start = out.size();
    out.resize(start + frames * order_.size());
    for (std::size_t channel = 0; channel < order_.size(); ++channel) {
      for (int i = 0; i < frames; ++i) out[start + i * order_.size() + channel] = planes[order_[channel]][i];
    }
    vorbis_synthesis_read(&state_, frames);
    return true;
  }

  void restart() override { vorbis_synthesis_restart(&state_); }

 private:
  vorbis_info info_{};
  vorbis_comment comments_{};
  vorbis_dsp_state state_{};
  vorbis_block block_{};
  int headers_ = 0;
  std::vector<std::size_t> order_;
};

/// As RFC 7845 lays it out.
class OpusCodec final : public OggCodec {
 public:
  static constexpr std::string_view signature = "OpusHead";

  bool take_header(ogg_packet& packet) override {
    const std::string_view bytes = packet_bytes(packet);
    if (!decoder_) {
      start(bytes);
      return false;
    }
    if (!bytes.starts_with("OpusTags")) fail_damaged("the Opus tags are missing");
    format.tags = VorbisComments(bytes.substr(signature.size())).common_tags();
    return true;
  }

  bool decode(ogg_packet& packet, std::vector<float>& out) override {
    const auto size = static_cast<opus_int32>(packet.bytes);
    const int frames =
        size > 0 ? opus_packet_get_nb_samples(packet.packet, size, static_cast<int>(format.rate)) : 0;
    if (frames <= 0) return size == 0;
    const std::size_t start = out.size();
    out.resize(start + frames * format.channels);
    return opus_multistream_decode_float(decoder_.get(), packet.packet, size, &out[start], frames, 0) ==
           frames;
  }

  void restart() override { opus_multistream_decoder_ctl(decoder_.get(), OPUS_RESET_STATE); }

 private:
  void start(std::string_view head) {
    constexpr std::array<int, 5> rates{8000, 12000, 16000, 24000, 48000};
    // The recording's own rate, or the next that Opus can give.
    const int rate =
        *std::lower_bound(rates.begin(), rates.end() - 1, static_cast<std::int64_t>(little(head, 12, 4)));
    format.container = "opus";
    format.rate = rate;
    format.channels = little(head, 9, 1);
    if (format.channels == 0) fail_damaged("the Opus header has no channels");
    granules_per_frame = rates.back() / rate;
    lead_frames = static_cast<std::int64_t>(little(head, 10, 2)) / granules_per_frame;

    enum Family { stereo, surround, projection = 3 };
    const std::size_t family = little(head, 18, 1);
    if (family == projection)
      throw Error(ErrorKind::input, "is ambisonic Opus with a mixing matrix, which cannot be read");
    if (family == stereo && format.channels > 2) fail_damaged("the Opus header lacks its channel mapping");
    const Speakers speakers = family == surround ? vorbis_speakers(format.channels) : Speakers();
    format.channel_mask = mask_of(speakers);
    std::vector<unsigned char> mapping;
    for (const std::size_t place : wav_order(speakers, format.channels))
      mapping.push_back(family == stereo ? place : little(head, 21 + place, 1));
    const auto streams = static_cast<int>(family == stereo ? 1 : little(head, 19, 1));
    const auto pairs = static_cast<int>(family == stereo ? format.channels - 1 : little(head, 20, 1));
    decoder_.reset(opus_multistream_decoder_create(rate, static_cast<int>(format.channels), streams, pairs,
                                                   mapping.data(), nullptr));
    if (!decoder_) fail_damaged("the Opus header is wrong");
    opus_multistream_decoder_ctl(decoder_.get(), OPUS_SET_GAIN_REQUEST,
                                 opus_int32{static_cast<std::int16_t>(little(head, 16, 2))});
  }

  std::unique_ptr<OpusMSDecoder, void (*)(OpusMSDecoder*)> decoder_{nullptr,
                                                                    opus_multistream_decoder_destroy};
};

}  // namespace

std::unique_ptr<OggCodec> OggCodec::for_stream(std::string_view start) {
  if (start.starts_with(VorbisCodec::signature)) return std::make_unique<VorbisCodec>();
  if (start.starts_with(OpusCodec::signature)) return std::make_unique<OpusCodec>();
  return nullptr;
}

}  // namespace phasor::io

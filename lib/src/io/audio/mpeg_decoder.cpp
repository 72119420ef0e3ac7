#include "io/audio/mpeg_decoder.hpp"

#include <mpg123.h>

#include "io/audio/tags.hpp"

namespace phasor::io {

MpegDecoder::MpegDecoder(std::size_t rate, std::size_t channels)
    : handle_(mpg123_new(nullptr, nullptr), mpg123_delete), channels_(channels) {
  if (!handle_) throw std::bad_alloc();
  mpg123_param(handle_.get(), MPG123_FLAGS, MPG123_QUIET | MPG123_NO_READAHEAD | MPG123_IGNORE_INFOFRAME, 0);
  mpg123_format_none(handle_.get());
  mpg123_format(handle_.get(), static_cast<long>(rate), channels == 1 ? MPG123_MONO : MPG123_STEREO,
                MPG123_ENC_FLOAT_32);
  restart();
}

void MpegDecoder::restart() {
  if (mpg123_open_feed(handle_.get()) != MPG123_OK) throw std::bad_alloc();
}

std::span<const float> MpegDecoder::decode(std::string_view frame, const MpegHeader& header) {
  mpg123_feed(handle_.get(), reinterpret_cast<const unsigned char*>(frame.data()), frame.size());
  unsigned char* samples = nullptr;
  std::size_t size = 0;
  int outcome = MPG123_NEW_FORMAT;
  while (outcome == MPG123_NEW_FORMAT) outcome = mpg123_decode_frame(handle_.get(), nullptr, &samples, &size);
  const std::size_t count = header.samples * channels_;
  if (outcome == MPG123_OK && size == count * sizeof(float))
    return {reinterpret_cast<const float*>(samples), count};
  restart();
  zeros_.resize(count);
  return zeros_;
}

std::map<int, std::string> MpegDecoder::tags_in(std::string_view id3) {
  std::size_t decoded = 0;
  mpg123_decode(handle_.get(), reinterpret_cast<const unsigned char*>(id3.data()), id3.size(), nullptr, 0,
                &decoded);
  std::map<int, std::string> tags;
  const auto take = [&](const mpg123_text& entry) {
    std::string_view id(entry.id, sizeof entry.id);
    if (id == "TYER") id = "TDRC";  // its name before version 2.4
    for (const TagNames& tag : tag_names) {
      // Programs keep their own data in comments with a description.
      if (tag.id3 == id && entry.text.fill > 1 && entry.description.fill <= 1)
        tags[tag.number] = entry.text.p;
    }
  };
  if (mpg123_id3v2* tag = nullptr; mpg123_id3(handle_.get(), nullptr, &tag) == MPG123_OK && tag != nullptr) {
    for (const mpg123_text& entry : std::span(tag->text, tag->texts)) take(entry);
    for (const mpg123_text& entry : std::span(tag->comment_list, tag->comments)) take(entry);
  }
  restart();
  return tags;
}

}  // namespace phasor::io

#include "io/audio/sound_file.hpp"

#include <array>
#include <mutex>

#include "phasor/error.hpp"

namespace phasor::io {
namespace {

constexpr std::array subtypes{SF_FORMAT_PCM_U8, SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16,
                              SF_FORMAT_PCM_24, SF_FORMAT_PCM_32, SF_FORMAT_FLOAT,
                              SF_FORMAT_DOUBLE, SF_FORMAT_ULAW,   SF_FORMAT_ALAW};

constexpr sf_count_t endless = sf_count_t{1} << 60;

}  // namespace

SoundFile::SoundFile(Stream stream, int mode, const SF_INFO& info) : stream_(std::move(stream)), info_(info) {
  SF_VIRTUAL_IO calls{
      [](void* self) {
        const auto& size = static_cast<SoundFile*>(self)->stream_.size;
        return size ? static_cast<sf_count_t>(size()) : endless;
      },
      seek, transfer,
      [](const void* bytes, sf_count_t count, void* self) {
        return transfer(const_cast<void*>(bytes), count, self);
      },
      [](void* self) { return static_cast<sf_count_t>(static_cast<SoundFile*>(self)->position_); }};
  static std::mutex opening;  // the cause of a failed open is global
  const std::lock_guard lock(opening);
  file_ = sf_open_virtual(&calls, mode, &info_, this);
  if (file_ != nullptr) return;
  rethrow();
  std::string cause = sf_strerror(nullptr);
  if (cause.ends_with('.')) cause.pop_back();
  throw Error(ErrorKind::input,
              mode == SFM_READ
                  ? "the audio is damaged, or in a coding that cannot be read (" + cause +
                        "); convert it: ffmpeg -i FILE out.wav"
                  : "this audio cannot be written in that format (" + cause + "); write WAV instead");
}

SoundFile::~SoundFile() {
  // Marking an unfinished file as failed keeps sf_close from writing to it.
  if (!failure_) failure_ = std::make_exception_ptr(std::exception());
  if (file_ != nullptr) sf_close(file_);
}

void SoundFile::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

sf_count_t SoundFile::transfer(void* bytes, sf_count_t count, void* self) {
  auto& file = *static_cast<SoundFile*>(self);
  if (file.failure_ || count <= 0) return 0;
  try {
    const std::size_t moved = file.stream_.transfer(file.position_, bytes, count);
    file.position_ += moved;
    return static_cast<sf_count_t>(moved);
  } catch (...) {
    file.failure_ = std::current_exception();
    return 0;
  }
}

sf_count_t SoundFile::seek(sf_count_t offset, int whence, void* self) {
  auto& file = *static_cast<SoundFile*>(self);
  if (whence == SEEK_END && !file.stream_.size) return -1;
  const std::uint64_t target = offset + (whence == SEEK_CUR   ? file.position_
                                         : whence == SEEK_END ? file.stream_.size()
                                                              : 0);
  if (target > endless) return -1;
  file.position_ = target;
  return static_cast<sf_count_t>(target);
}

std::size_t SoundFile::read(ElementType type, void* frames, std::size_t count) {
  auto got = static_cast<sf_count_t>(count);
  switch (type) {
    case ElementType::int16:
      got = sf_readf_short(file_, static_cast<short*>(frames), got);
      break;
    case ElementType::int32:
      got = sf_readf_int(file_, static_cast<int*>(frames), got);
      break;
    case ElementType::float32:
      got = sf_readf_float(file_, static_cast<float*>(frames), got);
      break;
    default:
      got = sf_readf_double(file_, static_cast<double*>(frames), got);
  }
  rethrow();
  return std::max<sf_count_t>(got, 0);
}

void SoundFile::write(const ArrayView& block) {
  const auto count = static_cast<sf_count_t>(block.shape[0]);
  sf_count_t written = 0;
  switch (block.type) {
    case ElementType::int16:
      written = sf_writef_short(file_, block.as<short>(), count);
      break;
    case ElementType::int32:
      written = sf_writef_int(file_, block.as<int>(), count);
      break;
    case ElementType::float32:
      written = sf_writef_float(file_, block.as<float>(), count);
      break;
    default:
      written = sf_writef_double(file_, block.as<double>(), count);
  }
  rethrow();
  if (written != count)
    throw Error(ErrorKind::input, std::string("the audio could not be encoded (") + sf_strerror(file_) +
                                      "); write WAV instead");
}

void SoundFile::close() {
  sf_close(std::exchange(file_, nullptr));
  rethrow();
}

int subtype_of(Encoding encoding) { return subtypes[static_cast<std::size_t>(encoding)]; }

Encoding encoding_of(int subtype) {
  if (const auto* found = std::ranges::find(subtypes, subtype); found != subtypes.end())
    return static_cast<Encoding>(found - subtypes.begin());
  switch (subtype) {
    case SF_FORMAT_ALAC_20:
    case SF_FORMAT_ALAC_24:
    case SF_FORMAT_DWVW_24:
      return Encoding::s24;
    case SF_FORMAT_ALAC_32:
      return Encoding::s32;
    default:
      break;
  }
  // Vorbis, Opus and MPEG decode to floats; the remaining codings are ADPCM and the like.
  const bool perceptual = subtype >= SF_FORMAT_VORBIS && subtype != SF_FORMAT_ALAC_16;
  return perceptual ? Encoding::f32 : Encoding::s16;
}

SF_INFO raw_info(const AudioFormat& format) {
  SF_INFO info{};
  info.samplerate = 48000;  // required, but unused without a header
  info.channels = static_cast<int>(std::min<std::size_t>(format.channels, 1 << 20));
  info.format =
      SF_FORMAT_RAW | subtype_of(format.encoding) | (format.big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  return info;
}

}  // namespace phasor::io

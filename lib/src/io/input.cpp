#include "phasor/io/input.hpp"

#include <cstring>

#include "core/listener.hpp"
#include "io/audio/iq.hpp"
#include "io/formats.hpp"
#include "io/npy/npy.hpp"
#include "io/pages.hpp"
#include "io/read_options.hpp"
#include "io/table/table_file.hpp"
#include "io/text/text_array.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// An array has no channels, but a number picks from its first axis.
void pick_from_array(Data& data, const ChannelChoice& choice) {
  if (choice.mode != ChannelChoice::index && choice.mode != ChannelChoice::alpha) return;
  const Shape shape = data.values.shape();
  if (choice.mode == ChannelChoice::alpha || choice.is_colour || shape.size() < 2 ||
      choice.number >= shape[0]) {
    throw Error(ErrorKind::input, codes::no_such_channel,
                "is an array of " + format_shape(shape) +
                    ", where a channel can only be a number along the first of several axes");
  }
  const std::size_t size = data.values.byte_size() / shape[0];
  std::memmove(data.values.bytes(), data.values.bytes() + choice.number * size, size);
  data.values.resize({shape.begin() + 1, shape.end()});
}

bool looks_like_colour(const Shape& shape) {
  const std::size_t rank = shape.size();
  return rank >= 3 && (shape[rank - 1] == 3 || shape[rank - 1] == 4) &&
         std::min(shape[rank - 2], shape[rank - 3]) > 8;
}

}  // namespace

Input::Input(const std::string& path, ReadOptions options)
    : name_(input_name(path)),
      options_(std::move(options)),
      source_(about(name_, [&] { return std::make_unique<Source>(path); })) {
  reject_senseless_options(options_);
  const Listener listener(options_);
  options_.notify = [listener](const Message& message) { listener.note(message); };
  options_.warn = [listener](const Message& message) { listener.warn(message); };
  if (!options_.raw_audio && !options_.raw_array && !options_.text_array)
    format_ = about(name_, [&] { return &identify(*source_, path); });
}

Input::Input(std::string name, Data loaded, ReadOptions options)
    : name_(std::move(name)), options_(std::move(options)), loaded_(std::move(loaded)) {
  if (loaded_->kind == Kind::audio) throw Error(ErrorKind::usage, "only an image or an array can be wrapped");
}

Input::~Input() = default;

bool Input::is_plain_npy() const {
  return format_ != nullptr && format_->name == std::string_view("npy") && options_.rate == 0;
}

/// Of a signal, only what is known before it streams.
Data Input::read_table() {
  table_ = format_->open_table(*source_, options_);
  Data data;
  if (table_->is_signal()) {
    data.kind = Kind::audio;
    data.values = AnyArray(ElementType::float64, {0});
  } else {
    data = table_->array(options_);
  }
  data.format = table_->format();
  if (!table_->is_signal()) table_.reset();
  return data;
}

void Input::read_array() {
  if (array_) return;
  Data data;
  if (options_.raw_array) {
    data.values = read_raw_array(*source_, *options_.raw_array, options_);
  } else if (options_.text_array) {
    data.values = read_text_array(*source_, *options_.text_array, options_.warn);
    data.format = "csv";
    data.is_column = true;
  } else {
    data = format_->open_table != nullptr ? read_table() : format_->read_array(*source_, options_);
  }
  if (data.format.empty()) data.format = options_.raw_array ? "raw" : format_->name;
  data.stored_type = data.values.type();
  if (data.rate == 0 && options_.rate > 0) {
    data.rate = options_.rate;
    // Tables and recorders put channels side by side, and no signal has more channels than samples.
    const Shape& shape = data.values.shape();
    if (shape.size() == 2 && shape[0] > shape[1]) {
      options_.notify("is " + format_shape(shape) + ", so its columns are taken as channels");
      data.values = transposed(data.values, {1, 0});
    }
  }
  array_ = std::move(data);
}

Kind Input::kind() {
  if (loaded_) return loaded_->kind;
  if (options_.raw_audio || (format_ != nullptr && format_->open_audio != nullptr)) return Kind::audio;
  if (format_ != nullptr && format_->read_image != nullptr) return Kind::image;
  if (is_plain_npy()) return Kind::array;
  about(name_, [&] { read_array(); });
  return table_ || (array_ && array_->rate > 0 && !is_complex(array_->stored_type)) ? Kind::audio
                                                                                    : Kind::array;
}

bool Input::is_signal() { return kind() == Kind::audio || (array_ && array_->rate > 0); }

void Input::reject_misplaced_options(Kind kind) const {
  if (kind != Kind::audio && options_.channel.mode == ChannelChoice::listed) {
    throw Error(kind == Kind::image ? ErrorKind::usage : ErrorKind::input,
                kind == Kind::image ? codes::no_such_channel : codes::needs_rate,
                "is no signal, so its channels cannot be named or listed");
  }
  if (kind != Kind::audio && options_.iq && !(array_ && is_complex(array_->stored_type))) {
    throw Error(ErrorKind::input, kind == Kind::image ? codes::not_two_channels : codes::needs_rate,
                "is no signal, so it has no I and Q");
  }
  // Of two inputs, the options may be meant for only one.
  if (options_.time && !table_) options_.notify("is not a table, so it has no column of times to name");
  if (options_.resample >= Resampling::cubic && !(table_ && table_->has_clock()))
    options_.notify("has no column of times, so it is not resampled");
  if (kind == Kind::audio && options_.crop)
    throw Error(ErrorKind::input, codes::crop_of_audio, "is audio, which cannot be cropped");
  if (kind != Kind::audio && (options_.start || options_.duration)) {
    throw Error(ErrorKind::input, codes::span_of_image, "is not audio, so it has no start and no duration");
  }
  if (kind == Kind::image && options_.rate > 0)
    throw Error(ErrorKind::input, codes::rate_of_image, "is an image, which has no sample rate");
}

std::unique_ptr<AudioReader> Input::open_signal(bool floating) {
  if (const std::optional<RawAudio>& raw = options_.raw_audio) {
    std::unique_ptr<AudioReader> reader = open_raw_audio(*source_, *raw, options_.warn);
    return raw->is_iq ? read_as_iq(std::move(reader)) : std::move(reader);
  }
  if (table_) return table_->signal(options_);
  if (!array_) return format_->open_audio(*source_, options_.warn);
  if (!is_complex(array_->stored_type))
    return read_from_memory(std::move(array_->values), array_->rate, !floating);
  // A number picks one of several complex signals, and not I or Q.
  pick_from_array(*array_, std::exchange(options_.channel, {ChannelChoice::keep}));
  return read_complex(std::move(array_->values), array_->rate);
}

std::unique_ptr<AudioReader> Input::stream(bool floating) {
  return about(name_, [&] {
    if (!is_signal()) {
      if (kind() == Kind::array) throw Error(ErrorKind::input, codes::needs_rate, "has no sample rate");
      throw Error(ErrorKind::input, "is an image, not a signal; give audio or a table");
    }
    if (options_.page) fail_page_of_audio();
    reject_misplaced_options(Kind::audio);
    std::unique_ptr<AudioReader> reader = open_signal(floating);
    if (const double rate = reader->format().rate; options_.rate > 0 && options_.rate != rate) {
      options_.notify({codes::rate_not_used, "has its own rate of " + rounded(rate, 8) + " Hz"});
    }
    return select_audio(std::move(reader), options_, floating);
  });
}

Data Input::load_audio() {
  const auto reader = stream(true);
  const AudioFormat& format = reader->format();
  if (format.frames && format.frames_are_exact) {
    require_memory(static_cast<double>(*format.frames * format.channels) *
                   (static_cast<double>(size_of(format.type)) + options_.working_bytes));
  }
  AudioCollector collector(format.type, format.channels,
                           format.frames_are_exact ? format.frames.value_or(0) : 0);
  for (ArrayView block; (block = reader->next()).size() > 0;) collector.add(block);
  Data data;
  data.kind = Kind::audio;
  data.format = array_ ? array_->format : format.container;
  data.values = collector.take();
  data.has_channel_axis = format.channels > 1 || options_.channel.mode == ChannelChoice::all;
  if (!data.has_channel_axis) data.values.resize({data.values.size()});
  data.rate = format.rate;
  data.labels = format.labels;
  data.stored_type = array_ ? array_->stored_type : block_type(format.encoding);
  return data;
}

Data Input::load() {
  return about(name_, [&] {
    if (loaded_) return std::move(*loaded_);
    if (options_.page) return pages()->read(0);
    if (kind() == Kind::audio) return load_audio();
    if (kind() == Kind::array) read_array();
    reject_misplaced_options(kind());
    Data data;
    if (array_) {
      data = std::move(*array_);
      pick_from_array(data, options_.channel);
      if (looks_like_colour(data.values.shape())) {
        options_.notify("is " + format_shape(data.values.shape()) +
                        ", and its last axis looks like colour channels; to treat it as a picture, put that "
                        "axis first or save it as an image");
      }
    } else {
      data = load_image();
    }
    if (options_.crop) crop_to(data, *options_.crop);
    return data;
  });
}

Description Input::describe() {
  return about(name_, [&]() -> Description {
    if (loaded_) {
      Description page{loaded_->kind, loaded_->format, std::string(name_of(loaded_->stored_type)),
                       loaded_->values.shape()};
      if (loaded_->kind == Kind::image) page.channels = loaded_->has_channel_axis ? page.shape.front() : 1;
      if (loaded_->has_channel_axis) page.shape.erase(page.shape.begin());
      return page;
    }
    if (is_plain_npy()) {
      const RawArray layout = read_npy_header(*source_).layout;
      return {Kind::array, "npy", std::string(name_of(layout.type)), layout.shape};
    }
    if (kind() == Kind::image) return describe_image();
    if (kind() == Kind::array && array_)
      return {Kind::array, array_->format, std::string(name_of(array_->stored_type)), array_->values.shape()};
    options_.channel = {ChannelChoice::all};
    AudioFormat format = stream(false)->format();
    if (format.container == "flac" && source_->is_regular_file())
      format.frames = selected_frames(joined_flac_frames(*source_), format.rate, options_);
    return {Kind::audio,
            array_ ? array_->format : format.container,
            std::string(array_ ? name_of(array_->stored_type) : name_of(format.encoding)),
            format.frames ? Shape{*format.frames} : Shape{},
            format.channels,
            format.rate};
  });
}

Data load(const std::string& path, const ReadOptions& options) { return Input(path, options).load(); }

Description probe(const std::string& path, const ReadOptions& options) {
  return Input(path, options).describe();
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace phasor::io

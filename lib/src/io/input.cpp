#include "phasor/io/input.hpp"

#include <cmath>
#include <cstring>

#include "core/listener.hpp"
#include "io/audio/iq.hpp"
#include "io/formats.hpp"
#include "io/npy/npy.hpp"
#include "io/pages.hpp"
#include "io/table/table_file.hpp"
#include "io/text/text_array.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

void reject_senseless_options(const ReadOptions& options) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorKind::usage, rule);
  };
  const auto is_size = [](double value) { return value >= 0 && std::isfinite(value); };
  require(is_size(options.rate), "a rate must be finite and above 0");
  require(is_size(options.start.value_or(Duration{}).value) &&
              is_size(options.duration.value_or(Duration{}).value),
          "a start and a duration must be finite and not negative");
  require(options.decimal_mark == 0 || options.decimal_mark == '.' || options.decimal_mark == ',',
          "the decimal mark must be a point or a comma");
  require(!(options.raw_audio && options.raw_array) &&
              !(options.text_array && (options.raw_audio || options.raw_array)),
          "a file has one layout: headerless audio, a headerless array or a text array");
  require(!options.raw_array || !options.raw_array->shape.empty(), "a headerless array needs a shape");
  if (options.text_array && options.text_array->layout.shape.empty())
    throw Error(ErrorKind::usage, codes::text_array_unshaped, "numbers in text need a type and a shape");
  if (const std::optional<RawAudio>& raw = options.raw_audio) {
    require(is_size(raw->rate) && raw->rate > 0 && raw->channels > 0,
            "headerless audio needs a rate and at least one channel");
    require(!raw->is_iq || raw->channels == 2, "headerless I/Q has two channels");
  }
}

bool picks_one_channel(const ChannelChoice& choice) {
  return choice.mode == ChannelChoice::index || choice.mode == ChannelChoice::alpha;
}

/// An array has no channels, but a number picks from its first axis.
void pick_from_array(Data& data, const ChannelChoice& choice) {
  if (!picks_one_channel(choice)) return;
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

/// Tables and recorders put channels side by side, and no signal has more channels than samples.
void put_channels_first(Data& signal, const Listener& listener) {
  const Shape& shape = signal.values.shape();
  if (shape.size() != 2 || shape[0] <= shape[1]) return;
  listener.note("is " + format_shape(shape) + ", so its columns are taken as channels");
  signal.values = transposed(signal.values, {1, 0});
}

Description description_of(const Data& data) {
  Description found{data.kind, data.format, std::string(name_of(data.stored_type)), data.values.shape()};
  if (data.kind == Kind::image) found.channels = data.has_channel_axis ? found.shape.front() : 1;
  if (data.has_channel_axis) found.shape.erase(found.shape.begin());
  return found;
}

}  // namespace

Input::Input(const std::string& path, ReadOptions options)
    : name_(options.name.empty() ? input_name(path) : options.name),
      options_(std::move(options)),
      source_(about(name_, [&] { return std::make_unique<Source>(path); })) {
  reject_senseless_options(options_);
  if (!options_.raw_audio && !options_.raw_array && !options_.text_array)
    content_ = Unread{about(name_, [&] { return &identify(*source_, path); })};
}

Input::Input(std::string name, Data loaded, ReadOptions options)
    : name_(std::move(name)), options_(std::move(options)) {
  if (loaded.kind == Kind::audio) throw Error(ErrorKind::usage, "only an image or an array can be wrapped");
  content_ = Wrapped{std::move(loaded)};
}

Input::~Input() = default;

const InputFormat* Input::format() const {
  const auto* unread = std::get_if<Unread>(&content_);
  return unread != nullptr ? unread->format : nullptr;
}

Data* Input::array() {
  auto* read = std::get_if<ReadArray>(&content_);
  return read != nullptr ? &read->data : nullptr;
}

TableFile* Input::table() const {
  const auto* table = std::get_if<Table>(&content_);
  return table != nullptr ? table->get() : nullptr;
}

bool Input::is_plain_npy() const {
  return format() != nullptr && format()->name == std::string_view("npy") && options_.rate == 0;
}

void Input::read_array() {
  if (!std::holds_alternative<Unread>(content_)) return;
  const Listener listener(options_);
  Data data;
  if (options_.raw_array) {
    data.values = read_raw_array(*source_, *options_.raw_array, options_);
    data.format = "raw";
  } else if (options_.text_array) {
    data.values = read_text_array(*source_, *options_.text_array, listener);
    data.format = "csv";
    data.is_column = true;
  } else if (format()->read_array != nullptr) {
    data = format()->read_array(*source_, options_);
    data.format = format()->name;
  } else {
    Table table = format()->open_table(*source_, options_);
    if (table->is_signal()) {
      content_ = std::move(table);
      return;
    }
    data = table->array(options_);
  }
  data.stored_type = data.values.type();
  data.rate = options_.rate;
  if (data.rate > 0) put_channels_first(data, listener);
  if (data.rate > 0 && !is_complex(data.stored_type)) data.kind = Kind::audio;
  content_ = ReadArray{std::move(data)};
}

Kind Input::kind() {
  if (const auto* wrapped = std::get_if<Wrapped>(&content_)) return wrapped->data.kind;
  if (options_.raw_audio || (format() != nullptr && format()->open_audio != nullptr)) return Kind::audio;
  if (format() != nullptr && format()->read_image != nullptr) return Kind::image;
  if (is_plain_npy()) return Kind::array;
  about(name_, [&] { read_array(); });
  return table() != nullptr ? Kind::audio : array()->kind;
}

bool Input::is_signal() { return kind() == Kind::audio || (array() != nullptr && array()->rate > 0); }

Data Input::metadata() {
  Data data;
  data.kind = kind();
  if (const auto* wrapped = std::get_if<Wrapped>(&content_)) return wrapped->data.with_values({});
  if (array() != nullptr) return array()->with_values({});
  data.format = table() != nullptr ? table()->format() : format() != nullptr ? format()->name : "raw";
  if (table() != nullptr) data.stored_type = ElementType::float64;
  if (is_plain_npy()) data.stored_type = about(name_, [&] { return read_npy_header(*source_).layout.type; });
  return data;
}

void Input::reject_misplaced_options(Kind kind) {
  if (kind != Kind::audio && options_.channel.mode == ChannelChoice::listed) {
    throw Error(kind == Kind::image ? ErrorKind::usage : ErrorKind::input,
                kind == Kind::image ? codes::no_such_channel : codes::needs_rate,
                "is no signal, so its channels cannot be named or listed");
  }
  if (kind != Kind::audio && options_.iq && !(array() != nullptr && is_complex(array()->stored_type))) {
    throw Error(ErrorKind::input, kind == Kind::image ? codes::not_two_channels : codes::needs_rate,
                "is no signal, so it has no I and Q");
  }
  // Of two inputs, the options may be meant for only one.
  const Listener listener(options_);
  if (options_.time && table() == nullptr)
    listener.note("is not a table, so it has no column of times to name");
  if (options_.resample >= Resampling::cubic && !(table() != nullptr && table()->has_clock()))
    listener.note("has no column of times, so it is not resampled");
  if (kind == Kind::audio && options_.crop)
    throw Error(ErrorKind::input, codes::crop_of_audio, "is audio, which cannot be cropped");
  if (kind != Kind::audio && (options_.start || options_.duration))
    throw Error(ErrorKind::input, codes::span_of_image, "is not audio, so it has no start and no duration");
  if (kind == Kind::image && options_.rate > 0)
    throw Error(ErrorKind::input, codes::rate_of_image, "is an image, which has no sample rate");
}

std::unique_ptr<AudioReader> Input::open_signal(bool floating) {
  if (const std::optional<RawAudio>& raw = options_.raw_audio) {
    std::unique_ptr<AudioReader> reader = open_raw_audio(*source_, *raw, Listener(options_));
    return raw->is_iq ? read_as_iq(std::move(reader)) : std::move(reader);
  }
  if (table() != nullptr) return table()->signal(options_);
  if (array() == nullptr) return format()->open_audio(*source_, Listener(options_));
  Data& data = *array();
  if (!is_complex(data.stored_type)) return read_from_memory(std::move(data.values), data.rate, !floating);
  // A number picks one of several complex signals, and not I or Q.
  pick_from_array(data, std::exchange(options_.channel, {ChannelChoice::keep}));
  return read_complex(std::move(data.values), data.rate);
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
    if (const double rate = reader->format().rate; options_.rate > 0 && options_.rate != rate)
      Listener(options_).note({codes::rate_not_used, "has its own rate of " + rounded(rate, 8) + " Hz"});
    return select_audio(std::move(reader), options_, floating);
  });
}

std::unique_ptr<PageReader> Input::pages() {
  return about(name_, [&] {
    if (is_plain_npy() && !picks_one_channel(options_.channel)) {
      reject_misplaced_options(Kind::array);
      if (std::optional<PageSource> stack = npy_pages(*source_))
        return choose_pages(name_, std::move(*stack), options_);
    }
    if (kind() == Kind::audio) fail_page_of_audio();
    if (format() != nullptr && format()->open_stack != nullptr) {
      reject_misplaced_options(Kind::image);
      std::shared_ptr<RasterStack> stack = format()->open_stack(*source_, Listener(options_));
      return choose_pages(name_, image_pages(std::move(stack), format()->name, options_), options_);
    }
    // The whole file is loaded, and each page is cropped as it is handed out.
    const ReadOptions for_pages = options_;
    options_.page.reset();
    if (std::exchange(options_.crop, std::nullopt)) {
      options_.working_bytes = 0;
      options_.working_bytes_at = {};
    }
    return choose_pages(name_, pages_in_memory(load()), for_pages);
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
  data.format = is_array() ? metadata().format : format.container;
  data.values = collector.take();
  data.has_channel_axis = format.channels > 1 || options_.channel.mode == ChannelChoice::all;
  if (!data.has_channel_axis) data.values.resize({data.values.size()});
  data.rate = format.rate;
  data.labels = format.labels;
  data.stored_type = is_array() ? metadata().stored_type : block_type(format.encoding);
  return data;
}

Data Input::load_array() {
  read_array();
  reject_misplaced_options(Kind::array);
  Data data = array()->with_values(std::move(array()->values));
  pick_from_array(data, options_.channel);
  if (looks_like_colour(data.values.shape())) {
    Listener(options_).note("is " + format_shape(data.values.shape()) +
                            ", and its last axis looks like colour channels; to treat it as a picture, put "
                            "that axis first or save it as an image");
  }
  return data;
}

Data Input::load_image() {
  reject_misplaced_options(Kind::image);
  PagesAhead pages_ahead;
  RasterRequest request = request_for(options_);
  if (options_.threads != 1) request.pages_ahead = &pages_ahead;
  Data data = upright_image(format()->read_image(*source_, request), options_);
  data.format = format()->name;
  return data;
}

Data Input::load() {
  return about(name_, [&] {
    if (auto* wrapped = std::get_if<Wrapped>(&content_))
      return wrapped->data.with_values(std::move(wrapped->data.values));
    if (options_.page) return pages()->read(0);
    if (kind() == Kind::audio) return load_audio();
    Data data = kind() == Kind::array ? load_array() : load_image();
    if (options_.crop) crop_to(data, *options_.crop);
    return data;
  });
}

Description Input::describe_audio() {
  options_.channel = {ChannelChoice::all};
  AudioFormat format = stream(false)->format();
  if (format.container == "flac" && source_->is_regular_file())
    format.frames = selected_frames(joined_flac_frames(*source_), format.rate, options_);
  return {Kind::audio,
          is_array() ? metadata().format : format.container,
          std::string(is_array() ? name_of(metadata().stored_type) : name_of(format.encoding)),
          format.frames ? Shape{*format.frames} : Shape{},
          format.channels,
          format.rate};
}

Description Input::describe_image() {
  const Raster raster = format()->read_image(*source_, {.header_only = true, .listener = Listener(options_)});
  Shape shape =
      raster.orientation >= 5 ? Shape{raster.width, raster.height} : Shape{raster.height, raster.width};
  if (raster.pages > 1) shape.insert(shape.begin(), raster.pages);
  return {Kind::image, format()->name, std::string(name_of(raster.type)), shape, raster.channels};
}

Description Input::describe() {
  return about(name_, [&]() -> Description {
    if (const auto* wrapped = std::get_if<Wrapped>(&content_)) return description_of(wrapped->data);
    if (is_plain_npy()) {
      const RawArray layout = read_npy_header(*source_).layout;
      return {Kind::array, "npy", std::string(name_of(layout.type)), layout.shape};
    }
    if (kind() == Kind::array) return description_of(*array());
    return kind() == Kind::image ? describe_image() : describe_audio();
  });
}

Data load(const std::string& path, const ReadOptions& options) { return Input(path, options).load(); }

Description probe(const std::string& path, const ReadOptions& options) {
  return Input(path, options).describe();
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace phasor::io

#include "phasor/render/writer.hpp"

#include <algorithm>
#include <list>

#include "core/thread_pool.hpp"
#include "phasor/render/waveform.hpp"
#include "phasor/task.hpp"
#include "phasor/text.hpp"
#include "render/encoders.hpp"

namespace phasor::render {
namespace {

/// Below this, starting a thread takes longer than writing.
constexpr std::size_t least_bytes_for_a_thread = 1 << 20;

std::optional<Quantization> type_for(const Format& format, const WriterOptions& options) {
  if (options.as || !options.keeps_stored_type) return options.as;
  const ElementType stored = options.like->stored_type;
  if (stored == ElementType::boolean || stored == ElementType::float16) return std::nullopt;
  const bool takes_it = format.text ? is_integer(stored) : format.audio.has_value();
  return takes_it ? std::optional(Quantization{stored}) : std::nullopt;
}

/// A recording's go by its encoding, whatever its blocks were widened to on the way.
ElementType value_type_of(const WriterOptions& options, const ArrayView& block) {
  if (!options.is_recording) return block.type;
  io::AudioFormat stored;
  stored.encoding = options.audio.encoding;
  return stored.value_type();
}

}  // namespace

struct WriterOutput {
  Content needs;
  /// Empty for an output of the caller's own, which has `use`.
  std::optional<Target> target = {};
  std::function<void(const Result&)> use = {};
  /// The type that its numbers are converted to.
  std::optional<Quantization> type = {};
  std::size_t clipped = 0;
  /// Null if it waits for the whole result.
  std::unique_ptr<Encoder> encoder = {};
  std::optional<Task> saving = {};

  Result converted(const Result& result) {
    if (!type) return result;
    return quantized_counting(result, *type, [this](std::size_t count) { clipped += count; });
  }

  void save(const Result& whole) {
    target ? target->format.save(converted(whole), *target) : use(converted(whole));
  }

  /// Only a sink's own temporary file can be read back.
  bool is_file() const { return target && target->sink.is_readable(); }

  /// Arrays are written without the engine, so that the caller can go on using it.
  void start_saving(const Result& whole) {
    if (encoder || type || needs != Content::values || !whole.array || !target || !is_file()) return;
    ArrayView values = whole.array();
    if (values.size() * size_of(values.type) < least_bytes_for_a_thread) return;
    const Result array{.array = [values] { return values; }, .samples = whole.samples, .like = whole.like};
    saving.emplace([this, array] { save(array); }, target->engine.pool().size() > 1);
  }
};

struct Writer::State {
  WriterOptions options;
  /// The frames or pages so far.
  std::uint64_t count = 0;
  std::optional<Waveform> waveform = {};
  std::optional<io::AudioCollector> signal = {};
  AnyArray stack = {};
  Result whole = {};
  /// Their threads use the rest, so they must go first.
  std::list<WriterOutput> outputs = {};

  void gather_page(const ArrayView& page) {
    const std::size_t channels = options.like->has_channel_axis ? page.shape.front() : 1;
    if (count == 0) {
      Shape shape = page.shape;
      shape.insert(shape.end() - 2, options.pages.begin(), options.pages.end());
      stack = AnyArray(page.type, shape);
    }
    const std::size_t size = page.size() * size_of(page.type) / channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      std::copy_n(page.bytes() + channel * size, size,
                  stack.bytes() + (channel * checked_size(options.pages) + count) * size);
    }
  }

  Result gathered_signal() {
    AnyArray samples = signal ? signal->take() : AnyArray();
    if (!options.like->has_channel_axis) samples.resize({samples.size()});
    io::Data data = options.like->with_values(std::move(samples));
    data.rate = options.audio.rate;
    Result result = result_of_samples(std::move(data));
    result.figure = nullptr;
    if (waveform && count > 0) {
      result.figure = [this, &outline = *waveform] {
        Figure figure = outline.figure(options.audio.rate);
        figure.title = options.title;
        return figure;
      };
    }
    result.summary = [this] {
      const io::AudioFormat& audio = options.audio;
      const std::string_view type =
          options.is_recording ? name_of(audio.encoding) : name_of(options.like->stored_type);
      return std::vector<std::string>{
          options.title + ": " + rounded(static_cast<double>(count) / audio.rate) + " s, " +
          counted(audio.channels, "channel") + " at " + rounded(audio.rate, 8) + " Hz, " + std::string(type)};
    };
    return result;
  }

  void report_clipping() const {
    const auto worst = std::ranges::max_element(outputs, {}, &WriterOutput::clipped);
    if (worst == outputs.end() || !worst->type || worst->clipped == 0) return;
    Message message = saturation_message(worst->clipped, worst->type.value_or(Quantization{}));
    // Only a type that the caller chose comes with a scale that could be changed.
    if (!options.as) message.code = {};
    Listener(options).warn(message);
  }
};

Writer::Writer(WriterOptions options) : state_(new State{std::move(options)}) {
  const WriterOptions& given = state_->options;
  const bool has_samples = given.pieces == Pieces::blocks || given.pieces == Pieces::pages;
  if ((has_samples || given.keeps_stored_type) && !given.like)
    throw Error(ErrorKind::usage, "a writer of samples must be told what they are like");
}

Writer::Writer(Writer&& other) noexcept = default;
Writer::~Writer() = default;

void Writer::add(const Target& target) {
  const WriterOptions& options = state_->options;
  const Format& format = target.format;
  WriterOutput& output = state_->outputs.emplace_back();
  output.needs = format.content;
  output.target.emplace(target);
  output.type = type_for(format, options);
  // A complex type changes the layout of every format but raw audio.
  const bool is_reshaped = options.as && (options.as->pairs || is_complex(options.as->type)) &&
                           !(options.is_recording && format.audio);
  const bool is_one_page = options.pieces == Pieces::pages && options.pages.empty();
  if (format.open != nullptr && !is_reshaped && !is_one_page) output.encoder = format.open(target, options);
}

void Writer::add(Content needs, std::function<void(const Result& whole)> use) {
  WriterOutput& output = state_->outputs.emplace_back();
  output.needs = needs;
  output.use = std::move(use);
  output.type = needs == Content::text ? type_for(*format_named("csv"), state_->options) : state_->options.as;
}

bool Writer::streams() const {
  return std::ranges::any_of(state_->outputs,
                             [](const WriterOutput& output) { return output.encoder != nullptr; });
}

bool Writer::waits_for_figure() const {
  return std::ranges::count(state_->outputs, Content::drawing, &WriterOutput::needs) > 0;
}

bool Writer::waits_for_numbers() const {
  return std::ranges::any_of(state_->outputs, [](const WriterOutput& output) {
    return !output.encoder && output.needs != Content::drawing;
  });
}

double Writer::bytes_needed(double piece_bytes) const {
  const WriterOptions& options = state_->options;
  if (options.pieces == Pieces::pages) {
    const bool gathers = !options.pages.empty() && (waits_for_numbers() || waits_for_figure());
    return gathers ? piece_bytes * static_cast<double>(checked_size(options.pages)) : 0;
  }
  const bool gathers = options.audio.frames_are_exact && waits_for_numbers();
  return gathers ? piece_bytes * static_cast<double>(options.audio.frames.value_or(0)) : 0;
}

void Writer::append_rows(const Result& rows) {
  for (WriterOutput& output : state_->outputs) {
    if (output.encoder) output.encoder->append(output.converted(rows));
  }
}

void Writer::append_block(const ArrayView& block) {
  if (AnyArray copy; !block.is_contiguous()) return append_block(contiguous(block, copy));
  State& state = *state_;
  const WriterOptions& options = state.options;
  const ElementType type = value_type_of(options, block);
  // Sound takes a recording's own integers, so they are scaled only if another form asks.
  std::optional<AnyArray> scaled;
  const auto values = [&]() -> ArrayView {
    if (block.type == type) return block;
    return scaled ? *scaled : scaled.emplace(io::normalised(block, type));
  };
  const Result numbers{.table = [&] { return audio_table(values(), false, options.audio.rate, state.count); },
                       .array = values};
  const Result sound{.array = [&] { return block; }};
  for (WriterOutput& output : state.outputs) {
    const bool is_sound = output.target && output.target->format.audio && !output.type;
    if (output.encoder) output.encoder->append(is_sound ? sound : output.converted(numbers));
  }
  if (waits_for_figure())
    (state.waveform ? *state.waveform : state.waveform.emplace(options.audio.channels)).add(values());
  if (waits_for_numbers()) {
    const std::uint64_t frames = options.audio.frames_are_exact ? options.audio.frames.value_or(0) : 0;
    (state.signal ? *state.signal : state.signal.emplace(type, options.audio.channels, frames)).add(block);
  }
  state.count += block.shape.at(0);
}

void Writer::append_page(AnyArray page) {
  State& state = *state_;
  append_rows({.array = [&] { return page.view(); }});
  if (state.options.pages.empty()) {
    state.stack = std::move(page);
  } else if (state.count >= checked_size(state.options.pages)) {
    throw Error(ErrorKind::usage, "a writer got more pages than were announced");
  } else if (waits_for_numbers() || waits_for_figure()) {
    state.gather_page(page);
  }
  ++state.count;
}

void Writer::append(const Result& whole) {
  state_->whole = whole;
  for (WriterOutput& output : state_->outputs) output.start_saving(whole);
}

void Writer::finish() {
  State& state = *state_;
  const WriterOptions& options = state.options;
  if (options.pieces == Pieces::blocks) {
    if (state.count == 0) append_block({nullptr, options.audio.type, {0, options.audio.channels}});
    append(state.gathered_signal());
  } else if (options.pieces == Pieces::pages) {
    if (state.count < checked_size(options.pages))
      throw Error(ErrorKind::usage, "a writer got fewer pages than were announced");
    append(result_of_samples(options.like->with_values(std::move(state.stack)), options.title));
  }
  // Files come first: what goes to a stream cannot be taken back if one of them fails.
  for (const bool files : {true, false}) {
    for (WriterOutput& output : state.outputs) {
      if (output.is_file() != files || output.saving) continue;
      output.encoder ? output.encoder->finish() : output.save(state.whole);
    }
    for (WriterOutput& output : state.outputs) {
      if (files && output.saving) output.saving->wait();
    }
  }
  state.report_clipping();
}

}  // namespace phasor::render

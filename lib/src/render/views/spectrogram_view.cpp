#include "phasor/render/spectrogram_view.hpp"

#include <cmath>
#include <cstring>

#include "core/numeric.hpp"
#include "phasor/io/signal.hpp"
#include "phasor/io/table.hpp"
#include "phasor/render/signal_legend.hpp"
#include "phasor/spectrogram.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"
#include "render/views/spectrogram_drawing.hpp"

namespace phasor::render {
namespace {

struct SpectrogramRows {
  /// [frames, channels, width], or if `by_channel` [channels, frames, width]. It must outlive the table.
  ArrayView values;
  std::uint64_t first_frame;
  bool by_channel;
  bool has_channel_column;
};

io::Table tone_table(const SpectrogramStream& stream, const SignalLegend& legend,
                     const SpectrogramRows& rows) {
  const Shape& shape = rows.values.shape;
  const auto* values = rows.values.as<double>();
  const Axis frame_times = stream.times();
  const LevelScale scale = legend.scale(0);
  std::vector<std::uint64_t> channels;
  std::vector<double> times;
  std::vector<double> hertz;
  std::vector<double> levels;
  for (std::size_t i = 0; i < rows.values.size(); i += 2) {
    if (std::isnan(values[i])) continue;
    const std::size_t row = i / shape[2];
    const std::uint64_t frame = rows.first_frame + row / shape[1];
    channels.push_back(legend.number(row % shape[1]));
    times.push_back(frame_times.at(static_cast<double>(frame)));
    hertz.push_back(values[i]);
    levels.push_back(scale.level(values[i + 1]));
  }
  const SignalFormat& format = stream.format();
  return {times.size(),
          {io::column_of("channel", std::move(channels)), io::column_of("time_s", std::move(times)),
           tone_frequency_column(std::move(hertz), format.is_iq,
                                 format.frequencies(stream.options().framing.frame).step()),
           number_column(level_name(scale), std::move(levels))}};
}

std::string row_value_name(RowValues values, const LevelScale& scale) {
  switch (values) {
    case RowValues::power:
      return "power";
    case RowValues::librosa_mel:
      return "level_db";
    case RowValues::tensorflow_mel:
      return "log_magnitude";
    default:
      return level_name(scale);
  }
}

io::Table grid_table(const SpectrogramStream& stream, const SignalLegend& legend,
                     const SpectrogramRows& rows) {
  const Shape& shape = rows.values.shape;
  const std::size_t width = shape[2];
  std::vector<std::uint64_t> channels(shape[rows.by_channel ? 0 : 1]);
  std::vector<double> times(shape[rows.by_channel ? 1 : 0]);
  const Axis frame_times = stream.times();
  for (std::size_t channel = 0; channel < channels.size(); ++channel)
    channels[channel] = legend.number(channel);
  for (std::size_t frame = 0; frame < times.size(); ++frame)
    times[frame] = frame_times.at(static_cast<double>(rows.first_frame + frame));
  const std::size_t slow = shape[1] * width;
  const std::vector<double>& hertz = stream.frequencies();
  io::Table table{rows.values.size(),
                  {io::column_of("channel", std::move(channels), rows.by_channel ? slow : width),
                   io::column_of("time_s", std::move(times), rows.by_channel ? width : slow),
                   is_mel(stream.options().values) ? number_column("frequency_hz", hertz)
                                                   : io::column_of("frequency_hz", hertz)}};
  io::add_values(table, row_value_name(stream.options().values, legend.scale(0)), rows.values);
  return table;
}

/// The table of some of a stream's rows, in the order that they are stored in.
io::Table spectrogram_table(const SpectrogramStream& stream, const SignalLegend& legend,
                            const SpectrogramRows& rows) {
  io::Table table = stream.options().values == RowValues::tones ? tone_table(stream, legend, rows)
                                                                : grid_table(stream, legend, rows);
  if (!rows.has_channel_column) table.columns.erase(table.columns.begin());
  return table;
}

/// A waterfall shows this long, but no fewer frames than a terminal has columns.
constexpr double waterfall_s = 10;
constexpr double fewest_waterfall_frames = 200;
/// More than any terminal shows.
constexpr Size waterfall_size{400, 200};
/// The kept rows grow by an eighth at a time.
constexpr std::size_t kept_frames_per_spare = 8;

/// The gain goes to the samples, so that rows need no second pass.
std::unique_ptr<SpectrogramStream> scaled_spectrogram(Engine& engine, SignalFormat format,
                                                      SpectrogramOptions options, SignalLegend& legend) {
  legend.require_one_unit();
  LevelScale scale = legend.scale(0);
  if (std::ranges::any_of(legend.scales, [&](const LevelScale& other) { return other.gain != scale.gain; }))
    throw Error(ErrorKind::input, codes::mixed_units,
                "has channels with different gains, and a spectrogram takes one");
  format.full_scale /= std::exchange(scale.gain, 1);
  scale.is_iq = format.is_iq;
  legend.scales = {scale};
  if (scale.is_linear() && options.values == RowValues::decibels) options.values = RowValues::rms;
  return make_spectrogram(engine, format, options);
}

}  // namespace

struct SpectrogramView::State {
  State(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
        SignalLegend its_legend, SpectrogramNeeds its_needs)
      : legend(std::move(its_legend)),
        needs(std::move(its_needs)),
        stream(scaled_spectrogram(engine, format, options, legend)),
        has_channels(needs.channel_axis || format.signals() > 1) {
    const Size area = picture_area(legend.style.size.value_or(default_size({})));
    if (needs.figure) whole = drawing(area, 0);
    if (needs.figure && needs.samples && !is_mel(options.values))
      whole->expect(options.framing.count(*needs.samples));
    if (needs.waterfall) {
      const double frames = waterfall_s * format.rate / static_cast<double>(options.framing.hop);
      recent = drawing(waterfall_size,
                       static_cast<std::size_t>(std::clamp(frames, fewest_waterfall_frames, 1e12)));
    }
    allow_merging();
  }

  bool has_tones() const { return stream->options().values == RowValues::tones; }

  std::unique_ptr<SpectrogramDrawing> drawing(Size size, std::size_t last_frames) const {
    return has_tones() ? make_tone_plot(*stream, legend, last_frames)
                       : make_spectrogram_picture(*stream, legend, size, last_frames);
  }

  bool wants_only_figure() const { return whole && !recent && !needs.numbers && !needs.rows; }

  void allow_merging() const {
    if (wants_only_figure()) stream->allow_merging(whole->frames_per_column());
  }

  void take(const ArrayView& rows) {
    if (whole) whole->add(rows);
    if (recent) recent->add(rows);
    if (needs.rows) needs.rows(spectrogram_table(*stream, legend, {rows, frames, false, has_channels}));
    if (needs.numbers) keep(rows);
    frames = stream->times().count;
    allow_merging();
  }

  void keep(const ArrayView& rows) {
    const std::size_t total = frames + rows.shape[0];
    if (frames == 0) kept = AnyArray(rows.type, rows.shape);
    if (total > kept.shape()[0])
      kept.resize({total + total / kept_frames_per_spare, rows.shape[1], rows.shape[2]});
    const std::size_t frame_bytes = rows.shape[1] * rows.shape[2] * size_of(rows.type);
    std::memcpy(kept.bytes() + frames * frame_bytes, rows.data, rows.shape[0] * frame_bytes);
  }

  /// Puts the channels first, as the array has them.
  void arrange_kept() {
    kept.resize({frames, kept.shape()[1], kept.shape()[2]});
    if (has_tones()) return;
    if (kept.shape()[1] > 1) kept = transposed(kept, {1, 0, 2});
    kept.resize({stream->format().signals(), frames, kept.shape()[2]});
  }

  std::string facts() const {
    const SpectrogramOptions& options = stream->options();
    return duration_text(stream->samples(), stream->format().rate) + ", frames of " +
           std::to_string(options.framing.frame) + " samples every " + std::to_string(options.framing.hop) +
           (is_mel(options.values) ? ", " + counted(options.count, "mel band") : "");
  }

  static Result result_of(const std::shared_ptr<State>& state, const SpectrogramDrawing* drawing) {
    Result result;
    result.summary = [state, drawing] {
      std::vector<std::string> lines{state->legend.title + ": " + state->facts()};
      if (drawing != nullptr) lines.push_back("  " + drawing->summary());
      return lines;
    };
    if (drawing == nullptr) return result;
    result.figure = [state, drawing] {
      Figure figure = drawing->figure();
      figure.title = state->legend.title;
      figure.subtitle = state->facts();
      return figure;
    };
    return result;
  }

  SignalLegend legend;
  SpectrogramNeeds needs;
  std::unique_ptr<SpectrogramStream> stream;
  bool has_channels;
  std::unique_ptr<SpectrogramDrawing> whole;
  std::unique_ptr<SpectrogramDrawing> recent;
  AnyArray kept;
  std::uint64_t frames = 0;
  const StreamProcessor::Emit emit = [this](const ArrayView& rows) { take(rows); };
};

SpectrogramView::SpectrogramView(Engine& engine, const SignalFormat& format,
                                 const SpectrogramOptions& options, const SignalLegend& legend,
                                 const SpectrogramNeeds& needs)
    : state_(std::make_shared<State>(engine, format, options, legend, needs)) {}

SpectrogramView::~SpectrogramView() = default;

void SpectrogramView::add(const ArrayView& block) { state_->stream->process(block, state_->emit); }

void SpectrogramView::flush() {
  // Nobody waits for the rows of a figure, and its merged rows must not straddle its columns.
  if (!state_->wants_only_figure()) state_->stream->flush(state_->emit);
}

std::optional<Result> SpectrogramView::recent() const {
  if (!state_->recent || state_->frames == 0) return std::nullopt;
  return State::result_of(state_, state_->recent.get());
}

Result SpectrogramView::finish() {
  state_->stream->finish(state_->emit);
  Result result = State::result_of(state_, state_->whole.get());
  if (!state_->needs.numbers) return result;
  state_->arrange_kept();
  result.table = [state = state_] {
    return spectrogram_table(*state->stream, state->legend,
                             {state->kept, 0, !state->has_tones(), state->has_channels});
  };
  if (!state_->has_tones())
    result.array = [state = state_] {
      return state->has_channels ? state->kept.view() : entry_of(state->kept, 0);
    };
  return result;
}

double bytes_needed(const Engine& engine, const SpectrogramOptions& options, const SpectrogramNeeds& needs,
                    const SignalFormat& format, const Style& style) {
  double bytes = phasor::bytes_needed(engine, options, format, needs.samples);
  const std::size_t bins = format.frequencies(options.framing.frame).count;
  const bool has_tones = options.values == RowValues::tones;
  const auto width =
      static_cast<double>(has_tones || is_mel(options.values) ? std::min(options.count, bins) : bins);
  if (needs.figure && !has_tones) {
    // Up to four columns for each pixel and one that merges them, and then the pixels and their picture.
    const Size area = picture_area(style.size.value_or(default_size({})));
    const auto height = static_cast<double>(area.height);
    bytes += sizeof(float) * static_cast<double>(area.width) * (5 * std::min(width, height) + 2 * height);
  }
  if (!needs.numbers || !needs.samples) return bytes;
  const double rows = (static_cast<double>(*needs.samples) / static_cast<double>(options.framing.hop) + 1) *
                      static_cast<double>(format.signals());
  // Several channels are held twice while they are put first.
  const double copies = format.signals() > 1 && !has_tones ? 2 : 1 + 1.0 / kept_frames_per_spare;
  return bytes + copies * rows * width * (has_tones ? 2 * sizeof(double) : sizeof(float));
}

Result spectrogram_of(Engine& engine, io::AudioReader& reader, const SpectrogramOptions& options,
                      const SignalLegend& legend) {
  SpectrogramView view(engine, io::signal_format(reader.format()), options, legend);
  for (ArrayView block; (block = reader.next()).size() > 0;) view.add(block);
  return view.finish();
}

}  // namespace phasor::render

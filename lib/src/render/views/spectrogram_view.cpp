#include "phasor/render/spectrogram_view.hpp"

#include <cstring>

#include "core/numeric.hpp"
#include "phasor/io/signal.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"
#include "render/views/spectrogram_drawing.hpp"
#include "render/views/spectrogram_table.hpp"

namespace phasor::render {
namespace {

/// A waterfall shows this long, but no fewer frames than a terminal has columns.
constexpr double waterfall_s = 10;
constexpr double fewest_waterfall_frames = 200;
/// More than any terminal shows.
constexpr Size waterfall_size{400, 200};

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
    if (total > kept.shape()[0]) kept.resize({total + total / 8, rows.shape[1], rows.shape[2]});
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

Result spectrogram_of(Engine& engine, io::AudioReader& reader, const SpectrogramOptions& options,
                      const SignalLegend& legend) {
  SpectrogramView view(engine, io::signal_format(reader.format()), options, legend);
  for (ArrayView block; (block = reader.next()).size() > 0;) view.add(block);
  return view.finish();
}

}  // namespace phasor::render

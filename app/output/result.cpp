#include "output/result.hpp"

#include "phasor/render/waveform.hpp"

namespace phasor::app {
namespace {

render::Figure samples_figure(const io::Data& data) {
  const ArrayView values = data.values;
  if (data.rate > 0) {
    const std::size_t channels = values.size() / values.shape.back();
    render::Waveform waveform(channels);
    waveform.add(transposed({values.data, values.type, {channels, values.shape.back()}}, {1, 0}));
    return waveform.figure(data.rate);
  }
  const ArrayView plane = first_plane(values);
  if (plane.shape[0] == 1) {
    const Array<double> line(plane);
    return render::line_figure({0, static_cast<double>(line.size() - 1), "Sample"}, "Value",
                               {{"", 0, 1, {line.begin(), line.end()}}});
  }
  const auto [low, high] = render::value_range(plane);
  render::Picture picture = render::linear_picture(plane, low, high);
  picture.label = "Value";
  return image_figure(std::move(picture), "");
}

}  // namespace

render::Figure image_figure(render::Picture picture, const std::string& title) {
  const auto width = static_cast<double>(picture.width());
  const auto height = static_cast<double>(picture.height());
  return {.title = title,
          .x = {0, width, "x (px)"},
          .y = {height, 0, "y (px)"},
          .picture = std::move(picture),
          .aspect = std::clamp(width / height, 0.2, 5.0)};
}

Result result_of_samples(const io::Data& data, const std::string& title) {
  const ArrayView values = data.values;
  Result result{.array = [&data] { return data.values.view(); }, .samples = &data};
  if (data.rate > 0 && !is_complex(values.type)) {
    result.table = [&data, values] { return audio_table(values, true, data.rate, 0); };
  }
  const bool is_short =
      values.size() <= 256 && values.shape.size() <= 2 && data.kind == io::Kind::array && data.rate == 0;
  result.is_answer = is_short && values.shape.back() <= 16 && values.size() / values.shape.back() <= 24;
  if (!is_complex(values.type) && !result.is_answer) {
    result.figure = [&data, title] {
      render::Figure figure = samples_figure(data);
      figure.title = title;
      return figure;
    };
  }
  if (!result.is_answer) {
    result.summary = [values, title] {
      std::string line = title + ": " + format_shape(values.shape) + " " + std::string(name_of(values.type));
      if (!is_complex(values.type)) {
        const auto [low, high] = render::value_range(values);
        line += ", from " + rounded(low) + " to " + rounded(high);
      }
      return std::vector<std::string>{line, "Add -o FILE to save it."};
    };
  }
  return result;
}

Result answer_of(io::Table table) {
  return {.table = [table = std::move(table)] { return table; }, .is_answer = true};
}

Format format_like(const std::string& input_format, bool is_audio) {
  if (input_format == "hdr") return Format::tif;
  return format_named(input_format).value_or(is_audio ? Format::wav : Format::png);
}

io::Column time_column(std::size_t frames, double rate, std::uint64_t first_frame) {
  require_memory(static_cast<double>(frames) * sizeof(double));
  std::vector<double> times(frames);
  for (std::size_t i = 0; i < frames; ++i) times[i] = static_cast<double>(first_frame + i) / rate;
  return io::column_of("time_s", std::move(times));
}

io::Table audio_table(const ArrayView& samples, bool planar, double rate, std::uint64_t first_frame) {
  const std::size_t frames = planar ? samples.shape.back() : samples.shape.front();
  const std::size_t channels =
      planar ? (samples.shape.size() > 1 ? samples.shape.front() : 1) : samples.shape.back();
  io::Table table{frames, {time_column(frames, rate, first_frame)}};
  for (std::size_t channel = 0; channel < channels; ++channel) {
    table.columns.push_back(io::column_in("ch" + std::to_string(channel), samples,
                                          planar ? channel * frames : channel, frames,
                                          planar ? 1 : channels));
  }
  return table;
}

io::Table table_of(const Result& result, bool with_names) {
  if (result.table) {
    io::Table table = result.table();
    if (!with_names || !table.is_bare_grid()) return table;
  }
  ArrayView values = result.array();
  if (with_names || is_complex(values.type) || values.shape.size() > 2) {
    io::Table table = io::indexed_table(values.shape);
    io::add_values(table, "value", values);
    return table;
  }
  // A 1-D signal runs down the page, unless it came as a row of text.
  const io::Data* data = result.samples;
  const bool is_row = data != nullptr && data->is_text() && !data->is_column;
  if (values.shape.size() == 1 && !is_row) values.shape.push_back(1);
  return io::bare_grid(values);
}

}  // namespace phasor::app

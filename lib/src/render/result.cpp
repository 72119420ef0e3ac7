#include "phasor/render/result.hpp"

#include "phasor/render/formats.hpp"
#include "phasor/render/waveform.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"

namespace phasor::render {
namespace {

Figure samples_figure(const io::Data& data) {
  const ArrayView values = data.values;
  require_samples(values);
  if (data.rate > 0) {
    const std::size_t channels = values.size() / values.shape.back();
    Waveform waveform(channels);
    waveform.add(interleaved({values.data, values.type, {channels, values.shape.back()}}));
    return waveform.figure(data.rate);
  }
  const ArrayView plane = first_plane(values);
  if (plane.shape[0] == 1) {
    const Array<double> line(plane);
    return line_figure({0, static_cast<double>(line.size() - 1), "Sample"}, "Value",
                       {{"", 0, 1, {line.begin(), line.end()}}});
  }
  const auto [low, high] = value_range(plane);
  Picture picture = linear_picture(plane, low, high);
  picture.label = "Value";
  return image_figure(std::move(picture), "");
}

}  // namespace

Result result_of_samples(io::Data samples, const std::string& title) {
  if (samples.values.shape().empty()) samples.values.resize({1});
  const auto owner = std::make_shared<const io::Data>(std::move(samples));
  const io::Data& data = *owner;
  const ArrayView values = data.values;
  Result result{.array = [owner] { return owner->values.view(); }, .samples = owner};

  if (data.rate > 0 && !is_complex(values.type)) {
    result.table = [owner] { return audio_table(owner->values, true, owner->rate, 0); };
  }
  const bool is_short =
      values.size() <= 256 && values.shape.size() <= 2 && data.kind == io::Kind::array && data.rate == 0;
  result.is_answer = is_short && values.shape.back() <= 16 && values.size() <= 24 * values.shape.back();
  if (!is_complex(values.type) && !result.is_answer) {
    result.figure = [owner, title] {
      Figure figure = samples_figure(*owner);
      figure.title = title;
      return figure;
    };
  }
  if (!result.is_answer) {
    result.summary = [owner, values, title] {
      std::string line = title + ": " + format_shape(values.shape) + " " + std::string(name_of(values.type));
      if (!is_complex(values.type)) {
        const auto [low, high] = value_range(values);
        line += ", from " + rounded(low) + " to " + rounded(high);
      }
      return std::vector<std::string>{line};
    };
  }
  return result;
}

Result with_pages_of(Result result, const io::Data& image) {
  if (image.kind == io::Kind::image) result.like = std::make_shared<const io::Data>(image.with_values({}));
  return result;
}

Result answer_of(io::Table table) {
  return {.table = [table = std::move(table)] { return table; }, .is_answer = true};
}

std::string format_like(const std::string& input_format, bool is_audio) {
  if (input_format == "hdr" || input_format == "mrc") return "tif";
  const Format* same = format_named(input_format);
  return same != nullptr ? same->name : is_audio ? "wav" : "png";
}

io::Column time_column(std::size_t frames, double rate, std::uint64_t first_frame) {
  return io::column_of("time_s", time_axis(frames, rate, static_cast<double>(first_frame)).values());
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
  if (!result.array) throw Error(ErrorKind::usage, "this result has no numbers; save it as a figure");
  ArrayView values = result.array();
  if (with_names || is_complex(values.type) || values.shape.size() > 2) {
    io::Table table = io::indexed_table(values.shape);
    io::add_values(table, "value", values);
    return table;
  }
  // A 1-D signal runs down the page, unless it came as a row of text.
  const io::Data* data = result.samples.get();
  const bool is_row = data != nullptr && data->is_text() && !data->is_column;
  if (values.shape.size() == 1 && !is_row) values = {values.bytes(), values.type, {values.size(), 1}};
  return io::bare_grid(values);
}

}  // namespace phasor::render

#include "commands/polar_views.hpp"

#include "core/numeric.hpp"

namespace phasor::app {

PolarViews::PolarViews(const Job& job, const io::Data& input, Polar polar, const PolarOptions& options,
                       bool integer)
    : job_(job),
      input_(input),
      polar_(std::move(polar)),
      shape_(options.want_magnitude ? polar_.magnitude.shape() : polar_.phase.shape()),
      radians_(options.radians),
      turn_(options.range == PhaseRange::half ? 180 : 360),
      degrees_in_turn_(turn_) {
  if (options.radians) {
    turn_ /= degrees_per_radian;
    phase_name_ = "phase_rad";
    phase_label_ = "Phase (rad)";
  } else if (integer && options.range == PhaseRange::full) {
    turn_ = 256;
    phase_name_ = "phase_u8";
    phase_label_ = "Phase (256ths of a turn)";
  }
  if (options.range == PhaseRange::centered) lowest_ = -turn_ / 2;
}

render::Result PolarViews::magnitude() const { return result_for(Shown::magnitude); }
render::Result PolarViews::phase() const { return result_for(Shown::phase); }
render::Result PolarViews::both() const { return result_for(Shown::both); }

render::Result PolarViews::result_for(Shown shown) const {
  render::Result result{.picture = [this, shown] { return picture(shown, false); },
                        .figure = [this, shown] { return figure(shown); }};
  result.array = [this, shown] {
    if (shown != Shown::both) return (shown == Shown::magnitude ? polar_.magnitude : polar_.phase).view();
    Shape shape = shape_;
    shape.insert(shape.begin(), 2);
    stacked_ = AnyArray(polar_.magnitude.type(), shape);
    const AnyArray widened =
        polar_.phase.type() == stacked_.type() ? AnyArray() : converted(polar_.phase, stacked_.type()).values;
    const std::size_t half = polar_.magnitude.byte_size();
    std::copy_n(widened.size() > 0 ? widened.bytes() : polar_.phase.bytes(), half,
                std::copy_n(polar_.magnitude.bytes(), half, stacked_.bytes()));
    return stacked_.view();
  };
  // One plane alone prints as a bare grid.
  if (shown == Shown::both || input_.rate > 0 || shape_.size() > 2)
    result.table = [this, shown] { return table(shown); };
  if (shown == Shown::both) result.summary = [this] { return summary(); };
  return result;
}

io::Table PolarViews::table(Shown shown) const {
  const bool timed = input_.rate > 0 && shape_.size() == 1;
  io::Table table =
      timed ? io::Table{shape_[0], {render::time_column(shape_[0], input_.rate)}} : io::indexed_table(shape_);
  if (shown != Shown::phase) io::add_values(table, "magnitude", polar_.magnitude);
  if (shown != Shown::magnitude) io::add_values(table, phase_name_, polar_.phase);
  for (const io::FrequencyColumn& column : input_.frequencies)
    table.columns.push_back(io::column_of(column.name, column.values, column.by_row ? shape_.back() : 1));
  return table;
}

render::Picture PolarViews::picture(Shown shown, bool first_only) const {
  const auto part = [first_only](const AnyArray& values) {
    return first_only ? first_plane(values) : values.view();
  };
  const auto brightness = [&] {
    return render::magnitude_picture(part(polar_.magnitude), job_.settings.style.range_db);
  };
  if (shown == Shown::magnitude) return brightness();
  render::Picture hues = render::phase_picture(part(polar_.phase), lowest_, lowest_ + turn_);
  hues.label = phase_label_;
  return shown == Shown::phase ? std::move(hues) : render::combined(brightness(), std::move(hues));
}

render::Figure PolarViews::figure(Shown shown) const {
  const ArrayView plane = first_plane(shown == Shown::phase ? polar_.phase : polar_.magnitude);
  if (plane.shape[0] == 1) {
    const Array<double> line(plane);
    const double step = input_.rate > 0 ? 1 / input_.rate : 1;
    const double end = step * static_cast<double>(line.size() - 1);
    render::Figure figure = render::line_figure(
        input_.rate > 0 ? render::time_scale(0, end) : render::Scale{0, end, "Column"},
        shown == Shown::phase ? phase_label_ : "Magnitude", {{"", 0, step, {line.begin(), line.end()}}});
    figure.title = job_.name();
    return figure;
  }
  render::Figure figure = render::image_figure(picture(shown, true), job_.name());
  figure.subtitle = shown == Shown::both    ? "Phase as hue, magnitude as brightness"
                    : shown == Shown::phase ? "Phase"
                                            : "Magnitude";
  if (plane.size() < checked_size(shape_))
    figure.subtitle += ", the first of " + std::to_string(checked_size(shape_) / plane.size());
  return figure;
}

std::vector<std::string> PolarViews::summary() const {
  const auto [least, most] = render::value_range(polar_.magnitude);
  constexpr std::size_t bins = 36;
  const std::vector<double> weights = phase_histogram(polar_, bins, turn_);
  const auto heaviest = static_cast<double>(std::ranges::max_element(weights) - weights.begin());
  std::string line = job_.name() + ": " + format_shape(shape_) + ", magnitude from " + rounded(least) +
                     " to " + rounded(most);
  if (most > 0)
    line += ", most of it at " + rounded(heaviest * degrees_in_turn_ / bins) + " to " +
            rounded((heaviest + 1) * degrees_in_turn_ / bins) + " deg";
  return {line};
}

render::Result PolarViews::histogram(std::size_t bins) const {
  const std::vector<double> weights = phase_histogram(polar_, bins, turn_);
  const double turn = radians_ ? turn_ : degrees_in_turn_;
  const double step = turn / static_cast<double>(bins);
  std::vector<double> centres(bins);
  for (std::size_t bin = 0; bin < bins; ++bin)
    centres[bin] = (static_cast<double>(bin) + 0.5) * turn / static_cast<double>(bins);
  render::Result result = render::answer_of(
      {bins,
       {io::column_of(radians_ ? "angle_rad" : "angle_deg", centres), io::column_of("weight", weights)}});
  result.is_answer = bins <= 12;
  result.summary = [this] { return summary(); };
  result.figure = [=, this] {
    render::Figure figure = render::line_figure(
        {.from = 0, .to = turn, .label = radians_ ? "Angle (rad)" : "Angle (deg)", .in_degrees = !radians_},
        "Weight", {{"", step / 2, step, weights}});
    figure.y.from = 0;
    figure.title = job_.name();
    figure.subtitle = "Magnitude in " + counted(bins, "bin") + " of phase";
    return figure;
  };
  return result;
}

}  // namespace phasor::app

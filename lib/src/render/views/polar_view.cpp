#include "phasor/render/polar_view.hpp"

#include <algorithm>

#include "core/numeric.hpp"
#include "phasor/text.hpp"

namespace phasor::render {

class PolarReport : public std::enable_shared_from_this<PolarReport> {
 public:
  enum class Shown { magnitude, phase, both };

  PolarReport(Polar polar, PolarView view);

  Result result_for(Shown shown) const;
  Result histogram(std::size_t bins) const;

 private:
  io::Table table(Shown shown) const;
  Picture picture(Shown shown, bool first_only) const;
  Figure figure(Shown shown) const;
  std::vector<std::string> summary() const;

  Polar polar_;
  PolarView view_;
  Shape shape_;
  bool radians_;
  /// The phase's range, in its own unit.
  double lowest_ = 0;
  double turn_;
  double degrees_in_turn_;
  std::string phase_name_ = "phase_deg";
  std::string phase_label_ = "Phase (deg)";
  mutable AnyArray stacked_;
};

PolarReport::PolarReport(Polar polar, PolarView view)
    : polar_(std::move(polar)),
      view_(std::move(view)),
      shape_(polar_.magnitude.size() > 0 ? polar_.magnitude.shape() : polar_.phase.shape()),
      radians_(view_.options.radians),
      turn_(view_.options.range == PhaseRange::half ? 180 : 360),
      degrees_in_turn_(turn_) {
  if (radians_) {
    turn_ /= degrees_per_radian;
    phase_name_ = "phase_rad";
    phase_label_ = "Phase (rad)";
  } else if (is_integer(polar_.phase.type()) && view_.options.range == PhaseRange::full) {
    turn_ = 256;
    phase_name_ = "phase_u8";
    phase_label_ = "Phase (256ths of a turn)";
  }
  if (view_.options.range == PhaseRange::centered) lowest_ = -turn_ / 2;
}

Result PolarReport::result_for(Shown shown) const {
  if ((shown != Shown::phase && (polar_.magnitude.size() == 0 || polar_.magnitude.shape() != shape_)) ||
      (shown != Shown::magnitude && (polar_.phase.size() == 0 || polar_.phase.shape() != shape_))) {
    throw Error(ErrorKind::usage, "the magnitude or the phase that is to be shown was not computed");
  }
  const auto owner = shared_from_this();
  Result result{.picture = [this, owner, shown] { return picture(shown, false); },
                .figure = [this, owner, shown] { return figure(shown); }};
  result.array = [this, owner, shown] {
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
  if (shown == Shown::both || view_.rate > 0 || shape_.size() > 2)
    result.table = [this, owner, shown] { return table(shown); };
  if (shown == Shown::both) result.summary = [this, owner] { return summary(); };
  return result;
}

io::Table PolarReport::table(Shown shown) const {
  const bool timed = view_.rate > 0 && shape_.size() == 1;
  io::Table table =
      timed ? io::Table{shape_[0], {time_column(shape_[0], view_.rate)}} : io::indexed_table(shape_);
  if (shown != Shown::phase) io::add_values(table, "magnitude", polar_.magnitude);
  if (shown != Shown::magnitude) io::add_values(table, phase_name_, polar_.phase);
  for (const io::FrequencyColumn& column : view_.frequencies)
    table.columns.push_back(io::column_of(column.name, column.values, column.by_row ? shape_.back() : 1));
  return table;
}

Picture PolarReport::picture(Shown shown, bool first_only) const {
  const auto part = [first_only](const AnyArray& values) {
    return first_only ? first_plane(values) : values.view();
  };
  const auto brightness = [&] { return magnitude_picture(part(polar_.magnitude), view_.style.range_db); };
  if (shown == Shown::magnitude) return brightness();
  Picture hues = phase_picture(part(polar_.phase), lowest_, lowest_ + turn_);
  hues.label = phase_label_;
  return shown == Shown::phase ? std::move(hues) : combined(brightness(), std::move(hues));
}

Figure PolarReport::figure(Shown shown) const {
  const ArrayView plane = first_plane(shown == Shown::phase ? polar_.phase : polar_.magnitude);
  if (plane.shape[0] == 1) {
    const Array<double> line(plane);
    const double step = view_.rate > 0 ? 1 / view_.rate : 1;
    const double end = step * static_cast<double>(line.size() - 1);
    Figure figure = line_figure(view_.rate > 0 ? time_scale(0, end) : Scale{0, end, "Column"},
                                shown == Shown::phase ? phase_label_ : "Magnitude",
                                {{"", 0, step, {line.begin(), line.end()}}});
    figure.title = view_.title;
    return figure;
  }
  Figure figure = image_figure(picture(shown, true), view_.title);
  figure.subtitle = shown == Shown::both    ? "Phase as hue, magnitude as brightness"
                    : shown == Shown::phase ? "Phase"
                                            : "Magnitude";
  if (plane.size() < checked_size(shape_))
    figure.subtitle += ", the first of " + std::to_string(checked_size(shape_) / plane.size());
  return figure;
}

std::vector<std::string> PolarReport::summary() const {
  const auto [least, most] = value_range(polar_.magnitude);
  constexpr std::size_t bins = 36;
  const std::vector<double> weights = phase_histogram(polar_, bins, turn_);
  const auto heaviest = static_cast<double>(std::ranges::max_element(weights) - weights.begin());
  std::string line = view_.title + ": " + format_shape(shape_) + ", magnitude from " + rounded(least) +
                     " to " + rounded(most);
  if (most > 0)
    line += ", most of it at " + rounded(heaviest * degrees_in_turn_ / bins) + " to " +
            rounded((heaviest + 1) * degrees_in_turn_ / bins) + " deg";
  return {line};
}

Result PolarReport::histogram(std::size_t bins) const {
  const auto owner = shared_from_this();
  const std::vector<double> weights = phase_histogram(polar_, bins, turn_);
  const double turn = radians_ ? turn_ : degrees_in_turn_;
  const double step = turn / static_cast<double>(bins);
  std::vector<double> centres(bins);
  for (std::size_t bin = 0; bin < bins; ++bin)
    centres[bin] = (static_cast<double>(bin) + 0.5) * turn / static_cast<double>(bins);
  Result result = answer_of(
      {bins,
       {io::column_of(radians_ ? "angle_rad" : "angle_deg", centres), io::column_of("weight", weights)}});
  result.is_answer = bins <= 12;
  result.summary = [this, owner] { return summary(); };
  result.figure = [this, owner, turn, step, weights, bins] {
    Figure figure = line_figure(
        {.from = 0, .to = turn, .label = radians_ ? "Angle (rad)" : "Angle (deg)", .in_degrees = !radians_},
        "Weight", {{"", step / 2, step, weights}});
    figure.y.from = 0;
    figure.title = view_.title;
    figure.subtitle = "Magnitude in " + counted(bins, "bin") + " of phase";
    return figure;
  };
  return result;
}

PolarViews::PolarViews(Polar polar, PolarView view)
    : report_(std::make_shared<const PolarReport>(std::move(polar), std::move(view))) {}

Result PolarViews::magnitude() const { return report_->result_for(PolarReport::Shown::magnitude); }
Result PolarViews::phase() const { return report_->result_for(PolarReport::Shown::phase); }
Result PolarViews::both() const { return report_->result_for(PolarReport::Shown::both); }
Result PolarViews::histogram(std::size_t bins) const { return report_->histogram(bins); }

}  // namespace phasor::render

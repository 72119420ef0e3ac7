#include "phasor/render/transform_view.hpp"

#include <array>

#include "phasor/render/frequencies.hpp"
#include "phasor/text.hpp"

namespace phasor::render {
namespace {

class TransformReport {
 public:
  TransformReport(Engine& engine, Transform transform, TransformView view)
      : engine_(engine),
        transform_(std::move(transform)),
        view_(std::move(view)),
        part_(view_.part && has_bins() ? part_of(engine, transform_.bins, *view_.part) : AnyArray()) {}

  bool has_bins() const { return is_complex(transform_.bins.type()); }
  ArrayView values() const { return view_.part && has_bins() ? part_ : transform_.bins; }

  io::Table table() const {
    if (view_.as_grid && view_.part) return io::bare_grid(values());
    constexpr std::array names{"real", "imag", "magnitude", "power", "db", "phase_deg"};
    io::Table table = io::indexed_table(values().shape);
    add_frequency_columns(table, transform_.fy(), transform_.fx(), unit() == "Hz" ? "_hz" : "");
    io::add_values(table, view_.part ? names[static_cast<std::size_t>(*view_.part)] : "", values());
    return table;
  }

  Picture picture(bool first_only) const {
    const ArrayView all = shows_phase() ? part_ : transform_.bins;
    const ArrayView shown = first_only ? first_plane(all) : all;
    Picture half = shows_phase() ? phase_picture(shown, -180, 180)
                                 : decibel_picture(engine_, shown, view_.style.range_db);
    if (shows_phase()) half.label = "Phase (deg)";
    return unfolded(engine_, std::move(half), {transform_.height, transform_.width});
  }

  Figure figure() const {
    const ArrayView bins = first_plane(transform_.bins);
    Figure figure = bins.shape[0] == 1
                        ? line(bins)
                        : plane_figure(picture(true), transform_.down.centred_spectrum(transform_.height),
                                       transform_.across.centred_spectrum(transform_.width), view_.style);
    figure.title = view_.title;
    figure.subtitle = (transform_.height < bins.shape[0] ? "FFT of each row, " : "2-D FFT, ") +
                      format_shape({bins.shape[0], transform_.width});
    if (bins.size() < transform_.bins.size())
      figure.subtitle += ", the first of " + std::to_string(transform_.bins.size() / bins.size());
    return figure;
  }

  std::vector<std::string> summary() const {
    std::complex<double> zero;
    transform_.bins.view().read(0, 1, &zero);
    const std::vector<StrongBin> strongest = strongest_bins(transform_, 3);
    std::vector<std::string> lines{view_.title + ": " + format_shape(transform_.bins.shape()) + " bins, " +
                                   rounded(std::max(2 * power_to_db(std::abs(zero)), lowest_db)) +
                                   " dB at zero frequency" + (strongest.empty() ? "" : ", then")};
    for (const StrongBin& bin : strongest) {
      const std::string row = transform_.height == 1
                                  ? "row " + std::to_string(bin.row)
                                  : "fy " + rounded(transform_.fy().at(static_cast<double>(bin.row)));
      lines.push_back("  " + rounded(power_to_db(bin.power)) + " dB at " + row + ", fx " +
                      rounded(transform_.fx().at(static_cast<double>(bin.column))) + " " + unit());
    }
    return lines;
  }

 private:
  bool shows_phase() const { return view_.part == Part::phase; }
  const std::string& unit() const { return transform_.across.frequency_unit; }

  Figure line(const ArrayView& bins) const {
    constexpr double usual_range_db = 140;  // all that single precision holds
    const Array<double> values =
        part_of(engine_, bins, shows_phase() ? Part::phase : Part::db).take<double>();
    const double step = transform_.fx().step();
    Figure figure = line_figure(limited_scale(view_.style, step, transform_.across.rate / 2, unit()),
                                shows_phase() ? "Phase (deg)" : "Magnitude (dB)",
                                {{"", 0, step, {values.begin(), values.end()}}});
    if (!shows_phase())
      figure.y.from = std::max(figure.y.from, figure.y.to - view_.style.range_db.value_or(usual_range_db));
    return figure;
  }

  Engine& engine_;
  Transform transform_;
  TransformView view_;
  AnyArray part_;
};

}  // namespace

Result view_of(Engine& engine, Transform transform, const TransformView& view) {
  require_samples(transform.bins);
  constexpr std::size_t most_in_answer = 10;
  const auto report = std::make_shared<const TransformReport>(engine, std::move(transform), view);
  Result result{.table = [report] { return report->table(); },
                .array = [report] { return report->values(); },
                .is_answer = report->values().size() <= most_in_answer};
  if (!report->has_bins()) return result;
  result.picture = [report] { return report->picture(false); };
  result.figure = [report] { return report->figure(); };
  result.summary = [report] { return report->summary(); };
  return result;
}

}  // namespace phasor::render

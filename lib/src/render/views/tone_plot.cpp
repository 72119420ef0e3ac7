#include <deque>

#include "core/numeric.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"
#include "render/views/spectrogram_drawing.hpp"

namespace phasor::render {
namespace {

/// More dots than these would only cover each other.
constexpr std::size_t most_tone_dots = 20000;
/// The ripples of the noise in a pause are peaks too, but would hide the tones in a cloud of dots.
constexpr double usual_tone_range_db = 50;

class TonePlot final : public SpectrogramDrawing {
 public:
  TonePlot(const SpectrogramStream& stream, const SignalLegend& legend, std::size_t last_frames)
      : stream_(stream),
        legend_(legend),
        limits_(spectrogram_frequency_scale(stream, legend.style)),
        last_frames_(last_frames) {}

  void add(const ArrayView& rows) override {
    const auto* values = rows.as<double>();
    const std::size_t tones = rows.shape[2] / 2;
    for (std::size_t row = 0; row < rows.shape[0]; ++row, ++frames_) {
      for (std::size_t i = 0; i < rows.shape[1] * tones; ++i, values += 2) {
        if (frames_ % stride_ == 0 && !std::isnan(values[0]))
          dots_.push_back({frames_, i / tones, values[0], values[1]});
      }
      while (!dots_.empty() && dots_.front().frame < first_frame()) dots_.pop_front();
      if (dots_.size() < most_tone_dots || dots_.front().frame == dots_.back().frame) continue;
      stride_ *= 2;
      std::erase_if(dots_, [this](const Dot& dot) { return dot.frame % stride_ != 0; });
    }
  }

  Figure figure() const override {
    const Axis times = stream_.times();
    Figure figure{.x = time_scale(times.at(static_cast<double>(first_frame()) - 0.5),
                                  times.at(static_cast<double>(frames_) - 0.5)),
                  .y = limits_};
    for (std::size_t channel = 0; channel < stream_.format().signals(); ++channel)
      figure.series.push_back({series_name(legend_, channel)});
    if (dots_.empty()) return figure;

    const double weakest =
        loudest().power / std::pow(10, legend_.style.range_db.value_or(usual_tone_range_db) / 10);
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const Dot& dot : dots_) {
      if (dot.power < weakest) continue;
      figure.series[dot.channel].dots_x.push_back(times.at(static_cast<double>(dot.frame)));
      figure.series[dot.channel].values.push_back(dot.hertz);
      low = std::min(low, dot.hertz);
      high = std::max(high, dot.hertz);
    }
    // The scale closes in on the tones, down to the accuracy of their fit.
    const double margin = std::max((high - low) / 16, bin_hz() / 50);
    const double from = std::max(limits_.from, low - margin);
    const double to = std::min(limits_.to, high + margin);
    if (from < to) figure.y = frequency_scale(from, to, limits_.logarithmic);
    return figure;
  }

  std::string summary() const override {
    if (dots_.empty()) return "no tone";
    const Dot dot = loudest();
    return "loudest " + level_text(legend_, dot.channel, dot.power) + " at " +
           hertz_text(dot.hertz, bin_hz()) + ", " +
           rounded(stream_.times().at(static_cast<double>(dot.frame))) + " s";
  }

 private:
  struct Dot {
    std::uint64_t frame;
    std::size_t channel;
    double hertz;
    double power;
  };

  Dot loudest() const { return std::ranges::max(dots_, {}, &Dot::power); }
  double bin_hz() const { return stream_.format().frequencies(stream_.options().framing.frame).step(); }
  std::uint64_t first_frame() const {
    return last_frames_ > 0 && frames_ > last_frames_ ? frames_ - last_frames_ : 0;
  }

  const SpectrogramStream& stream_;
  const SignalLegend& legend_;
  Scale limits_;
  std::size_t last_frames_;
  std::deque<Dot> dots_;
  std::uint64_t frames_ = 0;
  /// Only every so many frames have dots.
  std::uint64_t stride_ = 1;
};

}  // namespace

std::unique_ptr<SpectrogramDrawing> make_tone_plot(const SpectrogramStream& stream,
                                                   const SignalLegend& legend, std::size_t last_frames) {
  return std::make_unique<TonePlot>(stream, legend, last_frames);
}

}  // namespace phasor::render

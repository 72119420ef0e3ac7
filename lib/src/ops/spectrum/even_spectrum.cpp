#include "ops/spectrum/even_spectrum.hpp"

#include <bit>
#include <numeric>

#include "phasor/stream.hpp"

namespace phasor {
namespace {

/// A fade of a fiftieth of a frame keeps the splatter of a cut within about a hundred bins.
constexpr std::size_t frames_per_fade = 50;
/// Nor does it take more than a tenth of a short piece.
constexpr std::size_t pieces_per_fade = 10;
/// An end that is this much louder than the rest is an event, such as the start of an impulse response, and
/// no cut through steady sound. Fading would lose it.
constexpr double event_ratio = 3;
/// Fading changes noise by less than this.
constexpr double splatter_ratio = 1.25;
/// Padding a clip this many times lets the edges of bands fall between its own bins.
constexpr std::size_t clip_padding = 4;

std::size_t padded_clip_length(std::size_t samples, std::size_t frame) {
  return std::min(frame, std::bit_ceil(clip_padding * samples));
}

/// One signal of a piece: a channel, or the two parts of a complex one.
class PieceSignal {
 public:
  PieceSignal(Array<double>& piece, const SignalFormat& format, std::size_t signal)
      : values_(piece.data() + signal),
        count_(piece.shape()[0]),
        stride_(format.channels),
        parts_(format.is_iq ? 2 : 1) {}

  /// Applies the weights, having taken out the mean and perhaps the slope. Returns the energy of the mean.
  double centre_and_weigh(std::span<const double> weights, bool removes_slope) {
    const auto weighted_sum = [&](const auto& term) {
      double sum = 0;
      for (std::size_t i = 0; i < count_; ++i) sum += square(weights[i]) * term(i);
      return sum;
    };
    const double total = weighted_sum([](std::size_t) { return 1.0; });
    const double middle = weighted_sum([](std::size_t i) { return static_cast<double>(i); }) / total;
    const auto place = [middle](std::size_t i) { return static_cast<double>(i) - middle; };
    double mean_energy = 0;
    for (std::size_t part = 0; part < parts_; ++part) {
      const double mean = weighted_sum([&](std::size_t i) { return at(i, part); }) / total;
      const double slope = removes_slope && count_ > 1
                               ? weighted_sum([&](std::size_t i) {
                                   return (at(i, part) - mean) * place(i);
                                 }) / weighted_sum([&](std::size_t i) { return square(place(i)); })
                               : 0;
      for (std::size_t i = 0; i < count_; ++i)
        at(i, part) = (at(i, part) - mean - slope * place(i)) * weights[i];
      mean_energy += square(mean) * total;
    }
    mean_square_ = energy(0, count_) / total;
    return mean_energy;
  }

  /// Softens the ends that cut through steady sound, and gives the energy that this takes back to the rest.
  void fade(std::size_t length, bool at_start, bool at_end) {
    const double before = energy(0, count_);
    const auto is_cut = [&](std::size_t first) {
      return energy(first, first + length) <= event_ratio * mean_square_ * static_cast<double>(length);
    };
    const bool fades_in = at_start && is_cut(0);
    const bool fades_out = at_end && is_cut(count_ - length);
    for (std::size_t i = 0; i < length; ++i) {
      const double gain = raised_cosine((static_cast<double>(i) + 0.5) / static_cast<double>(length));
      if (fades_in) scale(i, gain);
      if (fades_out) scale(count_ - 1 - i, gain);
    }
    const double after = energy(0, count_);
    const double gain = after > 0 ? std::sqrt(before / after) : 1;
    for (std::size_t i = 0; i < count_; ++i) scale(i, gain);
  }

 private:
  double& at(std::size_t i, std::size_t part) const { return values_[i * stride_ + part]; }
  void scale(std::size_t i, double gain) const {
    for (std::size_t part = 0; part < parts_; ++part) at(i, part) *= gain;
  }
  double energy(std::size_t first, std::size_t end) const {
    double sum = 0;
    for (std::size_t part = 0; part < parts_; ++part) {
      for (std::size_t i = first; i < end; ++i) sum += square(at(i, part));
    }
    return sum;
  }

  double* values_;
  std::size_t count_;
  std::size_t stride_;
  std::size_t parts_;
  double mean_square_ = 0;
};

/// Takes the faded spectrum wherever the plain one, which is exact for noise, holds mostly the splatter of a
/// cut through some strong tone. They are compared over `width` bins at a time.
void remove_splatter(Array<double>& plain, const Array<double>& faded, std::size_t width) {
  const std::size_t bins = plain.shape()[1];
  for (std::size_t signal = 0; signal < plain.shape()[0]; ++signal) {
    for (std::size_t first = 0; first < bins; first += width) {
      const std::size_t count = std::min(width, bins - first);
      const auto sum = [&](const Array<double>& energy) {
        return std::accumulate(energy.row(signal) + first, energy.row(signal) + first + count, 0.0);
      };
      if (sum(plain) > splatter_ratio * sum(faded))
        std::copy_n(faded.row(signal) + first, count, plain.row(signal) + first);
    }
  }
}

}  // namespace

double PowerShares::between(std::size_t channel, double low_hz, double high_hz) const {
  // The first and last bins of a real signal are half as wide.
  const double overhang = is_two_sided ? 0.5 : 0;
  const double start = -overhang;
  const double end = static_cast<double>(frequencies.count - 1) + overhang;
  const double from = std::clamp(frequencies.index_of(low_hz), start, end);
  const double to = std::clamp(frequencies.index_of(high_hz), start, end);
  double sum = 0;
  for (auto bin = static_cast<std::size_t>(std::floor(from + 0.5)); bin < frequencies.count; ++bin) {
    const double left = std::max(start, static_cast<double>(bin) - 0.5);
    const double right = std::min(end, static_cast<double>(bin) + 0.5);
    if (left >= to) break;
    sum += power.row(channel)[bin] * (std::min(to, right) - std::max(from, left)) / (right - left);
  }
  return sum;
}

void PowerShares::apply(Weighting weighting) {
  if (weighting == Weighting::none) return;
  for (std::size_t bin = 0; bin < frequencies.count; ++bin) {
    const double gain = weighting_gain(weighting, frequencies.at(static_cast<double>(bin)));
    for (std::size_t i = bin; i < power.size(); i += frequencies.count) power[i] *= gain;
  }
}

EvenSpectrum::EvenSpectrum(Engine& engine, const SignalFormat& format, std::size_t frame, Detrend detrend)
    : engine_(engine),
      format_(format),
      hop_(frame - frame / 2),
      detrend_(detrend),
      sums_(
          engine, format,
          {.framing = {2 * hop_, hop_, true}, .detrend = detrend, .own_window = [this] { return window(); }}),
      head_(ElementType::float64, format.channels) {}

double EvenSpectrum::bytes_for(const Engine& engine, const SignalFormat& format, std::size_t frame,
                               std::uint64_t samples) {
  const std::size_t hop = frame - frame / 2;
  const std::size_t piece = std::min<std::uint64_t>(frame, samples);
  const std::size_t length = piece < frame ? padded_clip_length(piece, frame) : frame;
  const auto channels = static_cast<double>(format.channels);
  // The head, the window and a piece's weights; and the spectra of the head and of the unfaded tail.
  const double doubles = (StreamBuffer::headroom * channels / 2 + 2) * static_cast<double>(piece) +
                         channels * static_cast<double>(length);
  return PowerSums::bytes_for(engine, format, {{frame, hop, true}}, samples) + doubles * sizeof(double) +
         clip_power_bytes(engine, format, piece, {.padded_length = length});
}

const std::vector<double>& EvenSpectrum::window() {
  if (window_.empty()) window_ = power_complementary_window(frame());
  return window_;
}

void EvenSpectrum::add(const ArrayView& block) {
  sums_.transform().add(block);
  const std::size_t count = frames_of(block, format_.channels);
  head_.append(block, 0, std::min(count, hop_ - head_.size()));
  samples_ += count;
}

Array<double> EvenSpectrum::energy_of(Array<double> piece, Piece kind, std::size_t length) {
  const std::size_t count = piece.shape()[0];
  std::vector<double> weights(count, 1);
  if (kind != Piece::clip)
    std::copy_n(window().data() + (kind == Piece::head ? hop_ : 0), hop_, weights.begin());
  // An offset would splatter at a cut, so it is taken out here and put back in its own bin.
  std::vector<double> offsets;
  std::vector<PieceSignal> signals;
  for (std::size_t signal = 0; signal < format_.signals(); ++signal)
    offsets.push_back(
        signals.emplace_back(piece, format_, signal).centre_and_weigh(weights, detrend_ == Detrend::linear));
  const FrameOptions whole{
      .window = Window::none, .padded_length = length, .is_precise = sums_.transform().is_precise()};
  Array<double> energy = clip_power(engine_, format_, piece, whole);
  if (const std::size_t fade = std::min(frame() / frames_per_fade, count / pieces_per_fade); fade > 0) {
    for (PieceSignal& signal : signals) signal.fade(fade, kind != Piece::tail, kind != Piece::head);
    remove_splatter(energy, clip_power(engine_, format_, piece, whole), 2 * length / fade);
  }
  for (double& value : energy) value *= square(static_cast<double>(count)) / static_cast<double>(length);
  for (std::size_t signal = 0; signal < offsets.size() && detrend_ == Detrend::none; ++signal)
    energy.row(signal)[format_.is_iq ? length / 2 : 0] +=
        (format_.is_iq ? 1 : 2) * offsets[signal] / square(format_.full_scale);
  return energy;
}

PowerShares EvenSpectrum::shares_of(Array<double> energy, std::size_t length, std::uint64_t samples) const {
  for (double& value : energy) value /= static_cast<double>(samples);
  return {std::move(energy), format_.frequencies(length),
          format_.rate / static_cast<double>(std::min<std::uint64_t>(length, samples)), format_.is_iq};
}

PowerShares EvenSpectrum::shares_of_clip(Array<double> clip) {
  const std::size_t count = clip.shape()[0];
  const std::size_t length = padded_clip_length(count, frame());
  return shares_of(energy_of(std::move(clip), Piece::clip, length), length, count);
}

PowerShares EvenSpectrum::latest() {
  sums_.transform().flush();
  return shares_of_clip(sums_.transform().waiting());
}

PowerShares EvenSpectrum::finish(double least, bool with_ends) {
  FrameTransform& transform = sums_.transform();
  transform.finish();
  transform.require_signal(least);
  if (transform.frames() == 0) return shares_of_clip(transform.waiting());

  Array<double> energy;
  if (with_ends) {
    energy = energy_of(Array<double>(head_.held()), Piece::head, frame());
    add_scaled(energy, energy_of(transform.waiting(), Piece::tail, frame()));
  }
  // A tile's powers are those of tones, which are divided by the window's sum.
  const double weight_sum = std::accumulate(window().begin(), window().end(), 0.0);
  add_scaled(energy, sums_.take(), square(weight_sum) / static_cast<double>(frame()));
  return shares_of(std::move(energy), frame(), samples_);
}

}  // namespace phasor

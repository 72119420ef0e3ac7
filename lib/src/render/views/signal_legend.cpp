#include <cctype>
#include <limits>

#include "core/numeric.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// Bytes beyond ASCII are parts of letters such as µ.
bool is_name_letter(char byte) {
  return std::isalpha(static_cast<unsigned char>(byte)) != 0 || (byte & 0x80) != 0;
}
bool is_name_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Words joined by underscores, so that a name can neither break a table nor be a spreadsheet's formula.
std::string words_in_name(std::string_view text) {
  std::string name;
  bool follows_gap = false;
  for (const char byte : printable(text)) {
    const bool is_kept = is_name_letter(byte) || is_name_digit(byte);
    if (is_kept && follows_gap && !name.empty()) name += '_';
    if (is_kept) name += byte;
    follows_gap = !is_kept;
  }
  return name;
}

}  // namespace

std::size_t SignalLegend::number(std::size_t channel) const {
  return channel < labels.size() ? labels[channel].number : channel;
}

std::string SignalLegend::name(std::size_t channel) const {
  std::string numbered = "ch" + std::to_string(number(channel));
  if (channel >= labels.size() || !scale(channel).is_linear()) return numbered;
  const std::string own = words_in_name(labels[channel].name);
  const auto namesakes =
      std::ranges::count(labels, own, [](const ChannelLabel& label) { return words_in_name(label.name); });
  return own.empty() ? numbered : namesakes > 1 ? own + "_" + numbered : own;
}

LevelScale SignalLegend::scale(std::size_t channel) const {
  return scales.empty() ? LevelScale{} : scales[std::min(channel, scales.size() - 1)];
}

void SignalLegend::require_one_unit() const {
  for (const LevelScale& other : scales) {
    if (unit_in_name(other.unit) == unit_in_name(scales.front().unit)) continue;
    throw Error(
        ErrorKind::input, codes::mixed_units,
        "has channels in " + scales.front().unit + " and in " + other.unit + ", which cannot share a column");
  }
}

std::string unit_in_name(const std::string& unit, int exponent) {
  std::string plain = unit;
  for (const auto& [sign, spelling] : {std::pair<std::string_view, const char*>{"²", "2"},
                                       {"³", "3"},
                                       {"·", " "},
                                       {"°", "deg"},
                                       {"µ", "u"},
                                       {"μ", "u"},
                                       {"%", "percent"},
                                       {"^-", ""},
                                       {"^", ""},
                                       {"**", ""}}) {
    for (std::size_t at = 0; (at = plain.find(sign)) != std::string::npos;)
      plain.replace(at, sign.size(), spelling);
  }
  plain = words_in_name(plain);
  if (exponent == 1) return plain;
  std::vector<std::string> factors;
  for (std::string_view factor : split(plain, '_')) {
    // No unit has an exponent of two digits.
    const bool has_exponent = factor.size() > 1 && is_name_digit(factor.back());
    const int own = has_exponent ? factor.back() - '0' : 1;
    if (has_exponent) factor.remove_suffix(1);
    factors.push_back(std::string(factor) + (factor == "1" ? "" : std::to_string(own * exponent)));
  }
  return joined(factors, "_");
}

std::string decibels_in_name(const LevelScale& scale) { return scale.is_spl ? "db_spl" : "dbfs"; }

std::string level_name(const LevelScale& scale) {
  return scale.is_linear() ? "rms_" + unit_in_name(scale.unit) : "level_" + decibels_in_name(scale);
}

io::Column number_column(const std::string& name, std::vector<double> values) {
  const bool needs_double = std::ranges::any_of(values, [](double value) {
    using Limits = std::numeric_limits<float>;
    return std::abs(value) > Limits::max() || (value != 0 && std::abs(value) < Limits::min());
  });
  io::Column column = needs_double ? io::column_of(name, std::move(values))
                                   : io::column_of(name, std::vector<float>(values.begin(), values.end()));
  column.optional = true;
  return column;
}

io::Column tone_frequency_column(std::vector<double> hertz, bool is_iq, double bin_hz) {
  if (!is_iq) return number_column("frequency_hz", std::move(hertz));
  const auto places = static_cast<int>(std::max(0.0, std::ceil(3 - std::log10(bin_hz))));
  for (double& value : hertz) value = round_to_places(value, places);
  return io::column_of("frequency_hz", std::move(hertz));
}

std::string tenths(double value) { return rounded(round_to_places(value, 1), 8); }

std::string level_text(const SignalLegend& legend, std::size_t channel, double power) {
  const LevelScale scale = legend.scale(channel);
  if (scale.is_linear()) return rounded(scale.level(power), 3) + " " + scale.unit + " RMS";
  return tenths(scale.level(power)) + (scale.is_spl ? " dB SPL" : " dBFS");
}

std::string hertz_text(double hertz, double bin_hz) {
  const double size = std::abs(hertz);
  const int digits =
      std::max(size < 1000 ? 4 : 5, static_cast<int>(std::log10(std::max(1.0, size / bin_hz))) + 2);
  return size < 1e5   ? rounded(hertz, digits) + " Hz"
         : size < 1e6 ? rounded(hertz / 1e3, digits) + " kHz"
                      : rounded(hertz / 1e6, digits) + " MHz";
}

std::string smoothing_text(double per_octave) {
  return per_octave > 0 ? ", smoothed over 1/" + rounded(per_octave) + " octave" : "";
}

std::string weighting_text(Weighting weighting) {
  return weighting == Weighting::none ? "" : weighting == Weighting::a ? ", A-weighted" : ", C-weighted";
}

std::string duration_text(std::uint64_t samples, double rate) {
  return rounded(static_cast<double>(samples) / rate) + " s at " + rounded(rate, 8) + " Hz";
}

}  // namespace phasor::render

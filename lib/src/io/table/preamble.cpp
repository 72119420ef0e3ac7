#include "io/table/preamble.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/table/headings.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

enum class Setting { step, rate, time_unit };

/// As key_of spells them.
constexpr auto known_keys = std::to_array<std::pair<Setting, std::string_view>>({
    {Setting::step,
     " sampleinterval samplinginterval sampleperiod samplingperiod timeinterval timestep increment "
     "xincrement xincr xinc tinc"
     " timeincrement wfincrement deltax deltat dt hresolution intervalbetweensamples "},
    {Setting::rate,
     " samplerate samplingrate samplefrequency samplingfrequency samplingfreq samplefreq scanrate "
     "samplespersecond"
     " acquisitionrate outputdatarate odr rate fs "},
    {Setting::time_unit, " horizontalunits horizontalunit hunit xunit xunits xunitlabel timeunit timeunits "},
});

/// Audacity's words for exports whose lines are not one frame of samples each, and the choice that avoids
/// them.
constexpr auto unreadable_exports = std::to_array<std::pair<std::string_view, const char*>>({
    {"on db scale",
     "holds levels in decibels, which have lost the samples' signs; export it on a linear scale"},
    {"on alternate lines", "has its channels on alternate lines; export it with both on the same line"},
    {"left channel first", "has one channel after the other; export it with both on the same line"},
});

void reject_unreadable_export(std::span<const HeadRow> rows) {
  for (const HeadRow& row : rows) {
    for (const auto& [phrase, cause] : unreadable_exports) {
      if (lowercase(row.text).find(phrase) != std::string::npos) throw Error(ErrorKind::input, cause);
    }
  }
}

struct KeyedText {
  Setting setting;
  /// From a key such as "Sample rate (kHz)".
  std::string unit;
  /// What follows the key in its own cell.
  std::string_view value;
};

std::optional<KeyedText> keyed_text(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(":=");
  const std::size_t end =
      std::min(mark != std::string_view::npos ? mark : cell.find_first_of("0123456789"), cell.size());
  const ChannelLabel key = label_of_heading(trimmed(cell.substr(0, end)));
  for (const auto& [setting, keys] : known_keys) {
    if (is_among(key_of(key.name), keys))
      return KeyedText{setting, key.unit, trimmed(cell.substr(end == mark ? end + 1 : end))};
  }
  return std::nullopt;
}

/// The hertz in "kHz", "MSa/s" or "sps".
std::optional<double> hertz_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 5> prefixes{
      {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}}};
  for (const auto& [prefix, factor] : prefixes) {
    if (!unit.starts_with(prefix)) continue;
    const std::string rest = lowercase(unit.substr(prefix.size()));
    if ((rest.empty() && factor > 1) ||
        is_among(rest, " hz hertz s/s sa/s sps samples samples/s samples/sec samples/second s/sec "))
      return factor;
  }
  return std::nullopt;
}

/// The rate that a value such as "200 kHz" or "CH1:4e-6" gives. `next` is the cell after it.
std::optional<double> rate_in(const KeyedText& key, std::string_view value, std::string_view next,
                              char decimal_mark) {
  value = without_blanks(value.substr(value.substr(0, 8).find(':') + 1));
  // The longest start of the text that is a number.
  constexpr std::size_t longest_number = 32;
  std::optional<double> number;
  std::size_t length = std::min(value.size(), longest_number) + 1;
  while (!number && --length > 0) {
    if (!is_digit(value[length - 1])) continue;
    number = parse_number(value.substr(0, length), decimal_mark);
    if (!number) number = parse_number(value.substr(0, length), decimal_mark == '.' ? ',' : '.');
  }
  if (!number || !std::isnormal(*number) || *number < 0) return std::nullopt;
  // The delimiter may have cut "1,000 Hz" or "0,5 s" in two.
  std::string_view after = next;
  const bool is_short_whole = length == value.size() && length <= 3 && std::ranges::all_of(value, is_digit);
  if (is_short_whole && !take_digits(after).empty() && next != value && !after.starts_with('.'))
    return std::nullopt;

  const auto factor_of = key.setting == Setting::step ? seconds_in : hertz_in;
  std::string_view unit = without_blanks(value.substr(length));
  if (unit.starts_with('.')) unit = trimmed(unit.substr(1));
  unit = unit.substr(0, unit.find_first_of(" .,;\t\xC2"));
  if (unit.empty()) unit = !key.unit.empty() ? key.unit : factor_of(next) ? next : "";
  const std::optional<double> factor = unit.empty() ? 1 : factor_of(unit);
  if (!factor) return std::nullopt;
  return key.setting == Setting::step ? 1 / (*number * *factor) : *number * *factor;
}

/// Blanks part the words of a key too.
std::vector<std::string_view> setting_cells(const HeadRow& row, char delimiter) {
  return delimiter == ' ' ? split(row.text, ',') : row.cells;
}

std::optional<double> agreed_rate(const std::vector<double>& rates) {
  const auto [low, high] = std::ranges::minmax(rates);
  if (high > low * (1 + 1e-3) || !std::isfinite(high)) return std::nullopt;
  // The reciprocal of a step such as 5e-6 is a hair off.
  return std::abs(low - std::round(low)) < 1e-9 * low ? std::round(low) : low;
}

}  // namespace

bool has_time_key(const HeadRow& row) {
  return !row.is_all_numbers() &&
         std::ranges::any_of(row.cells, [](std::string_view cell) { return keyed_text(cell).has_value(); });
}

Preamble read_preamble(std::span<const HeadRow> rows, const Dialect& dialect) {
  Preamble preamble;
  std::vector<double> from_steps;
  std::vector<double> from_rates;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::vector<std::string_view> cells = setting_cells(rows[index], dialect.delimiter);
    const auto cell = [&](std::size_t column) { return column < cells.size() ? cells[column] : ""; };
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::optional<KeyedText> key = keyed_text(cells[column]);
      if (!key) continue;
      // The value stands in the key's own cell, in the next one, or below it.
      const bool is_beside = key->value.empty();
      const std::string_view value = is_beside ? cell(column + 1) : key->value;
      if (key->setting == Setting::time_unit) {
        preamble.time_unit = seconds_in(value);
        continue;
      }
      std::optional<double> rate =
          rate_in(*key, value, cell(column + (is_beside ? 2 : 1)), dialect.decimal_mark);
      const bool in_row_of_names =
          rows[index].values() == 0 && index + 1 < rows.size() && !has_time_key(rows[index + 1]);
      if (!rate && is_beside && in_row_of_names && rows[index + 1].at(column) == Holds::numbers)
        rate = rate_in(*key, rows[index + 1].cell(column), "", dialect.decimal_mark);
      if (rate) (key->setting == Setting::step ? from_steps : from_rates).push_back(*rate);
    }
  }
  // A scope's rate is that of its converter, but its step is that of the rows it saved.
  if (!from_steps.empty() || !from_rates.empty())
    preamble.rate = agreed_rate(from_steps.empty() ? from_rates : from_steps);
  if (preamble.rate) reject_unreadable_export(rows);
  return preamble;
}

}  // namespace phasor::io

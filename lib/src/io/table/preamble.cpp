#include "io/table/preamble.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/table/headings.hpp"
#include "io/text/numbers.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

enum class Key { step, rate, axis_unit, value_unit };

/// As key_of spells them.
constexpr auto known_keys = std::to_array<std::pair<Key, std::string_view>>({
    {Key::step,
     " sampleinterval samplinginterval sampleperiod samplingperiod timeinterval timestep increment xincrement"
     " xincr xinc tinc timeincrement wfincrement deltax deltat dt hresolution intervalbetweensamples "},
    {Key::rate,
     " samplerate samplingrate samplefrequency samplingfrequency samplingfreq samplefreq scanrate odr rate fs"
     " samplespersecond acquisitionrate outputdatarate updaterate measurementfrequency abtastrate"
     " abtastfrequenz "},
    {Key::axis_unit, " horizontalunits horizontalunit hunit xunit xunits xunitlabel timeunit timeunits "},
    {Key::value_unit, " verticalunits verticalunit vunit yunit yunits yunitlabel unit units "},
});

/// In a sentence, a frequency is the rate only after one of these. ActiGraph's follows the format of its
/// dates.
constexpr auto words_before_rate = std::to_array<std::string_view>(
    {"sampledat", "recordedat", "samplerate", "samplingrate", "samplingfrequency", "yyyyat"});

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

/// A cell that starts with a known key.
struct Setting {
  Key key;
  /// From a key such as "Sample rate (kHz)".
  std::string unit;
  /// What follows the key in its own cell.
  std::string_view value;
};

/// Without the punctuation before it, and without the channel that some scopes put first: "CH1:4e-6".
std::string_view bare_value(std::string_view text) {
  constexpr std::size_t longest_channel_name = 8;
  text.remove_prefix(text.substr(0, longest_channel_name).find(':') + 1);
  return without_blanks(text.substr(std::min(text.find_first_not_of(":=>\"'( \t"), text.size())));
}

std::optional<Setting> setting_in(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(":=");
  const std::size_t end = mark != std::string_view::npos ? mark : cell.find_first_of("0123456789");
  const ChannelLabel name = label_of_heading(trimmed(cell.substr(0, end)));
  const std::string_view rest = end < cell.size() ? cell.substr(end == mark ? end + 1 : end) : "";
  for (const auto& [key, names] : known_keys) {
    if (is_among(key_of(name.name), names)) return Setting{key, name.unit, bare_value(rest)};
  }
  return std::nullopt;
}

/// The hertz in "kHz", "MSa/s" or "sps", where `names` lists the units without their prefix.
std::optional<double> hertz_in(std::string_view unit, std::string_view names) {
  constexpr std::array<std::pair<std::string_view, double>, 5> prefixes{
      {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}}};
  for (const auto& [prefix, factor] : prefixes) {
    if (unit.starts_with(prefix) && is_among(lowercase(unit.substr(prefix.size())), names)) return factor;
  }
  return std::nullopt;
}

std::optional<double> hertz_in_sampling_unit(std::string_view unit) {
  return hertz_in(unit, " s/s sa/s sps samples/s samples/sec samples/second s/sec ");
}

/// For the unit of what is known to be a rate. It may be a prefix alone, as in "200k".
std::optional<double> hertz_in_rate_unit(std::string_view unit) {
  if (const std::optional<double> hertz = hertz_in(unit, " hz hertz samples ")) return hertz;
  return unit.size() == 1 ? hertz_in(std::string(unit) + "Hz", " hz ") : hertz_in_sampling_unit(unit);
}

/// A number above 0, and the word after it.
struct Quantity {
  double number = 0;
  std::string_view unit;
};

std::optional<Quantity> leading_quantity(std::string_view text, char decimal_mark) {
  constexpr std::size_t longest_number = 32;
  for (std::size_t length = std::min(text.size(), longest_number); length > 0; --length) {
    if (!is_digit(text[length - 1])) continue;
    std::optional<double> number = parse_number(text.substr(0, length), decimal_mark);
    if (!number) number = parse_number(text.substr(0, length), decimal_mark == '.' ? ',' : '.');
    if (!number) continue;
    if (!std::isnormal(*number) || *number < 0) break;
    std::string_view rest = text.substr(length);
    remove_any(rest, {"."});
    rest = without_blanks(rest);
    return Quantity{*number,
                    rest.substr(0, std::min(rest.find_first_of(" .,;)}\"\t"), rest.find(no_break_space)))};
  }
  return std::nullopt;
}

/// The rate that a step or a rate with this value gives. `next` is the cell after the value.
std::optional<double> rate_of_setting(const Setting& setting, std::string_view value, std::string_view next,
                                      char decimal_mark) {
  const std::optional<Quantity> quantity = leading_quantity(value, decimal_mark);
  // The delimiter may have cut "1,000 Hz" or "0,5 s" in two.
  std::string_view rest = next;
  const bool may_be_cut = value.size() <= 3 && consists_of(value, "0123456789") && next != value &&
                          !take_digits(rest).empty() && !rest.starts_with('.');
  if (!quantity || may_be_cut) return std::nullopt;

  const auto factor_of = [&](std::string_view unit) {
    return setting.key == Key::step ? seconds_in(unit) : hertz_in_rate_unit(unit);
  };
  std::string_view unit = quantity->unit;
  if (unit.empty()) unit = !setting.unit.empty() ? setting.unit : factor_of(next) ? next : "";
  const std::optional<double> factor = unit.empty() ? 1 : factor_of(unit);
  if (!factor) return std::nullopt;
  return setting.key == Key::step ? 1 / (quantity->number * *factor) : quantity->number * *factor;
}

/// A rate that its unit or the words before it give away: "40 sps", "2 ms/sample", "sampled at 1 kHz".
std::optional<double> rate_in_sentence(std::string_view text, char decimal_mark) {
  constexpr std::size_t longest_sentence = 256;
  text = text.substr(0, longest_sentence);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) || (at > 0 && !has_char(" \t=:(", text[at - 1]))) continue;
    const std::optional<Quantity> quantity = leading_quantity(text.substr(at), decimal_mark);
    if (!quantity) continue;
    const auto& [number, unit] = *quantity;
    const std::string before = key_of(text.substr(0, at));
    const bool is_announced = std::ranges::any_of(
        words_before_rate, [&](std::string_view words) { return before.ends_with(words); });
    if (const std::optional<double> hertz =
            is_announced ? hertz_in_rate_unit(unit) : hertz_in_sampling_unit(unit))
      return number * *hertz;
    const std::optional<double> seconds = seconds_in(unit.substr(0, unit.find('/')));
    if (seconds && (unit.ends_with("/sample") || before == "interval")) return 1 / (number * *seconds);
  }
  return std::nullopt;
}

/// Blanks part the words of a key, and a cell may list several settings, as JSON does.
Cells setting_cells(const HeadRow& row, char delimiter) {
  if (delimiter == ' ') return split(row.text, ',');
  Cells cells;
  for (std::string_view cell : row.cells) {
    for (std::size_t end = 0; (end = cell.find(", ")) != std::string_view::npos; cell.remove_prefix(end + 2))
      cells.push_back(cell.substr(0, end));
    cells.push_back(cell);
  }
  return cells;
}

/// Adds the units that follow a key, up to the first cell that is empty, a number or another key.
void add_units(std::span<const std::string_view> cells, std::vector<std::string>& units) {
  const auto end = std::ranges::find_if(
      cells, [](std::string_view cell) { return cell.empty() || is_number(cell) || setting_in(cell); });
  if (end == cells.begin()) units.emplace_back();
  for (auto cell = cells.begin(); cell != end; ++cell) units.push_back(known_unit(bare_value(*cell)));
}

std::optional<double> agreed_rate(const std::vector<double>& rates) {
  constexpr double most_disagreement = 1e-3;
  const auto [low, high] = std::ranges::minmax(rates);
  if (high > low * (1 + most_disagreement) || !std::isfinite(high)) return std::nullopt;
  // The reciprocal of a step such as 5e-6 is a hair off.
  return std::abs(low - std::round(low)) < 1e-9 * low ? std::round(low) : low;
}

}  // namespace

bool has_time_key(const HeadRow& row) {
  return !row.is_all_numbers() && std::ranges::any_of(row.cells, [](std::string_view cell) {
    const std::optional<Setting> setting = setting_in(cell);
    return setting && setting->key != Key::value_unit;
  });
}

Preamble read_preamble(std::span<const HeadRow> rows, const Dialect& dialect) {
  Preamble preamble;
  std::vector<double> from_steps;
  std::vector<double> from_rates;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Cells cells = setting_cells(rows[index], dialect.delimiter);
    const auto cell = [&](std::size_t column) { return column < cells.size() ? cells[column] : ""; };
    const bool is_row_of_keys =
        rows[index].values() == 0 && index + 1 < rows.size() && !has_time_key(rows[index + 1]);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::optional<Setting> setting = setting_in(cells[column]);
      if (!setting) continue;
      // The value stands in the key's own cell, in the next one, or below it.
      const bool is_apart = setting->value.empty();
      const std::string_view value = is_apart ? bare_value(cell(column + 1)) : setting->value;
      if (setting->key == Key::axis_unit) {
        preamble.axis_unit = known_unit(value);
      } else if (setting->key == Key::value_unit) {
        add_units(is_apart ? std::span(cells).subspan(column + 1) : std::span(&value, 1), preamble.units);
      } else {
        std::optional<double> rate =
            rate_of_setting(*setting, value, cell(column + (is_apart ? 2 : 1)), dialect.decimal_mark);
        if (!rate && is_apart && is_row_of_keys && rows[index + 1].type(column) == CellType::number)
          rate = rate_of_setting(*setting, rows[index + 1].cell(column), "", dialect.decimal_mark);
        if (rate) (setting->key == Key::step ? from_steps : from_rates).push_back(*rate);
      }
    }
  }
  // A scope's rate is that of its converter, but its step is that of the rows it saved.
  std::vector<double> rates = from_steps.empty() ? from_rates : from_steps;
  for (const HeadRow& row : rates.empty() ? rows : rows.first(0)) {
    if (const std::optional<double> rate = rate_in_sentence(row.text, dialect.decimal_mark)) {
      rates.push_back(*rate);
      preamble.sentence_line = row.line;
    }
  }
  if (!rates.empty()) preamble.rate = agreed_rate(rates);
  if (preamble.rate) reject_unreadable_export(rows);
  return preamble;
}

}  // namespace phasor::io

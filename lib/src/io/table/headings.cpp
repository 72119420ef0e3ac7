#include "io/table/headings.hpp"

#include <algorithm>
#include <array>

#include "io/text/cells.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct SpelledUnit {
  std::string_view symbol;
  /// In lower case.
  std::string_view words;
  /// 0 unless it is a unit of time.
  double seconds = 0;
};

constexpr auto spelled_units = std::to_array<SpelledUnit>({
    {"s", " s sec secs second seconds ", 1},
    {"ms", " ms msec msecs millis millisecond milliseconds ", 1e-3},
    {"us", " us \u00B5s \u03BCs \xB5s usec usecs micros microsecond microseconds ", 1e-6},
    {"ns", " ns nsec nanos nanosecond nanoseconds ", 1e-9},
    {"ps", " ps picosecond picoseconds ", 1e-12},
    {"min", " min mins minute minutes ", 60},
    {"h", " h hr hrs hour hours ", 3600},
    {"days", " days ", 86400},
    {"Hz", " hz hertz "},
    {"kHz", " khz "},
    {"\u00B0C", " deg_c celsius "},
    {"V", " v volt volts "},
    {"mV", " mv millivolt millivolts "},
    {"uV", " uv microvolt microvolts "},
    {"A", " amp amps ampere amperes "},
    {"W", " watt watts "},
    {"Pa", " pa pascal pascals "},
    {"N", " newton newtons "},
    {"deg", " deg degree degrees "},
    {"m/s^2", " m/s2 m/s/s m/s\u00B2 m/s\xB2 m_s2 mps2 ms-2 ms^-2 "},
    {"m/s", " m_s mps "},
    {"mm/s", " mm_s "},
    {"rad/s", " rad_s "},
    {"deg/s", " deg_s dps "},
    {"counts", " count counts "},
});

/// Symbols that take a prefix such as m or k, and those that do not.
constexpr std::string_view prefixed_symbols =
    " V A W Pa N Nm m g T Hz rad s J K Ohm ohm \u03A9 bar G Gal strain \u03B5 L l ";
constexpr std::string_view plain_symbols =
    " % dB dBm dBV dBFS dBA rpm RPM psi lbf lb in mil deg \u00B0 \u00B0C \u00B0F C degC degF LSB lsb FS lx "
    "lux ppm mmHg min h ";

bool is_symbol(std::string_view text) {
  for (const std::string_view power : {"^2", "^3", "^-1", "^-2", "\u00B2"}) {
    if (text.ends_with(power)) text.remove_suffix(power.size());
  }
  if (is_among(text, plain_symbols)) return true;
  return std::ranges::any_of(std::array{"", "p", "n", "u", "\u00B5", "\u03BC", "m", "c", "h", "k", "M", "G"},
                             [&](std::string_view prefix) {
                               return text.starts_with(prefix) &&
                                      is_among(text.substr(prefix.size()), prefixed_symbols);
                             });
}

const SpelledUnit* spelled_unit(std::string_view text) {
  // These are not millivolts, hours and pascals.
  if (is_among(text, " MV H pA ")) return nullptr;
  std::string lower = lowercase(text);
  std::ranges::replace(lower, ' ', '_');
  const auto* found = std::ranges::find_if(
      spelled_units, [&](const SpelledUnit& unit) { return is_among(lower, unit.words); });
  return found != spelled_units.end() ? found : nullptr;
}

std::string_view without_brackets(std::string_view text) {
  text = trimmed(text);
  const bool bracketed =
      (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
  return bracketed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

/// A circuit simulator names a node's voltage V(out), and a part's current I(R1). Empty for other headings.
std::string unit_of_probe(std::string_view heading) {
  if (heading.size() <= 3 || heading[1] != '(' || !heading.ends_with(')') || has_char(heading, '/'))
    return {};
  const std::string unit = has_char("Vv", heading[0]) ? "V" : has_char("Ii", heading[0]) ? "A" : "";
  return known_unit(heading.substr(1)).ends_with(unit) ? "" : unit;
}

/// The ends of "Channel A", "sensor_C" and "v_in" look like units, but tell channels apart.
bool may_tell_channel(std::string_view end, std::string_view mark) {
  const bool is_lone_letter = end.size() == 1 && !has_char("VgsS%", end[0]) && mark != " in " && mark != "/";
  return is_lone_letter || end == "in" || end == "min";
}

}  // namespace

std::optional<double> seconds_in(std::string_view unit) {
  const SpelledUnit* known = spelled_unit(unit);
  return known != nullptr && known->seconds > 0 ? std::optional(known->seconds) : std::nullopt;
}

std::string known_unit(std::string_view text) {
  constexpr std::size_t longest_unit = 16;
  text = without_brackets(text);
  if (text.size() > longest_unit) return {};
  if (const SpelledUnit* spelled = spelled_unit(text)) return std::string(spelled->symbol);
  return std::ranges::all_of(split(text, '/'), is_symbol) ? std::string(text) : "";
}

ChannelLabel label_of_heading(std::string_view heading) {
  const auto label = [](std::string_view name, std::string unit) {
    return ChannelLabel{0, std::string(trimmed(name)), std::move(unit)};
  };
  if (std::string unit = unit_of_probe(heading); !unit.empty()) return label(heading, std::move(unit));
  const std::size_t open = heading.find_last_of("([");
  if (open != std::string_view::npos) {
    if (std::string unit = known_unit(heading.substr(open)); !unit.empty())
      return label(heading.substr(0, open), std::move(unit));
    // A remark may follow a unit that a comma sets off: "Temp, V (logger 7)".
    const std::size_t comma = heading.rfind(", ", open);
    std::string unit =
        comma != std::string_view::npos ? known_unit(heading.substr(comma + 1, open - comma - 1)) : "";
    return label(unit.empty() ? heading : heading.substr(0, comma), unit);
  }
  if (heading.starts_with("in ") && !known_unit(heading.substr(3)).empty())
    return label("", known_unit(heading.substr(3)));
  const bool is_time = lowercase(heading).starts_with("time");
  for (const std::string_view mark : {" in ", ", ", "/", "_", " "}) {
    for (std::size_t at = heading.find(mark, 1); at != std::string_view::npos;
         at = heading.find(mark, at + 1)) {
      const std::string_view rest = trimmed(heading.substr(at + mark.size()));
      if (std::string unit = known_unit(rest);
          !unit.empty() && (!may_tell_channel(rest, mark) || (is_time && seconds_in(rest))))
        return label(heading.substr(0, at), std::move(unit));
    }
  }
  if (is_time && seconds_in(heading.substr(4)))
    return label(heading.substr(0, 4), known_unit(heading.substr(4)));
  // "Volt" and "Second" are both a name and a unit, but a single letter is only a name.
  const bool is_unit =
      heading.size() > 1 && !is_among(heading, " min hr HR ") && spelled_unit(heading) != nullptr;
  return label(heading, is_unit ? known_unit(heading) : "");
}

std::string key_of(std::string_view text) {
  std::string key = lowercase(text);
  std::erase_if(key, [](char c) { return !is_letter(c) && !is_digit(c); });
  return key;
}

ClockName clock_name(const ChannelLabel& label) {
  const std::string key = key_of(label.name);
  // Further right, a bare "t" is as likely a temperature.
  if (key == "t" && label.number == 0) return ClockName::seconds;
  if (is_among(key,
               " time xvalue elapsed elapsedtime timeelapsed secondselapsed reltime relativetime zeit "
               "temps tiempo tempo "))
    return ClockName::seconds;
  const bool is_stamp = key.find("timestamp") != std::string::npos || key.starts_with("unix") ||
                        key.starts_with("epoch") || key.ends_with("time") || key.ends_with("stamp") ||
                        is_among(key, " ts date utc clock ");
  return is_stamp ? ClockName::stamp : ClockName::none;
}

bool names_row_numbers(std::string_view name) {
  const std::string key = key_of(name);
  return key.empty() || key.ends_with("index") || key.ends_with("counter") || key.ends_with("number") ||
         key.ends_with("seq") ||
         is_among(key,
                  " i k n no nr rn num id idx row line sample samples sampleno sequence record scan count "
                  "frame packet point unnamed0 ");
}

}  // namespace phasor::io

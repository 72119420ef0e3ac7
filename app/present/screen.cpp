#include "present/screen.hpp"

#include <cstdlib>

#include "phasor/io/sink.hpp"
#include "phasor/process.hpp"
#include "phasor/render/screen.hpp"
#include "phasor/text.hpp"

namespace phasor::app {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<render::Terminal> output_terminal() {
  using Colours = render::Terminal::Colours;
  const std::optional<process::Window> window = process::terminal_window(process::Stream::output);
  if (!window) return std::nullopt;
  render::Terminal terminal{window->columns, window->rows};
  const std::string name = environment("TERM");
  const std::string depth = environment("COLORTERM");
  if (name.find("256") != std::string::npos || name.starts_with("xterm")) terminal.colours = Colours::indexed;
  if (depth == "truecolor" || depth == "24bit" || name.ends_with("-direct"))
    terminal.colours = Colours::direct;
  if (!environment("NO_COLOR").empty() || name == "dumb") terminal.colours = Colours::none;
  std::string locale;
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (locale.empty()) locale = lowercase(environment(variable));
  }
  terminal.unicode = name != "dumb" &&
                     (locale.find("utf-8") != std::string::npos || locale.find("utf8") != std::string::npos);
  return terminal;
}

void print_to_stdout(const std::string& text) {
  io::Sink out("-");
  out.write(text);
  out.commit();
}

void LiveScreen::draw(const std::string& view, const render::Terminal& terminal) {
  // A resized terminal has rewrapped the old view, so its start is no longer known.
  const bool resized = terminal.columns != terminal_.columns || terminal.rows != terminal_.rows;
  std::string text = !has_drawn() ? "" : resized ? "\x1b[H\x1b[2J" : "\r\x1b[" + std::to_string(lines_) + "A";
  const bool replaces = has_drawn();
  std::vector<std::string_view> lines = split(view, '\n');
  lines.pop_back();
  lines_ = 0;
  for (const std::string_view line : lines) {
    // Only words can wrap; a coloured line is part of a figure that was made to fit.
    const bool is_coloured = line.find('\x1b') != std::string_view::npos;
    const std::size_t rows = is_coloured ? 1 : render::rows_taken(line, terminal);
    // Erasing each line just before it is written, and not all at once, avoids a flicker.
    if (replaces) text += rows > 1 ? "\x1b[J" : "\x1b[K";
    text.append(line) += '\n';
    lines_ += rows;
  }
  if (replaces) text += "\x1b[J";
  const process::SignalDelay whole_view;
  print_to_stdout(text);
  terminal_ = terminal;
  due_ = Clock::now() + interval;
}

}  // namespace phasor::app

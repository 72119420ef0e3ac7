#include "commands/shared/limit_flag.hpp"

#include "phasor/io/columns.hpp"
#include "run/paths.hpp"

namespace phasor::app {

Flag& LimitFlag::add_to(FlagSet& flags) {
  return flags.text("--limit", "FILE", "exit with 1 outside this table of frequency_hz, low, high", path_);
}

void LimitFlag::prepare(Settings& settings) {
  if (path_.empty()) return;
  about(io::input_name(path_),
        [&] { limit_.emplace(io::load_table(path_, {.decimal_mark = settings.read.decimal_mark})); });
  if (!is_pipe(path_)) settings.side_inputs.push_back(path_);
}

render::Result LimitFlag::shown_on(render::Result result) const {
  return limit_ ? limit_->shown_on(std::move(result)) : result;
}

void LimitFlag::deliver(Job& job, render::Result result) const {
  if (const std::optional<Message> failure = limit_ ? limit_->judge(result) : std::nullopt) {
    job.messages.warn(*failure);
    job.exit_code = 1;
  }
  job.outputs.deliver(shown_on(std::move(result)));
}

}  // namespace phasor::app

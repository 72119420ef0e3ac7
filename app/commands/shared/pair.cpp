#include "commands/shared/pair.hpp"
#include "args/input_values.hpp"
#include "run/paths.hpp"

#include <cmath>

namespace phasor::app {
namespace {

/// With --reference, the job's own input is B.
std::size_t index_of_a(const Job& job) { return job.settings.reference.empty() ? 0 : 1; }

}  // namespace

void add_reference_flag(FlagSet& flags, Settings& settings) {
  flags.text("--reference", "FILE", "take this as A, and each input as B", settings.reference);
}

void LagFlags::add_to(FlagSet& flags, Settings& settings) {
  flags.value("--max-lag", "LAG", "look no further: samples, pixels or a time", max_lag,
              [](const std::string& text) {
                const io::Duration lag = parse_duration(text);
                if (lag.value < 0) fail_expecting(text, "a lag from 0 up");
                return lag;
              });
  add_reference_flag(flags, settings);
  flags.group("Signals", Scope::signals);
  flags.toggle("--drift", "allow for two clocks: the lag grows steadily from A's start", drift);
  flags.group("Images", Scope::images);
  flags.toggle("--rotation", "also find any angle, and a scale from 0.7 to 1.4", rotation);
  flags.value("--region", "X,Y,W,H", "measure on this part, and move the whole", region, parse_crop);
  flags
      .value("--using", "CHANNEL", "measure on this one, and move them all", channel,
             [](const std::string& text) {
               const io::ChannelChoice choice = parse_channel(text);
               if (choice.mode != io::ChannelChoice::index)
                 fail_expecting(text, "red, green, blue or a number from 0");
               return choice.number;
             })
      .excludes("--channel");
  flags
      .choice("--against", "the page of a stack to match each one to", against_previous,
              Choices<bool>{{"first", false}, {"previous", true}})
      .only_for("stacks", [&settings](const Scopes&) {
        return settings.as_stack || (settings.operands.size() != 2 && settings.reference.empty());
      });
  flags.toggle("--stack", "take the inputs as the pages of one stack", settings.as_stack)
      .excludes("--reference")
      .excludes("--page");
}

double LagFlags::limit(double rate) const {
  if (max_lag && max_lag->in_seconds && rate == 0)
    throw Error(ErrorKind::input, "is an image, so --max-lag counts pixels; drop its unit");
  return max_lag ? max_lag->samples(rate) : HUGE_VAL;
}

void spare_mono_signal(Job& job, io::Input& a, io::Input* b) {
  const auto& choice = job.settings.channel;
  if (b == nullptr || !choice ||
      (choice->mode != io::ChannelChoice::index && choice->mode != io::ChannelChoice::listed))
    return;
  // A pipe cannot be looked into beforehand, so it is taken to have the channels that the other lacks.
  const auto is_mono = [&](io::Input& input) {
    const auto path = std::ranges::find(job.inputs.paths(), input.name(), io::input_name);
    if (path == job.inputs.paths().end() || (is_pipe(*path) && *path != job.settings.reference)) return false;
    io::ReadOptions options = input.options();
    options.notify = [](const Message&) {};
    return job.inputs.open(*path, options).describe().channels == 1;
  };
  const bool a_is_mono = is_mono(a);
  if (a_is_mono != is_mono(*b)) (a_is_mono ? a : *b).options().channel = {};
}

Pair::Pair(Job& job, DefaultChannels of_a, DefaultChannels of_b, DefaultChannels of_lone)
    : a(job.inputs.open(index_of_a(job), job.inputs.paths().size() == 2 ? of_a : of_lone)),
      b(job.inputs.paths().size() == 2 ? &job.inputs.open(1 - index_of_a(job), of_b) : nullptr) {
  Inputs::reject_complex_signal(a);
  if (b != nullptr) Inputs::reject_complex_signal(*b);
  if (b != nullptr && (a.kind() == io::Kind::audio) != (b->kind() == io::Kind::audio))
    throw Error(ErrorKind::input,
                "is not of the same kind as " + a.name() + "; give two recordings or two images", b->name());
  job.inputs.reject_unfit_flags(a);
}

}  // namespace phasor::app

#include "phasor/delay.hpp"
#include "phasor/lag.hpp"
#include "phasor/response.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice filter_remedies[] = {
    {codes::delay_rounded, "--fractional keeps the fraction"},
    {codes::time_without_rate, "add --rate HZ, or count samples"},
    {codes::doubtful_audio_lag, "--max-lag narrows the search, and --drift allows for two clocks"},
    {codes::doubtful_despite_drift, "--max-lag narrows the search"},
    {codes::lag_keeps_changing, "--drift allows for two clocks, and gives the time of a dropout"},
    {codes::lag_jumps, "take each side alone, with --duration {time} and with --start {time}"},
    {codes::response_changes, "--drift allows for two clocks, and --start and --duration pick a steady part"},
    {codes::response_changes_despite_drift, "pick a steady part with --start and --duration"},
    {codes::response_outlasts_frame,
     "use --frame {frame} or more, or for a single blow --window none --frame {samples}"},
    {codes::latency_taken_out, "--latency 0 leaves it in"},
    {codes::no_latency_found,
     "if phasor lag finds one, give it as --latency, and add --drift for two clocks"},
    {codes::latency_beyond_end, "check --latency"},
    {codes::few_response_frames, "choose a shorter --frame"},
    {codes::response_before_zero, "to keep it, first hold B back with phasor delay"},
};
const std::span<const Advice> filter_advice = filter_remedies;

}  // namespace phasor::app

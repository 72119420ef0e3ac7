#include "phasor/compare.hpp"
#include "phasor/io.hpp"
#include "phasor/io/table.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice table_remedies[] = {
    {codes::wrong_raw_size, "check the type and the shape in --raw-array"},
    {codes::no_such_channel, "choose another --channel"},
    {codes::crop_outside, "give --crop X,Y,W,H within that"},
    {codes::crop_of_audio, "use --start and --duration instead of --crop"},
    {codes::span_of_image, "use --crop instead of --start and --duration, or give a signal its --rate"},
    {codes::start_beyond_end, "choose an earlier --start"},
    {codes::rate_of_image, "drop --rate"},
    {codes::rate_not_used, "--rate is not used"},
    {codes::needs_rate, "add --rate HZ"},
    {codes::uneven_time, "resample it evenly, or add --rate HZ to ignore the times"},
    {codes::ambiguous_decimal, "add --decimal point or --decimal comma"},
    {codes::assumed_decimal_comma, "--decimal point reads two columns"},
    {codes::maybe_decimal_comma, "if the commas are decimal marks, add --decimal comma"},
    {codes::columns_differ, "add --channel mix, use -f json, or write one file each with -o '{stem}.csv'"},
    {codes::shapes_differ, "select the same part of both with --crop, --duration or --channel"},
    {codes::complex_angles, "drop --period"},
};
const std::span<const Advice> table_advice = table_remedies;

}  // namespace phasor::app

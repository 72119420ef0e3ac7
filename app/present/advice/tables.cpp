#include "phasor/compare.hpp"
#include "phasor/io.hpp"
#include "phasor/io/table.hpp"
#include "phasor/quantize.hpp"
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
    {codes::uneven_time,
     "add --resample cubic, linear or hold to put it on an even grid, or --rate HZ to ignore the times"},
    {codes::uneven_stamps,
     "add --time {column} --rate {rate} if a steady clock took the samples, or --resample cubic, linear or "
     "hold if they were "
     "taken at these times"},
    {codes::counter_as_channel, "--time {column} leaves it out"},
    {codes::ambiguous_decimal, "add --decimal point or --decimal comma"},
    {codes::assumed_decimal_comma, "--decimal point reads two columns"},
    {codes::maybe_decimal_comma, "if the commas are decimal marks, add --decimal comma"},
    {codes::columns_differ, "add --channel mix, use -f json, or write one file each with -o '{stem}.csv'"},
    {codes::shapes_differ, "select the same part of both with --crop, --duration or --channel"},
    {codes::complex_angles, "drop --period"},
    {codes::channels_cancel, "take one with --channel 0"},
    {codes::mixed_units, "choose one with --channel"},
    {codes::not_two_channels, "pick two with --channel, such as --channel 0,1, or drop --iq"},
    {codes::no_such_column, "give --time a column's name, or its number from 0"},
    {codes::doubtful_time, "--time {column} takes it as the time, and {column}:ms gives it a unit"},
    {codes::untimed_table, "add --time {column} if that column is its time, or else --rate HZ"},
    {codes::jittered_time,
     "that is right if the samples were taken at those times; if a steady clock took them and only their "
     "stamps jitter, --time {column} --rate {rate} keeps the rows as they are"},
    {codes::resampled, "--time {column} --rate {rate} takes the rows as they are"},
    {codes::column_of_words, "correct or remove it, or add --rate HZ to read the other columns as a signal"},
    {codes::maybe_text_array,
     "if it is a log or a hex dump, add --text-array TYPE:SHAPE, and --hex if need be"},
    {codes::maybe_hex, "if all the numbers are hexadecimal, add --hex"},
    {codes::wrong_text_count, "check the type and the shape in --text-array; an axis of -1 takes any length"},
    {codes::mixed_labels, "--match '{label}' reads only the lines with that label"},
    {codes::text_array_unshaped, "--hex and --match go with --text-array, such as --text-array int16:-1"},
    {codes::saturated, "a smaller scale in --as TYPE:SCALE makes room"},
    {codes::complex_into_real, "give --as a complex type, such as cint16 or complex64"},
};
const std::span<const Advice> table_advice = table_remedies;

}  // namespace phasor::app

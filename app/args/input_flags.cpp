#include "args/input_flags.hpp"

#include "args/input_values.hpp"

namespace phasor::app {

void add_input_flags(FlagSet& flags, Settings& settings) {
  io::ReadOptions& read = settings.read;
  flags.shared_group("Input");
  flags
      .value("--channel", "WHICH",
             "mix, all, a number from 0, left, right, a colour, a column's name, or a list", settings.channel,
             parse_channel)
      .choices = {"mix", "all", "left", "right", "red", "green", "blue", "alpha"};
  flags.value("--start", "TIME", "skip audio before this: 1.5s, 2:30, 480smp", read.start, parse_time_span);
  flags.value("--duration", "TIME", "read only this much audio", read.duration, parse_time_span);
  flags.value("--crop", "X,Y,W,H", "read only this part of an image", read.crop, parse_crop);
  flags.value("--rate", "HZ", "treat an array or a table as a signal with this rate", read.rate,
              parse_positive_frequency);
  flags.value("--time", "COLUMN[:UNIT]", "the column of a table that holds its time, such as stamp:ms",
              read.time, parse_time_column);
  flags.choice("--resample", "put a table with uneven times on an even grid", read.resample,
               Choices<io::Resampling>{{"cubic", io::Resampling::cubic},
                                       {"linear", io::Resampling::linear},
                                       {"hold", io::Resampling::hold}});
  flags.toggle("--iq", "two channels are the I and Q of one complex signal", read.iq);
  flags.value("--raw", "TYPE:RATE[:CHANNELS]", "headerless audio or I/Q, such as s16le:48000:2 or cu8:2.048M",
              read.raw_audio, parse_raw_audio);
  flags.value("--raw-array", "TYPE:SHAPE", "a headerless array, such as int16:49,257 or cint16:8,9",
              read.raw_array, parse_raw_array);
  // These three may come in either order.
  const auto text_array = [&read]() -> io::TextArray& {
    return read.text_array ? *read.text_array : read.text_array.emplace();
  };
  flags.add("--text-array", "TYPE:SHAPE",
            "the numbers of a log or a C array, such as cint16:16,9 or float32:-1",
            [text_array](const std::string& text) { text_array().layout = parse_text_array(text); });
  flags.add("--hex", "", "those numbers are hexadecimal, even without 0x",
            [text_array](const std::string&) { text_array().hex = true; });
  flags.add("--match", "TEXT", "read only the lines of that log that hold this text, from just after it",
            [text_array](const std::string& text) { text_array().match = text; });
  flags.choice("--decimal", "the decimal mark of a CSV, where it is ambiguous", read.decimal_mark,
               Choices<char>{{"point", '.'}, {"comma", ','}});
}

}  // namespace phasor::app

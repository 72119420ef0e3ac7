#include "args/input_flags.hpp"

#include "args/input_values.hpp"

namespace phasor::app {

void add_input_flags(FlagSet& flags, Settings& settings) {
  io::ReadOptions& read = settings.read;
  flags.group("Input", true);
  flags
      .value("--channel", "WHICH", "mix, all, a number from 0, left, right, red, green, blue or alpha",
             settings.channel, parse_channel)
      .choices = {"mix", "all", "left", "right", "red", "green", "blue", "alpha"};
  flags.value("--start", "TIME", "skip audio before this: 1.5s, 2:30, 480smp", read.start, parse_time_span);
  flags.value("--duration", "TIME", "read only this much audio", read.duration, parse_time_span);
  flags.value("--crop", "X,Y,W,H", "read only this part of an image", read.crop, parse_crop);
  flags.add("--rate", "HZ", "treat an array or a CSV column as a signal with this rate",
            [&read](const std::string& text) {
              read.rate = parse_frequency(text);
              if (read.rate == 0) fail_expecting(text, "a rate above 0");
            });
  flags.value("--raw", "TYPE:RATE:CHANNELS", "headerless audio, such as s16le:48000:2", read.raw_audio,
              parse_raw_audio);
  flags.value("--raw-array", "TYPE:SHAPE", "a headerless array, such as int16:49,257 or cint16:8,9",
              read.raw_array, parse_raw_array);
  flags.choice("--decimal", "the decimal mark of a CSV, where it is ambiguous", read.decimal_mark,
               Choices<char>{{"point", '.'}, {"comma", ','}});
}

}  // namespace phasor::app

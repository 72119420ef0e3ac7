#pragma once

#include "phasor/io/audio.hpp"
#include "phasor/signal_stats.hpp"

namespace phasor::io {

/// A reader's blocks as the measurements take them. Integer blocks need no converting.
SignalFormat signal_format(const AudioFormat& format);

/// With the ends of the encoding's range.
StatsOptions stats_options(const AudioFormat& format);

}  // namespace phasor::io

#pragma once

#include <span>
#include <string>

#include "phasor/error.hpp"

namespace phasor::app {

/// What a user of the program can do about a cause that the library reports.
struct Advice {
  Code code;
  /// "{name}" stands for the message's fact of that name.
  const char* remedy;
};

/// One table for each file in advice/.
extern const std::span<const Advice> engine_advice, file_advice, table_advice, spectrum_advice, filter_advice,
    image_advice;

/// The message, followed by the remedy for its code.
std::string advised(const Message& message);

}  // namespace phasor::app

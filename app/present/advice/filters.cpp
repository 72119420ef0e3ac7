#include "phasor/error.hpp"
#include "present/advice.hpp"

namespace phasor::app {

const std::span<const Advice> filter_advice;

}  // namespace phasor::app

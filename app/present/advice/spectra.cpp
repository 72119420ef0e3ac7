#include "phasor/rfft2d.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice spectrum_remedies[] = {
    {codes::shorter_than_frame, "use a shorter --frame, or drop --whole-frames"},
};
const std::span<const Advice> spectrum_advice = spectrum_remedies;

}  // namespace phasor::app

#include "phasor/image_filter.hpp"
#include "phasor/magphase.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice image_remedies[] = {
    {codes::no_such_grating, "take the frequencies from phasor spectrum --peaks"},
    {codes::not_integer, "round and scale the data, or drop --integer"},
};
const std::span<const Advice> image_advice = image_remedies;

}  // namespace phasor::app

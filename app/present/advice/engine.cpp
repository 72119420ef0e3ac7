#include "phasor/engine.hpp"
#include "phasor/render/frequencies.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/transform.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice engine_remedies[] = {
    {codes::over_memory_limit, "use less of the input (--crop, --duration), or raise --max-memory"},
    {codes::no_such_device, "see phasor info --backends"},
    {codes::beyond_backend, "try another --device, or --backend auto"},
    {codes::complex_values, "take a part first, with phasor magphase or rfft2d --part"},
    {codes::fft_overflow, "scale the data down, or use --precision double"},
    {codes::frames_left_out,
     "--fft-length {rows},{width} holds them all, and --frame sets the length of a row of audio"},
    {codes::below_all_frequencies, "raise --max-frequency"},
    {codes::above_all_frequencies, "lower --min-frequency"},
};
const std::span<const Advice> engine_advice = engine_remedies;

}  // namespace phasor::app

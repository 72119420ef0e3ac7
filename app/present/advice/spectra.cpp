#include "phasor/bands.hpp"
#include "phasor/distortion.hpp"
#include "phasor/render/overlay.hpp"
#include "phasor/render/signal_legend.hpp"
#include "phasor/spectrogram.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice spectrum_remedies[] = {
    {codes::shorter_than_frame, "use a shorter --frame, or drop --whole-frames"},
    {codes::frame_too_long, "use a shorter --frame"},
    {codes::sound_after_last_frame,
     "--bands counts every sample alike, and so does --window none --frame {samples}"},
    {codes::sound_faded_by_window,
     "--bands counts every sample alike, and so does --window none --frame {samples}"},
    {codes::peak_in_noise,
     "a longer --frame lifts a steady tone out of the noise, and phasor spectrogram follows a moving one"},
    {codes::wide_peak, "--bands={low},{high} measures all of it"},
    {codes::too_slow_for_frame, "use a longer --frame"},
    {codes::empty_frequency_range, "change --min-frequency or --max-frequency"},
    {codes::negative_frequencies, "drop --log-frequency, or raise --min-frequency above 0"},
    {codes::band_beyond_signal, "give other edges to --bands or --envelope"},
    {codes::empty_mel_bands, "use fewer --mel bands, or a longer --frame"},
    {codes::complex_signal, "phasor spectrum shows its two sides"},
    {codes::unsteady_tone, "its steady part is --start {start}s --duration {duration}s"},
    {codes::noise_near_zero, "--min-frequency {above} leaves it out"},
    {codes::unknown_full_scale, "give the converter's range as --full-scale LOW,HIGH"},
    {codes::leaked_calibration_tone,
     "record the calibrator on each microphone in turn, or pick its channel with --channel"},
    {codes::no_calibration_tone,
     "give --calibrate a second or more of the tone, and pick its channel with --channel"},
    {codes::unlike_figures,
     "give each input a figure of its own, with a pattern such as -o 'plots/{stem}.png'"},
    {codes::mixed_units, "pick channels that agree with --channel"},
};
const std::span<const Advice> spectrum_advice = spectrum_remedies;

}  // namespace phasor::app

#include "phasor/image_align.hpp"
#include "phasor/image_filter.hpp"
#include "phasor/image_spectrum.hpp"
#include "phasor/magphase.hpp"
#include "phasor/resolution.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice image_remedies[] = {
    {codes::no_such_grating, "take the frequencies from phasor spectrum --peaks"},
    {codes::not_integer, "round and scale the data, or drop --integer"},
    {codes::unrelated_images, "check that they show the same scene"},
    {codes::ambiguous_images, "--max-lag narrows the search"},
    {codes::turned_image, "add --rotation"},
    {codes::fixed_pattern,
     "measure without that part with --region, or correct the images with a flat field"},
    {codes::deformed_image, "measure the part that matters with --region"},
    {codes::imprecise_lag, "use longer exposures, or a larger part of the scene"},
    {codes::uneven_pattern, "paint its whole peak black on the picture from rfft2d, and give that as --mask"},
    {codes::unfit_psf, "give the whole picture of one point, at this image's focus and pixel size"},
    {codes::amplified_noise, "use fewer --iterations, or a larger --wiener"},
    {codes::swayed_orientation,
     "leave out borders and lettering with --crop, or streaks with filter --stripes"},
    {codes::not_one_image, "pick a page with --page N, or give a stack alone"},
    {codes::unlike_stack_page, "align the pages as pairs, or cut them to one size with --crop"},
    {codes::region_outside, "give --region as X,Y,W,H within it"},
    {codes::not_one_edge, "pick one straight edge with even ground on both sides, with --crop X,Y,W,H"},
    {codes::out_of_register, "move one onto the other with phasor align first"},
    {codes::density_of_line, "add --rate to treat it as a signal"},
};
const std::span<const Advice> image_advice = image_remedies;

}  // namespace phasor::app

#include "phasor/io.hpp"
#include "phasor/render/formats.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice file_remedies[] = {
    {codes::unknown_format, "if it has no header, describe it with --raw or --raw-array"},
    {codes::unfinished_frame, "check the --raw layout"},
    {codes::unfit_channels, "or add --channel mix"},
};
const std::span<const Advice> file_advice = file_remedies;

}  // namespace phasor::app

#include "phasor/io.hpp"
#include "phasor/io/pages.hpp"
#include "phasor/render/formats.hpp"
#include "present/advice.hpp"

namespace phasor::app {

constexpr Advice file_remedies[] = {
    {codes::unknown_format, "if it has no header, describe it with --raw or --raw-array"},
    {codes::unfinished_frame, "check the --raw layout"},
    {codes::no_such_page, "check --page"},
    {codes::page_of_audio, "drop --page"},
    {codes::unlike_pages, "--page N or --page each reads them"},
    {codes::unfit_channels, "or add --channel mix"},
};
const std::span<const Advice> file_advice = file_remedies;

}  // namespace phasor::app

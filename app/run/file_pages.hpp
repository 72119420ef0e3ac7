#pragma once

#include <memory>

#include "phasor/io/pages.hpp"
#include "run/messages.hpp"
#include "run/plan.hpp"

namespace phasor::app {

/// The pages of all files under --stack, one file after another. Only one of them is open at a time.
std::unique_ptr<io::PageReader> pages_of_files(const Plan& plan, io::ReadOptions options, Messages& messages);

}  // namespace phasor::app

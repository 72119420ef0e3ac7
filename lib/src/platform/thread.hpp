#pragma once

#include <functional>
#include <thread>

namespace phasor {

/// As std::thread, but it starts on another core than the caller's. In a virtual machine, Linux tends to
/// leave a new thread for milliseconds behind the one that made it, while other cores sleep.
std::thread start_thread(std::function<void()> work);

}  // namespace phasor

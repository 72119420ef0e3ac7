// What core needs of Windows. Signals and terminals serve the program, which is not built there.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <algorithm>
#include <cstdint>

#include "platform/machine.hpp"
#include "platform/shared_library.hpp"

namespace phasor {

std::size_t obtainable_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) == 0) return SIZE_MAX;
  return static_cast<std::size_t>(std::min(status.ullAvailPageFile, status.ullAvailVirtual));
}

SharedLibrary::SharedLibrary(const char* name)
    : handle_(LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) {}

void* SharedLibrary::address_of(const char* name) const {
  if (handle_ == nullptr) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace phasor

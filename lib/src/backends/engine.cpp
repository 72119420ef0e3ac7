#include "phasor/engine.hpp"

#include <array>

#include "backends/backend.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

constexpr std::array backends{&simd_backend, &kissfft_backend, &opencl_backend};

const BackendEntry& find_backend(const std::string& name) {
  if (name == "auto") return simd_backend.devices().empty() ? kissfft_backend : simd_backend;
  for (const BackendEntry* entry : backends) {
    if (name == entry->name) return *entry;
  }
  throw Error(ErrorKind::usage,
              "there is no back end '" + name + "'; use auto, " + joined(backend_names(), ", "));
}

std::size_t find_device(const BackendEntry& entry, const std::string& wanted) {
  const std::string backend = std::string("the ") + entry.name + " back end";
  const std::vector<std::string> names = entry.devices();
  if (names.empty())
    throw Error(ErrorKind::backend, codes::beyond_backend, backend + " is unavailable: " + entry.remedy);
  const bool is_index = !wanted.empty() && wanted.find_first_not_of("0123456789") == std::string::npos;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (is_index ? wanted == std::to_string(i)
                 : lowercase(names[i]).find(lowercase(wanted)) != std::string::npos) {
      return i;
    }
  }
  throw Error(ErrorKind::backend, codes::no_such_device,
              backend + " has no device '" + wanted + "'; it has " + joined(names, ", "));
}

}  // namespace

Engine::Engine(const EngineOptions& options) : pool_(std::make_unique<ThreadPool>(options.threads)) {
  const BackendEntry& entry = find_backend(options.backend);
  backend_ = entry.create(*pool_, find_device(entry, options.device));
}

Engine::~Engine() = default;

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  names.reserve(backends.size());
  for (const BackendEntry* entry : backends) names.emplace_back(entry->name);
  return names;
}

std::vector<Device> list_devices(const std::vector<std::string>& names) {
  std::vector<Device> devices;
  for (const std::string& backend : names) {
    std::size_t index = 0;
    for (const std::string& name : find_backend(backend).devices())
      devices.push_back({backend, index++, name});
  }
  return devices;
}

}  // namespace phasor

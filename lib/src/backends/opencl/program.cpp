#include "backends/opencl/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <mutex>

#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

std::string digest(std::string_view bytes) { return std::to_string(std::hash<std::string_view>{}(bytes)); }

/// Empty if the user has no place for a cache.
std::filesystem::path cache_file(cl_device_id device, const std::string& recipe) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache == '/';
  if (!has_cache && home == nullptr) return {};
  const std::string key = recipe + device_text(device, CL_DEVICE_NAME) +
                          device_text(device, CL_DEVICE_VERSION) + device_text(device, CL_DRIVER_VERSION);
  return (has_cache ? std::filesystem::path(cache) : std::filesystem::path(home) / ".cache") / "phasor" /
         (digest(key) + ".bin");
}

/// Not yet built. Null if the file is missing or damaged.
cl_program load_cached(cl_context context, cl_device_id device, const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string checksum;
  std::getline(file, checksum);
  // Drivers trust a binary, so a damaged one must not reach them.
  if (!file) return nullptr;
  const std::string binary(std::istreambuf_iterator<char>(file), {});
  if (checksum != digest(binary)) return nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  return api().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
}

void save_to_cache(cl_program program, const std::filesystem::path& path) {
  std::size_t size = 0;
  if (path.empty() ||
      api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
    return;
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (size == 0 || api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                          static_cast<void*>(&bytes), nullptr) != CL_SUCCESS)
    return;
  // A cache that cannot be written only costs time, and one that is written in part fails its checksum.
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream(path, std::ios::binary) << digest(binary) << '\n' << binary;
}

/// The line of the compiler's log that names the first error.
std::string first_complaint(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  api().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  api().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  const auto lines = split(trimmed(log.c_str()), '\n');
  const auto error = std::ranges::find_if(
      lines, [](std::string_view line) { return lowercase(line).find("error") != std::string::npos; });
  return printable(error != lines.end() ? *error : lines.front());
}

}  // namespace

Owned<cl_program> build_program(cl_context context, cl_device_id device, const std::string& source,
                                const std::string& options) {
  static std::mutex building;  // the jobs of a batch compile once between them
  const std::lock_guard lock(building);
  const std::filesystem::path path = cache_file(device, source + options);
  Owned<cl_program> program(load_cached(context, device, path), api().clReleaseProgram);
  const auto build = [&] {
    return api().clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  };
  if (program && build() == CL_SUCCESS) return program;

  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  program.reset(api().clCreateProgramWithSource(context, 1, &text, nullptr, &status));
  check(status, "load the kernels");
  status = build();
  if (status != CL_SUCCESS)
    check(status, "build the kernels (" + first_complaint(program.get(), device) + ")");
  save_to_cache(program.get(), path);
  return program;
}

}  // namespace phasor::opencl

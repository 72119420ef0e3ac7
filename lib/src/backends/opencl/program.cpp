#include "backends/opencl/program.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <mutex>

#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

std::string digest(std::string_view bytes) { return std::to_string(std::hash<std::string_view>{}(bytes)); }

/// Empty if the user has no place for a cache.
std::filesystem::path cache_file(cl_device_id device, const std::string& source) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache == '/';
  if (!has_cache && home == nullptr) return {};
  const std::string key = source + device_text(device, CL_DEVICE_NAME) +
                          device_text(device, CL_DEVICE_VERSION) + device_text(device, CL_DRIVER_VERSION);
  return (has_cache ? std::filesystem::path(cache) : std::filesystem::path(home) / ".cache") / "phasor" /
         (digest(key) + ".bin");
}

cl_program load_cached(cl_context context, cl_device_id device, const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string checksum;
  std::getline(file, checksum);
  const std::string binary(std::istreambuf_iterator<char>(file), {});
  // Drivers trust a binary, so a damaged one must not reach them.
  if (checksum != digest(binary)) return nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_program program = api().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  if (program == nullptr || api().clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS)
    return program;
  api().clReleaseProgram(program);
  return nullptr;
}

/// A cache that cannot be written only costs time, so failures are ignored.
void save(cl_program program, const std::filesystem::path& path) {
  std::size_t size = 0;
  if (path.empty() ||
      api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
    return;
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (size == 0 || api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                          static_cast<void*>(&bytes), nullptr) != CL_SUCCESS)
    return;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const std::string temporary = path.string() + "." + std::to_string(getpid());
  std::ofstream(temporary, std::ios::binary) << digest(binary) << '\n' << binary;
  std::filesystem::rename(temporary, path, ignored);
}

}  // namespace

cl_program build_program(cl_context context, cl_device_id device, const std::string& source) {
  static std::mutex building;  // the jobs of a batch compile once between them
  const std::lock_guard lock(building);
  const std::filesystem::path path = cache_file(device, source);
  if (cl_program cached = load_cached(context, device, path)) return cached;

  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = api().clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  check(status, "load the kernels");
  status = api().clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  if (status == CL_SUCCESS) {
    save(program, path);
    return program;
  }
  std::string log(1 << 16, '\0');
  api().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
  api().clReleaseProgram(program);
  check(status, "build the kernels (" + std::string(split(trimmed(log.c_str()), '\n').front()) + ")");
  return nullptr;
}

}  // namespace phasor::opencl

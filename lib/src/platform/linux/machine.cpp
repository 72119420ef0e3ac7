#include "platform/machine.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "phasor/engine.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

std::string read_kernel_file(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, ::read(descriptor, text.data(), text.size())));
  ::close(descriptor);
  return text;
}

/// The number after `label`. The kernel writes "max" or -1 where there is no limit.
double number_after(std::string_view text, std::string_view label = {}) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return unlimited;
  text = trimmed(text.substr(at + label.size()));
  unsigned long long value = 0;
  const bool parsed = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  return parsed ? static_cast<double>(value) : unlimited;
}

/// The tightest limit in this process's cgroups and their parents, under version 1 or 2.
template <class Limit>
double tightest_in_cgroups(const std::string& controller, Limit limit_in) {
  double tightest = unlimited;
  const std::string groups = read_kernel_file("/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    const auto controllers = split(fields[1], ',');
    const bool unified = fields[1].empty();
    if (!unified && std::ranges::find(controllers, controller) == controllers.end()) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (std::string path(fields[2] == "/" ? "" : fields[2]);; path.erase(path.rfind('/'))) {
      tightest = std::min(tightest, limit_in(root + path, unified));
      if (path.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

double core_quota(const std::string& group, bool unified) {
  const std::string quota = read_kernel_file(group + (unified ? "/cpu.max" : "/cpu.cfs_quota_us"));
  if (number_after(quota) == unlimited) return unlimited;
  return number_after(quota) /
         (unified ? number_after(quota, " ") : number_after(read_kernel_file(group + "/cpu.cfs_period_us")));
}

}  // namespace

std::size_t obtainable_memory() {
  const std::string machine = read_kernel_file("/proc/meminfo");
  double bytes = 1024 * (number_after(machine, "MemAvailable:") + number_after(machine, "SwapFree:"));
  bytes = std::min(
      bytes, tightest_in_cgroups("memory", [](const std::string& group, bool unified) {
        return number_after(read_kernel_file(group + (unified ? "/memory.max" : "/memory.limit_in_bytes")));
      }));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return static_cast<std::size_t>(std::min(bytes, 0x1p62));
}

unsigned usable_cores() {
  static const unsigned cores = [] {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const auto count = static_cast<double>(known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
    const double quota = std::ceil(tightest_in_cgroups("cpu", core_quota));
    return static_cast<unsigned>(std::max(1.0, std::min(count, quota)));
  }();
  return cores;
}

}  // namespace phasor

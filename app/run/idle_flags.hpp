#pragma once

#include <map>
#include <mutex>

#include "args/flags.hpp"
#include "present/console.hpp"

namespace phasor::app {

/// Finds the flags that did nothing in any job of a run.
class IdleFlags {
 public:
  explicit IdleFlags(const std::vector<const Flag*>& given) {
    for (const Flag* flag : given) reasons_[flag];
  }

  /// For each job that succeeds, from any thread.
  void add(const Scopes& of_job) {
    const std::lock_guard lock(mutex_);
    for (auto& [flag, reason] : reasons_) reason = flag->why_idle(of_job);
    std::erase_if(reasons_, [](const auto& entry) { return entry.second.empty(); });
  }

  void report(Console& console) const {
    for (const auto& [flag, reason] : reasons_) {
      if (!reason.empty()) console.warn(flag->name + " does nothing here, as " + reason + "; drop it");
    }
  }

 private:
  std::mutex mutex_;
  std::map<const Flag*, std::string> reasons_;
};

}  // namespace phasor::app

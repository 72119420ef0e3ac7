#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "backends/cpu/workers.hpp"
#include "phasor/array.hpp"

namespace phasor::cpu {

/// A plan's scratch memory. Calls that run at the same time get separate blocks, so threads can share the
/// plan.
template <class T>
class Scratch {
 public:
  Scratch(ThreadPool& pool, std::size_t threads, std::size_t size)
      : pool_(pool), threads_(threads), size_(size), first_(size > stack_size ? size : 0) {}

  /// Calls work(workers) with a block that nobody else has.
  template <class Work>
  void use(const Work& work) const {
    alignas(cache_line_bytes) T on_stack[stack_size];
    const Lease lease{size_ <= stack_size ? nullptr : first_.take() ? &first_ : &take_spare()};
    work(Workers<T>{pool_, threads_, lease.block != nullptr ? lease.block->values.data() : on_stack});
  }

 private:
  /// The stack spares a short transform the time of an atomic exchange.
  static constexpr std::size_t stack_size = (33 << 10) / sizeof(T);

  struct Block {
    explicit Block(std::size_t size) : values(Shape{size}) {}
    bool take() { return !is_taken.exchange(true, std::memory_order_acquire); }

    Array<T> values;
    std::atomic<bool> is_taken = false;
  };

  struct Lease {
    Block* block;
    ~Lease() {
      if (block != nullptr) block->is_taken.store(false, std::memory_order_release);
    }
  };

  Block& take_spare() const {
    const std::scoped_lock lock(mutex_);
    for (Block& block : spares_) {
      if (block.take()) return block;
    }
    spares_.emplace_back(size_).take();
    return spares_.back();
  }

  ThreadPool& pool_;
  std::size_t threads_;
  std::size_t size_;
  mutable Block first_;
  mutable std::mutex mutex_;
  mutable std::list<Block> spares_;
};

}  // namespace phasor::cpu

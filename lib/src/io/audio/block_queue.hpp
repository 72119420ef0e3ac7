#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "phasor/array.hpp"

namespace phasor::io {

/// Carries blocks of [frames, channels] between the caller and one thread of its own, in either direction.
/// Small blocks travel together, since waking a thread costs as much as copying a hundred kilobytes.
class BlockQueue {
 public:
  BlockQueue(ElementType type, std::size_t channels);
  BlockQueue(const BlockQueue&) = delete;
  BlockQueue& operator=(const BlockQueue&) = delete;
  /// Cuts the work short, and waits for it.
  ~BlockQueue();

  /// Runs `work` on the thread. Its exception comes out of the caller's `push`, `pop` or `finish`. False if
  /// the system has no thread to give.
  bool start(std::function<void()> work);

  /// Copies the block. False once the other side has gone.
  bool push(const ArrayView& block);
  /// Says that no more will be pushed.
  void close();
  /// Valid until the next call. Empty at the end.
  ArrayView pop();
  /// For a caller that pushes: closes the queue, and waits until the thread has taken everything.
  void finish();

 private:
  struct Slot {
    Buffer bytes;
    std::size_t size = 0;
  };

  /// Hands the slot being filled to the other side, and waits for a free one.
  bool publish();

  ElementType type_;
  std::size_t channels_;
  /// One being filled, one being used, and two to even out the pace.
  std::array<Slot, 4> slots_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t published_ = 0;
  std::size_t spent_ = 0;
  bool in_use_ = false;
  bool closed_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace phasor::io

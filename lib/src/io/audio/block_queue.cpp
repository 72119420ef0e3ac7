#include "io/audio/block_queue.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <system_error>

#include "io/audio/readers.hpp"
#include "platform/thread.hpp"

namespace phasor::io {
namespace {

/// Large enough to make waking cheap, and small enough for all slots to stay in the cache.
constexpr std::size_t queue_slot_size = 1 << 19;

class ReadAhead final : public AudioReader {
 public:
  explicit ReadAhead(std::unique_ptr<AudioReader> reader) : reader_(std::move(reader)) {
    format_ = reader_->format();
  }

  ArrayView next() override {
    if (++calls_ == blocks_before_a_thread) start();
    return queue_ ? queue_->pop() : reader_->next();
  }

 private:
  void start() {
    BlockQueue& queue = queue_.emplace(format_.type, format_.channels);
    const bool started = queue.start([this, &queue] {
      for (ArrayView block; (block = reader_->next()).size() > 0 && queue.push(block);) {
      }
      queue.close();
    });
    if (!started) queue_.reset();
  }

  std::unique_ptr<AudioReader> reader_;
  std::size_t calls_ = 0;
  std::optional<BlockQueue> queue_;
};

}  // namespace

BlockQueue::BlockQueue(ElementType type, std::size_t channels) : type_(type), channels_(channels) {
  const std::size_t frame_size = channels * size_of(type);
  for (Slot& slot : slots_)
    slot.bytes = Buffer(std::max<std::size_t>(1, queue_slot_size / frame_size) * frame_size);
}

BlockQueue::~BlockQueue() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

bool BlockQueue::start(std::function<void()> work) {
  try {
    thread_ = start_thread([this, work = std::move(work)] {
      try {
        work();
      } catch (...) {
        const std::lock_guard lock(mutex_);
        failure_ = std::current_exception();
        changed_.notify_all();
      }
    });
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

bool BlockQueue::push(const ArrayView& block) {
  const auto* from = block.bytes();
  for (std::size_t left = block.size() * size_of(type_); left > 0;) {
    Slot& slot = slots_[published_ % slots_.size()];
    const std::size_t count = std::min(left, slot.bytes.size() - slot.size);
    std::memcpy(slot.bytes.data() + slot.size, from, count);
    slot.size += count;
    from += count;
    left -= count;
    if (slot.size == slot.bytes.size() && !publish()) return false;
  }
  return true;
}

bool BlockQueue::publish() {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  ++published_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return published_ - spent_ < slots_.size() || abandoned_ || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  return !abandoned_;
}

void BlockQueue::close() {
  const std::lock_guard lock(mutex_);
  if (published_ - spent_ < slots_.size() && slots_[published_ % slots_.size()].size > 0) ++published_;
  closed_ = true;
  changed_.notify_all();
}

ArrayView BlockQueue::pop() {
  std::unique_lock lock(mutex_);
  if (std::exchange(in_use_, false)) {
    slots_[spent_++ % slots_.size()].size = 0;
    changed_.notify_all();
  }
  changed_.wait(lock, [&] { return spent_ < published_ || closed_ || abandoned_ || failure_; });
  if (spent_ == published_ && failure_) std::rethrow_exception(failure_);
  if (spent_ == published_ || abandoned_) return {nullptr, type_, {0, channels_}};
  in_use_ = true;
  const Slot& slot = slots_[spent_ % slots_.size()];
  return {slot.bytes.data(), type_, {slot.size / size_of(type_) / channels_, channels_}};
}

void BlockQueue::finish() {
  close();
  if (thread_.joinable()) thread_.join();
  if (failure_) std::rethrow_exception(failure_);
}

std::unique_ptr<AudioReader> read_ahead(std::unique_ptr<AudioReader> reader) {
  if (!reader) throw Error(ErrorKind::usage, "there is no reader to read ahead of");
  if (reader->format().is_live) return reader;
  return std::make_unique<ReadAhead>(std::move(reader));
}

}  // namespace phasor::io

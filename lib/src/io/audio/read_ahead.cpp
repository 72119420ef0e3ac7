#include <optional>

#include "io/audio/block_queue.hpp"
#include "io/audio/readers.hpp"

namespace phasor::io {
namespace {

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

std::unique_ptr<AudioReader> read_ahead(std::unique_ptr<AudioReader> reader) {
  if (!reader) throw Error(ErrorKind::usage, "there is no reader to read ahead of");
  if (reader->format().is_live) return reader;
  return std::make_unique<ReadAhead>(std::move(reader));
}

}  // namespace phasor::io

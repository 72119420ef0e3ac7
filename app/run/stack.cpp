#include "run/stack.hpp"

namespace phasor::app {

Stack::Stack(std::string path, const io::ReadOptions& options) : path_(std::move(path)) {
  try {
    count_ = io::Input(path_, options).pages()->count();
  } catch (const Error&) {
    count_ = 1;
  }
}

io::Data Stack::read(std::size_t page, const io::ReadOptions& options) {
  const std::lock_guard lock(mutex_);
  caller_ = &options;
  try {
    if (!reader_) {
      io::ReadOptions shared = options;
      shared.notify = [this](const Message& message) { caller_->notify(message); };
      reader_ = input_.emplace(path_, std::move(shared)).pages();
    }
    io::Data data = reader_->read(page);
    // A batch of many stacks must not keep them all open.
    if (++pages_read_ >= count_) {
      reader_.reset();
      input_.reset();
    }
    return data;
  } catch (const Error& error) {
    throw error.with_subject({});  // the caller names the page
  }
}

}  // namespace phasor::app

#include "run/file_pages.hpp"

#include <mutex>

namespace phasor::app {
namespace {

class FilePages final : public io::PageReader {
 public:
  FilePages(const Plan& plan, io::ReadOptions options, Messages& messages)
      : plan_(plan), messages_(messages), options_(std::move(options)) {
    for (std::size_t file = 0; file < plan.stacked_files().size(); ++file)
      starts_.push_back(starts_.back() + open(file).count());
  }

  std::size_t count() const override { return starts_.back(); }

  io::Data read(std::size_t page) override {
    const std::lock_guard lock(mutex_);
    const std::size_t file = std::ranges::upper_bound(starts_, page) - starts_.begin() - 1;
    io::Data data = open(file).read(page - starts_[file]);
    data.stack = {};
    return data;
  }

 private:
  io::PageReader& open(std::size_t file) {
    if (!reader_ || file != open_file_) {
      const std::string& path = plan_.stacked_files().at(file);
      options_.name = io::input_name(path);
      options_.notify = messages_.listener(io::input_name(path));
      reader_.reset();
      reader_ = input_.emplace(plan_.readable_path(path), options_).pages();
      open_file_ = file;
    }
    return *reader_;
  }

  const Plan& plan_;
  Messages& messages_;
  io::ReadOptions options_;
  /// The first page of each file, and then the count of all.
  std::vector<std::size_t> starts_{0};
  std::mutex mutex_;
  std::size_t open_file_ = 0;
  std::optional<io::Input> input_;
  std::unique_ptr<io::PageReader> reader_;
};

}  // namespace

std::unique_ptr<io::PageReader> pages_of_files(const Plan& plan, io::ReadOptions options,
                                               Messages& messages) {
  return std::make_unique<FilePages>(plan, std::move(options), messages);
}

}  // namespace phasor::app

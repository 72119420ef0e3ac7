#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace phasor::io {

class Descriptor;

/// An output that appears whole, on commit, or not at all. Standard output, inherited descriptors
/// (/dev/fd/3), devices and FIFOs are written directly. A symbolic link stays, and its target is replaced.
class Sink {
 public:
  /// "-" is standard output.
  explicit Sink(const std::string& path);
  /// A temporary file whose bytes are only for copy_to.
  static Sink scratch();
  Sink(Sink&& other) noexcept;
  ~Sink();

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  /// Whether `write_at` can go back over earlier bytes.
  bool is_seekable() const { return origin_.has_value(); }
  bool is_readable() const { return readable_; }

  void write(std::string_view bytes);
  void write(const void* bytes, std::size_t size) { write({static_cast<const char*>(bytes), size}); }
  /// A gap before `offset` is filled with zeros.
  void write_at(std::uint64_t offset, std::string_view bytes);
  std::size_t read(std::uint64_t offset, void* out, std::size_t count);
  void flush();
  void copy_to(Sink& other);

  /// Flushes, and reports errors that the file system held back. Call it on every output before committing
  /// any.
  void close();
  /// As `close`, but waits until the bytes are on the disk, and makes `commit` wait for the new name. Sinks
  /// that are all synced and then committed in turn reach the disk whole and in that order, even if the power
  /// fails.
  void sync();
  void commit();

 private:
  Sink();
  void open_inherited(int number);
  void open_replacement(const std::string& path);
  void take_name();

  std::string name_;
  std::unique_ptr<Descriptor> file_;
  std::optional<std::uint64_t> origin_;
  bool readable_ = false;
  bool synced_ = false;
  std::uint64_t size_ = 0;
  std::string buffer_;
  /// Empty when written directly.
  std::string target_;
  /// Only where the file system cannot hold a file without a name.
  std::string temporary_;
};

/// For a signal handler: deletes the named temporary files of unfinished Sinks.
void remove_temporary_files();

/// Creates the folders that lead to a file.
void create_parent_folders(const std::string& path);

}  // namespace phasor::io

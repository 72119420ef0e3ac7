#pragma once

#include <memory>
#include <optional>

#include "phasor/io.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {

class PageReader;
class Source;
class TableFile;
struct InputFormat;

/// What a file holds, by its header.
struct Description {
  Kind kind = Kind::array;
  std::string format;
  std::string type;
  /// Without the channels. Empty if the length is not known.
  Shape shape = {};
  std::optional<std::size_t> channels = {};
  std::optional<double> rate = {};
};

/// An opened file of any format. Call one of `stream`, `pages`, `load` and `describe`, once. Errors name the
/// file.
class Input {
 public:
  Input(const std::string& path, ReadOptions options = {});
  /// Wraps an image or an array that is already read and selected, such as a page. `load` hands it back.
  Input(std::string name, Data loaded, ReadOptions options);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  /// For messages.
  const std::string& name() const { return name_; }
  /// Text must be read to be known, as a time column makes it audio.
  Kind kind();
  /// Whether the audio comes from an array or a table, whose values stand as they are stored.
  bool is_array() const { return array_.has_value(); }
  /// Whether `stream` can be called: for Kind::audio, and for a complex array with a rate, which streams as
  /// I and Q but stays Kind::array and loads as complex numbers.
  bool is_signal();
  /// May be changed until the data is read.
  ReadOptions& options() { return options_; }

  /// For a signal. The reader must not outlive this Input. Blocks are floats if `floating`.
  std::unique_ptr<AudioReader> stream(bool floating = true);
  /// For an image or an array, a page at a time; see pages.hpp. The reader must not outlive this Input.
  std::unique_ptr<PageReader> pages();
  Data load();
  Description describe();

 private:
  bool is_plain_npy() const;
  void read_array();
  Data read_table();
  void reject_misplaced_options(Kind kind) const;
  std::unique_ptr<AudioReader> open_signal(bool floating);
  Data load_audio();
  Data load_image();
  Description describe_image();

  std::string name_;
  ReadOptions options_;
  std::unique_ptr<Source> source_;
  /// Null for headerless data.
  const InputFormat* format_ = nullptr;
  /// Without its values where `table_` streams them.
  std::optional<Data> array_;
  std::unique_ptr<TableFile> table_;
  std::optional<Data> loaded_;
};

/// What a file holds, without reading more of it than that takes.
Description probe(const std::string& path, const ReadOptions& options = {});

/// How messages name a path: "-" is "standard input".
std::string input_name(const std::string& path);

}  // namespace phasor::io

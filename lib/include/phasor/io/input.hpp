#pragma once

#include <memory>
#include <optional>
#include <variant>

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
  bool is_array() const { return std::holds_alternative<ReadArray>(content_) || table() != nullptr; }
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
  /// Of an NPY array it reads only the header, so `pages` or `load` may follow.
  Description describe();
  /// The kind and the format that `load` would give, and for an array or a table its stored type. It has no
  /// values, and may be asked for at any time.
  Data metadata();

 private:
  /// A file of which only the format is known. That is null for headerless data.
  struct Unread {
    const InputFormat* format;
  };
  /// An array, before any channel is chosen or any part cropped.
  struct ReadArray {
    Data data;
  };
  /// A table that is a signal.
  using Table = std::unique_ptr<TableFile>;
  struct Wrapped {
    Data data;
  };

  /// Each of these is null unless the content is of that sort.
  const InputFormat* format() const;
  Data* array();
  TableFile* table() const;

  bool is_plain_npy() const;
  /// Turns unread content into an array or a table.
  void read_array();
  void reject_misplaced_options(Kind kind);
  std::unique_ptr<AudioReader> open_signal(bool floating);
  Data load_audio();
  Data load_array();
  Data load_image();
  Description describe_audio();
  Description describe_image();

  std::string name_;
  ReadOptions options_;
  std::unique_ptr<Source> source_;
  std::variant<Unread, ReadArray, Table, Wrapped> content_;
};

/// What a file holds, without reading more of it than that takes.
Description probe(const std::string& path, const ReadOptions& options = {});

/// How messages name a path: "-" is "standard input".
std::string input_name(const std::string& path);

}  // namespace phasor::io

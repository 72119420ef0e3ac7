#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "phasor/quantize.hpp"
#include "phasor/render/formats.hpp"

namespace phasor::render {

/// The pieces in which a result is made.
enum class Pieces {
  whole,   ///< none: the result comes at once
  rows,    ///< of a table, and then the whole result for the outputs that could not take them
  blocks,  ///< of a signal, [frames, channels]
  pages,   ///< of a stack, [height, width] or [channels, height, width]
};

struct WriterOptions {
  Pieces pieces = Pieces::whole;
  /// For blocks and pages: what they mean. Its values are not used.
  std::shared_ptr<const io::Data> like = {};
  /// For their figure and summary.
  std::string title = {};
  /// For blocks: their rate, channels and length, and a recording's encoding and tags.
  io::AudioFormat audio = {};
  /// Blocks are a recording's, whose integers stand for values within ±1. Otherwise they are floats that
  /// stand as they are.
  bool is_recording = false;
  /// For pages: the axes that they fill. With none, the one page is the whole, and can have any shape.
  Shape pages = {};
  /// Text, raw and sound get the values rounded to the stored type of `like`. NPY and TIFF keep the floats.
  bool keeps_stored_type = false;
  /// Every output gets the numbers in this type.
  std::optional<Quantization> as = {};
  /// Hears of values that were clipped to either type.
  Notify notify = {};
};

/// Writes one result to any number of outputs. An output gets each piece as it comes if its format can take
/// it, so that memory does not grow with the result. For the others, the pieces are gathered once.
class Writer {
 public:
  explicit Writer(WriterOptions options = {});
  Writer(Writer&& other) noexcept;
  ~Writer();

  /// Add all outputs before the first piece. The caller commits the target's sink after `finish`.
  void add(const Target& target);
  /// An output of the caller's own, such as a terminal, which gets the whole result after the files have.
  /// `needs` is Content::drawing if it uses only the figure and the summary.
  void add(Content needs, std::function<void(const Result& whole)> use);

  /// Whether any output takes pieces.
  bool streams() const;
  /// Whether any output waits for the whole result's figure, or for its numbers.
  bool waits_for_figure() const;
  bool waits_for_numbers() const;
  /// The memory that gathering will take, where the length is known. A piece has `piece_bytes` for each
  /// frame or page.
  double bytes_needed(double piece_bytes) const;

  /// A result that has just these rows in its table, and their values in its array.
  void append_rows(const Result& rows);
  void append_block(const ArrayView& block);
  void append_page(AnyArray page);
  /// The whole result, which must stay valid until `finish`. Large arrays start to be written at once, on
  /// threads of their own.
  void append(const Result& whole);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace phasor::render

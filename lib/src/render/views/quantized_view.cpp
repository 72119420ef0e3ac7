#include "phasor/render/quantized_view.hpp"

#include <functional>

#include "core/complex_parts.hpp"
#include "phasor/render/formats.hpp"
#include "render/encoders.hpp"

namespace phasor::render {
namespace {

class QuantizedReport {
 public:
  QuantizedReport(Result source, const Quantization& format, std::function<void(std::size_t)> count)
      : source_(std::move(source)), format_(format), count_(std::move(count)) {}

  /// Converted on first use. They keep the meaning of the source's samples, if it has any.
  const std::shared_ptr<const io::Data>& stored() {
    if (stored_) return stored_;
    Converted result = phasor::quantized(ExactValues(source_).view(), format_);
    count_(result.clipped);
    io::Data data = source_.samples ? source_.samples->with_values({}) : io::Data();
    data.values = std::move(result.values);
    data.stored_type = format_.type;
    data.white.reset();
    return stored_ = std::make_shared<const io::Data>(std::move(data));
  }

  const AnyArray& values() { return stored()->values; }

  io::Table table() {
    const ArrayView stored = as_parts(values());
    if (!source_.array) return with_own_names(stored);
    const ArrayView original = as_parts(source_.array());
    io::Table table = table_of(source_, false);
    if (original.size() == stored.size() && redirect(table, original, stored)) return table;
    if (format_.pairs) as_complex_ = complex_from_pairs(stored);
    return table_of({.array = [&] { return (format_.pairs ? as_complex_ : values()).view(); }}, false);
  }

 private:
  /// Points the columns that show `original` at the same elements of `stored`. False if there are none.
  static bool redirect(io::Table& table, const ArrayView& original, const ArrayView& stored) {
    const auto* begin = original.bytes();
    const std::byte* end = begin + original.size() * size_of(original.type);
    bool found = false;
    for (io::Column& column : table.columns) {
      const auto* first = static_cast<const std::byte*>(column.data);
      if (std::less{}(first, begin) || !std::less{}(first, end)) continue;
      const std::size_t offset = static_cast<std::size_t>(first - begin) / size_of(original.type);
      column.data = static_cast<const std::byte*>(stored.data) + offset * size_of(stored.type);
      column.type = stored.type;
      found = true;
    }
    return found;
  }

  /// For a result that is nothing but a table, all of whose columns are its numbers.
  io::Table with_own_names(const ArrayView& stored) const {
    const io::Table names = table_of(source_, false);
    if (names.columns.size() * names.rows != stored.size()) return io::bare_grid(stored);
    io::Table table{names.rows, {}};
    for (const io::Column& column : names.columns)
      table.columns.push_back(
          io::column_in(column.name, stored, table.columns.size(), names.rows, names.columns.size()));
    return table;
  }

  Result source_;
  Quantization format_;
  std::function<void(std::size_t)> count_;
  std::shared_ptr<const io::Data> stored_;
  AnyArray as_complex_;
};

}  // namespace

Result quantized_counting(const Result& result, const Quantization& format,
                          std::function<void(std::size_t clipped)> count) {
  const auto report = std::make_shared<QuantizedReport>(result, format, std::move(count));
  Result stored = result;
  stored.table = [report] { return report->table(); };
  stored.array = [report] { return report->values().view(); };
  // Sound and pictures have encodings of their own, which would undo the new one.
  const Format* piped = format_named(result.pipe_format);
  if (piped != nullptr && piped->content > Content::values) stored.pipe_format = "npy";
  if (result.samples) stored.samples = report->stored();
  return stored;
}

Result quantized(const Result& result, const Quantization& format, const Notify& notify) {
  return quantized_counting(result, format, [format, listener = Listener(notify)](std::size_t clipped) {
    if (clipped > 0) listener.warn(saturation_message(clipped, format));
  });
}

}  // namespace phasor::render

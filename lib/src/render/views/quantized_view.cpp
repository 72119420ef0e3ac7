#include "phasor/render/quantized_view.hpp"

#include <functional>

#include "core/complex_parts.hpp"
#include "phasor/render/formats.hpp"
#include "render/savers.hpp"

namespace phasor::render {
namespace {

class QuantizedReport {
 public:
  QuantizedReport(Result source, const Quantization& format, Notify warn)
      : source_(std::move(source)), format_(format), warn_(std::move(warn)) {}

  const AnyArray& values() {
    if (values_) return *values_;
    Converted result = phasor::quantized(ExactValues(source_).view(), format_);
    if (result.clipped > 0 && warn_) warn_(saturation_message(result.clipped, format_));
    return values_.emplace(std::move(result.values));
  }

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
    const auto* begin = static_cast<const std::byte*>(original.data);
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
  Notify warn_;
  std::optional<AnyArray> values_;
  AnyArray as_complex_;
};

}  // namespace

Result quantized(const Result& result, const Quantization& format, const Notify& warn) {
  const auto report = std::make_shared<QuantizedReport>(result, format, warn);
  Result stored = result;
  stored.table = [report] { return report->table(); };
  stored.array = [report] { return report->values().view(); };
  // Sound and pictures have encodings of their own, which would undo the new one.
  const Format* piped = format_named(result.pipe_format);
  if (piped != nullptr && piped->content > Content::values) stored.pipe_format = "npy";
  if (result.samples) {
    const io::Data& data = *result.samples;
    io::Data samples;
    samples.kind = data.kind;
    samples.format = data.format;
    samples.values = phasor::quantized(data.values, format).values;
    samples.has_channel_axis = data.has_channel_axis;
    samples.rate = data.rate;
    samples.stored_type = format.type;
    samples.calibration = data.calibration;
    stored.samples = std::make_shared<const io::Data>(std::move(samples));
  }
  return stored;
}

}  // namespace phasor::render

#include "core/complex_parts.hpp"
#include "io/table/table_file.hpp"
#include "phasor/io.hpp"
#include "phasor/text.hpp"

namespace phasor::io {

Data Data::with_values(AnyArray others) const {
  return {.kind = kind,
          .format = format,
          .values = std::move(others),
          .has_channel_axis = has_channel_axis,
          .rate = rate,
          .stored_type = stored_type,
          .calibration = calibration,
          .is_column = is_column,
          .frequencies = frequencies,
          .white = white,
          .labels = labels,
          .is_untimed_signal = is_untimed_signal,
          .separate_channels = separate_channels,
          .calibration_is_dpi = calibration_is_dpi,
          .stack = stack,
          .even_column = even_column};
}

std::optional<Message> resembles_recording(const Data& data) {
  const Shape& shape = data.values.shape();
  const bool is_grid = data.is_text() && data.kind == Kind::array && shape.size() == 2 &&
                       data.frequencies.empty() && !is_complex(data.values.type());
  if (!is_grid || !has_shape_of_recording(shape[0], shape[1])) return std::nullopt;
  const std::string sentence = data.is_untimed_signal
                                   ? "is a table of named columns with no time"
                                   : "is taken as an image, though its " + counted(shape[0], "row") + " of " +
                                         counted(shape[1], "column") + " look like a recording";
  return Message(codes::untimed_table, sentence,
                 {{"column", data.even_column.empty() ? "COLUMN" : data.even_column}});
}

std::optional<ElementType> join_pairs(Data& data) {
  const Shape& shape = data.values.shape();
  const ElementType parts = data.values.type();
  if (data.kind != Kind::array || !is_integer(parts) || parts == ElementType::boolean || shape.size() < 2 ||
      shape.back() != 2)
    return std::nullopt;
  data.values = complex_from_pairs(data.values);
  data.stored_type = data.values.type();
  return parts;
}

}  // namespace phasor::io

#include "phasor/io/comparable.hpp"

#include "core/complex_parts.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {
namespace {

void round_text(Data& text, const Data& other) {
  const ElementType type = other.values.type();
  if (!text.is_text() || is_integer(type) || !fits_float32(type) ||
      part_type(text.values.type()) != ElementType::float64)
    return;
  text.values =
      converted(text.values, is_complex(text.values.type()) ? ElementType::complex64 : ElementType::float32)
          .values;
}

void pair_up(Data& pairs, const Data& other) {
  const Shape& shape = pairs.values.shape();
  const bool has_pairs = !is_complex(pairs.values.type()) && shape.size() > 1 && shape.back() == 2;
  if (has_pairs && is_complex(other.values.type()) && pairs.values.size() == 2 * other.values.size())
    pairs.values = complex_from_pairs(pairs.values);
}

Storage storage_of(const Data& a, const Data& b, const ReadOptions& options) {
  if (options.text_array) return {part_type(options.text_array->layout.type)};
  if (options.raw_array) return {part_type(options.raw_array->type)};
  // CSV has no type of its own.
  if (a.is_text()) return {part_type(b.stored_type)};
  const bool is_pcm = a.kind == Kind::audio && a.format != "npy";
  return {part_type(a.stored_type), is_pcm ? full_scale(a.stored_type) : 1};
}

}  // namespace

Storage make_comparable(Data& a, Data& b, const ReadOptions& options) {
  require_samples(a.values);
  require_samples(b.values);
  const bool is_flat = options.text_array && options.text_array->layout.shape == Shape{0};
  if (is_flat && a.values.size() == 2 * b.values.size()) a.values.resize({b.values.size(), 2});
  pair_up(a, b);
  pair_up(b, a);
  if (is_flat)
    a.values.resize(a.values.size() == b.values.size() ? b.values.shape() : Shape{a.values.size()});
  if (!options.text_array) round_text(a, b);
  if (!options.text_array || !is_integer(options.text_array->layout.type)) round_text(b, a);
  return storage_of(a, b, options);
}

}  // namespace phasor::io

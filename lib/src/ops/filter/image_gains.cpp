#include <algorithm>

#include "dsp/vector_loops.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::image_filter {
namespace {

std::vector<std::size_t> mirrored_axis(std::size_t length, double reach) {
  const auto wanted = static_cast<std::size_t>(std::min(2 * reach, static_cast<double>(length)));
  const std::size_t total = std::min(fast_length(length + wanted), 2 * length);
  std::vector<std::size_t> sources(total);
  for (std::size_t i = 0; i < total; ++i) {
    sources[i] = i < length ? i : 2 * i < length + total ? 2 * length - 1 - i : total - 1 - i;
  }
  return sources;
}

}  // namespace

std::vector<double> curvatures(std::size_t length) {
  std::vector<double> values(length);
  for (std::size_t bin = 0; bin < length; ++bin)
    values[bin] = 4 * square(std::sin(pi * bin_frequency(bin, length)));
  return values;
}

void Canvas::copy_from(const Array<float>& padded) const {
  for (std::size_t y = 0; y < height; ++y) std::copy_n(padded.row(y), width, row(y));
}

MirroredPlane::MirroredPlane(const Canvas& image, double reach_down, double reach_across)
    : image_(image),
      down_(mirrored_axis(image.height, reach_down)),
      across_(mirrored_axis(image.width, reach_across)) {}

void MirroredPlane::operator()(std::size_t y, float* out) const {
  const float* row = image_.row(down_[y]);
  std::copy_n(row, image_.width, out);
  for (std::size_t x = image_.width; x < across_.size(); ++x) out[x] = row[across_[x]];
}

PlaneFilter::PlaneFilter(Engine& engine, std::size_t width, AnyArray gains)
    : pool_(engine.pool()), shape_{gains.shape()[0], width}, gains_(std::move(gains)) {
  const auto share = static_cast<float>(1 / static_cast<double>(shape_[0] * width));
  for (float& part : std::span(reinterpret_cast<float*>(gains_.bytes()), gains_.byte_size() / sizeof(float)))
    part *= share;
  if (Chains* chains = engine.backend().chains()) chain_ = chains->gain_chain({1, shape_[0], width}, gains_);
  if (chain_) return;
  fft_.emplace(engine, shape_);
  bins_ = Array<Complex>(gains_.shape());
}

void PlaneFilter::apply(Rows rows, Array<float>& out) {
  out.resize(shape_);
  if (chain_) return chain_->apply({nullptr, 0, rows}, out.data());
  fft_->forward(rows, bins_);
  const std::size_t count = bins_.shape()[1];
  const ArrayView gains = gains_;
  for_each_row(pool_, shape_[0], count, [&](std::size_t y) {
    Complex* bins = bins_.row(y);
    if (is_complex(gains.type)) return multiply_bins({bins, count}, gains.as<Complex>() + y * count);
    const float* real = gains.as<float>() + y * count;
    for (std::size_t x = 0; x < count; ++x) bins[x] = {bins[x].real() * real[x], bins[x].imag() * real[x]};
  });
  fft_->inverse(bins_, out, 1);
}

Array<float> PlaneFilter::apply(Rows rows) {
  Array<float> out;
  apply(rows, out);
  return out;
}

}  // namespace phasor::image_filter

#include "phasor/io/full_scale.hpp"

#include <cmath>

namespace phasor::io {
namespace {

class FullScaleReader final : public AudioReader {
 public:
  FullScaleReader(std::unique_ptr<AudioReader> reader, double low, double high)
      : reader_(std::move(reader)), middle_((low + high) / 2), half_range_((high - low) / 2) {
    format_ = reader_->format();
    format_.type = ElementType::float64;
    format_.encoding = Encoding::f64;
    format_.valid_bits = 0;
  }

  ArrayView next() override {
    ArrayView block = reader_->next();
    if (block.size() == 0) return block;
    const double own_full_scale = full_scale(reader_->format().type);
    block_ = Array<double>(block);
    for (double& sample : block_) sample = (sample / own_full_scale - middle_) / half_range_;
    return block_;
  }

 private:
  std::unique_ptr<AudioReader> reader_;
  double middle_;
  double half_range_;
  Array<double> block_;
};

}  // namespace

std::unique_ptr<AudioReader> with_full_scale(std::unique_ptr<AudioReader> reader, double low, double high) {
  if (!reader || !(low < high) || !std::isnormal(high - low))
    throw Error(ErrorKind::usage, "a full scale needs a reader, and two finite ends that rise");
  return std::make_unique<FullScaleReader>(std::move(reader), low, high);
}

}  // namespace phasor::io

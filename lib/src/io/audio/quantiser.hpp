#pragma once

#include "phasor/array.hpp"

namespace phasor::io {

/// Rounds and clips blocks of any type to PCM of some number of bits, or scales them to floats. libsndfile
/// would floor or wrap.
class Quantiser {
 public:
  /// `type` is that of the result: int16 or int32, whose top `bits` are used, or a float type.
  Quantiser(ElementType type, std::size_t bits) : type_(type), bits_(bits) {}

  /// Valid until the next call.
  ArrayView apply(const ArrayView& block);
  std::size_t clipped() const { return clipped_; }

 private:
  ElementType type_;
  std::size_t bits_;
  Buffer result_;
  std::size_t clipped_ = 0;
};

}  // namespace phasor::io

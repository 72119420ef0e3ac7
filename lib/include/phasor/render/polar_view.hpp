#pragma once

#include <memory>
#include <string>
#include <vector>

#include "phasor/magphase.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

struct PolarView {
  std::string title = {};
  /// Those that the phases were computed with.
  PolarOptions options = {};
  /// Of a signal, whose table then has a time column. 0 for none.
  double rate = 0;
  /// Columns to carry on into the table.
  std::vector<io::FrequencyColumn> frequencies = {};
  Style style = {};
};

/// What drawing and saving a picture of magnitude and phase allocates for each pixel.
inline constexpr double polar_picture_bytes = 12;

class PolarReport;

/// The results that one Polar can give. They share its data, and may outlive this.
class PolarViews {
 public:
  explicit PolarViews(Polar polar, PolarView view = {});

  Result magnitude() const;
  Result phase() const;
  /// The array is [2, ...]. The picture has phase as hue and magnitude as brightness.
  Result both() const;
  /// The table is the angle of each bin's centre, and its weight.
  Result histogram(std::size_t bins) const;

 private:
  std::shared_ptr<const PolarReport> report_;
};

}  // namespace phasor::render

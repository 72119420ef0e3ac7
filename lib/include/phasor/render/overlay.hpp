#pragma once

#include <memory>
#include <string>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// Draws the lines or bars of several figures in one, with a legend. Of more than 20 it shows the spread.
class Overlay {
 public:
  Overlay();
  ~Overlay();

  /// Throws ErrorKind::input, and stays as it was, for a picture or for other axes than the first figure's.
  void add(const std::string& name, Figure figure);
  bool empty() const;
  /// Call it once.
  Figure take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace phasor::render

namespace phasor::codes {
/// A figure cannot be drawn together with others.
inline constexpr Code unlike_figures{"unlike_figures"};
}  // namespace phasor::codes

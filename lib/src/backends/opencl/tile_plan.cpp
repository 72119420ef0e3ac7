#include "backends/opencl/tile_plan.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

#include "backends/fft_math.hpp"
#include "backends/opencl/sources.hpp"

namespace phasor::opencl {
namespace {

/// Local memory serves 16 complex floats at once, from 32 banks.
constexpr std::size_t tile_banks = 16;
/// For each lane. Two such tiles fit the compute unit of most GPUs, and one holds a strip of 1080 rows.
constexpr std::size_t largest_tile_bytes = 40 << 10;
/// Short lines are gathered up to this: a radix-8 butterfly for each of 256 items, or half a CPU's first
/// cache.
constexpr std::size_t usual_tile_bytes = 16 << 10;
/// A strip of columns is at least one memory transaction wide, and a whole cache line of a GPU if it fits.
constexpr std::size_t narrowest_strip_bytes = 32;
constexpr std::size_t usual_strip_bytes = 128;
/// Roots beyond these are the product of two entries, so that a long line's table stays short.
constexpr std::size_t fine_roots = 8192;
/// As MULTIPLY in tiles.cl.
constexpr cl_uint multiply_step = 1;

template <class Real>
std::size_t lanes_of(const DeviceTraits& traits) {
  return std::is_same_v<Real, double> ? traits.double_lanes : traits.float_lanes;
}

/// The packs that a tile can hold.
template <class Real>
std::size_t tile_capacity(const DeviceTraits& traits) {
  const std::size_t lanes = lanes_of<Real>(traits);
  const std::size_t bytes = std::min(traits.local_bytes, largest_tile_bytes * lanes);
  return bytes / (lanes * sizeof(std::complex<Real>)) / tile_banks * tile_banks;
}

/// What run_step in tiles.cl does to a tile, and the factors that it uses.
template <class Real>
struct TileSteps {
  using Value = std::complex<Real>;

  /// Appends a transform by decimation in frequency, and returns the slot in which each bin ends up.
  std::vector<cl_uint> add_transform(std::size_t length) {
    const Roots roots(length);
    std::vector<cl_uint> places{0};
    std::size_t span = length;
    for (const std::size_t radix : radices_of(length, false)) {
      const std::size_t merged = length / span;
      span /= radix;
      add_step(radix, span, false);
      for (std::size_t q = 1; q < radix; ++q) {
        for (std::size_t position = 0; position < span; ++position)
          factors.push_back(Value(roots[q * position * merged]));
        for (std::size_t k = 0; k < merged; ++k) places.push_back(static_cast<cl_uint>(places[k] + q * span));
      }
    }
    return places;
  }

  /// Bluestein's algorithm, with all of its convolution inside the tile. The bins end up in order.
  std::vector<cl_uint> add_convolution(std::size_t length) {
    const auto chirp = bluestein_chirp<Real>(length);
    const auto spectrum = bluestein_spectrum<Real>(length);
    add_step(multiply_step, length, false);
    factors.insert(factors.end(), chirp.begin(), chirp.end());

    std::vector<cl_uint> places = add_transform(spectrum.size());
    const std::vector<cl_uint4> passes(steps.begin() + 1, steps.end());
    add_step(multiply_step, spectrum.size(), true);
    const std::size_t first = factors.size();
    factors.resize(first + spectrum.size());
    for (std::size_t k = 0; k < spectrum.size(); ++k) factors[first + places[k]] = spectrum[k];

    // The same passes backwards decimate in time. Between two conjugations, they are the inverse.
    for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass)
      steps.push_back({{pass->s[0], pass->s[1], pass->s[2], 1}});
    add_step(multiply_step, length, true);
    for (const Value value : chirp) factors.push_back(std::conj(value));
    places.resize(length);
    std::iota(places.begin(), places.end(), 0);
    return places;
  }

  void add_step(std::size_t radix, std::size_t span, bool flag) {
    steps.push_back({{static_cast<cl_uint>(radix), static_cast<cl_uint>(span),
                      static_cast<cl_uint>(factors.size()), static_cast<cl_uint>(flag)}});
  }

  std::vector<cl_uint4> steps;
  std::vector<Value> factors;
};

}  // namespace

template <class Real>
KernelRecipe transform_recipe(std::string name, std::vector<std::string_view> sources, std::size_t lanes) {
  sources.insert(sources.begin(), {embedded::complex_kernels, embedded::formats_kernels});
  KernelRecipe recipe{
      std::move(name), std::move(sources), lanes, {{"FINE_ROOTS", fine_roots}, {"TILE_BANKS", tile_banks}}};
  if (std::is_same_v<Real, double>) recipe.constants.emplace_back("DOUBLE", 1);
  return recipe;
}

template <class Real>
Memory root_table(const Session& session, std::size_t n) {
  const Roots roots(n);
  std::vector<std::complex<Real>> table;
  for (std::size_t k = 0; k < std::min(n, fine_roots); ++k) table.emplace_back(roots[k]);
  for (std::size_t k = 0; k < n; k += fine_roots) table.emplace_back(roots[k]);
  return session.table(table);
}

template <class Real>
std::size_t TilePlan<Real>::slots_for(std::size_t length) {
  return is_smooth(length, 7) ? length : bluestein_length(length);
}

template <class Real>
std::size_t TilePlan<Real>::slot_limit(const DeviceTraits& traits, bool whole_rows) {
  const std::size_t pack_bytes = lanes_of<Real>(traits) * sizeof(std::complex<Real>);
  return tile_capacity<Real>(traits) / (whole_rows ? 1 : divide_up(narrowest_strip_bytes, pack_bytes));
}

template <class Real>
TilePlan<Real>::TilePlan(Session& session, std::size_t length, std::size_t span)
    : traits_(session.traits()),
      kernel_(session.kernel(transform_recipe<Real>("transform_tiles",
                                                    {embedded::butterflies_kernels, embedded::tiles_kernels},
                                                    lanes_of<Real>(traits_)))),
      length_(length),
      span_(span),
      slots_(slots_for(length)),
      // A first launch has no twiddles, but may be that of real samples taken in pairs.
      roots_(root_table<Real>(session, length * std::max<std::size_t>(span, 2))) {
  assert(slots_ <= tile_capacity<Real>(traits_));
  TileSteps<Real> tile;
  places_ = session.table(slots_ == length ? tile.add_transform(length) : tile.add_convolution(length));
  step_count_ = tile.steps.size();
  steps_ = session.table(tile.steps);
  factors_ = session.table(tile.factors);
}

template <class Real>
std::size_t TilePlan<Real>::packs_for(std::size_t lines, bool whole_rows) const {
  const std::size_t lanes = lanes_of<Real>(traits_);
  const std::size_t pack_bytes = lanes * sizeof(std::complex<Real>);
  const std::size_t wanted = std::max({usual_tile_bytes / pack_bytes / slots_,
                                       whole_rows ? 1 : usual_strip_bytes / pack_bytes, std::size_t{1}});
  return std::bit_floor(
      std::min({wanted, tile_capacity<Real>(traits_) / slots_, std::bit_ceil(divide_up(lines, lanes))}));
}

template <class Real>
void TilePlan<Real>::run(Workspace& workspace, Side in, Side out, const Lines& lines, std::size_t total,
                         Direction<Real> direction) const {
  const std::size_t lanes = lanes_of<Real>(traits_);
  const std::size_t in_run = total / length_ * lines.inner;
  const std::size_t count = lines.outer * in_run;
  const std::size_t packs = packs_for(count, in_run == 1);
  const LocalBytes tile{divide_up(slots_ * packs, tile_banks) * tile_banks * lanes *
                        sizeof(std::complex<Real>)};
  workspace.run_groups(kernel_, divide_up(count, packs * lanes), in.memory, in.format, in_run, out.memory,
                       out.format, span_ * lines.inner, lines.inner, count, length_, direction.scale,
                       direction.sign, roots_, steps_, step_count_, factors_, places_, slots_,
                       std::countr_zero(packs), tile);
}

template KernelRecipe transform_recipe<float>(std::string, std::vector<std::string_view>, std::size_t);
template KernelRecipe transform_recipe<double>(std::string, std::vector<std::string_view>, std::size_t);
template Memory root_table<float>(const Session&, std::size_t);
template Memory root_table<double>(const Session&, std::size_t);
template class TilePlan<float>;
template class TilePlan<double>;

}  // namespace phasor::opencl

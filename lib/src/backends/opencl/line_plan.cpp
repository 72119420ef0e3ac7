#include "backends/opencl/line_plan.hpp"

#include <algorithm>

#include "backends/fft_math.hpp"
#include "backends/opencl/sources.hpp"
#include "phasor/engine.hpp"
#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

std::vector<std::size_t> rising_prime_factors(std::size_t n) {
  std::vector<std::size_t> primes;
  for (std::size_t factor = 2; factor * factor <= n; ++factor) {
    for (; n % factor == 0; n /= factor) primes.push_back(factor);
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

/// Few factors of like size that each fit a tile. Empty if there are none.
template <class Real>
std::vector<std::size_t> tile_lengths(const DeviceTraits& traits, std::size_t length, bool whole_rows) {
  using Tile = TilePlan<Real>;
  if (Tile::slots_for(length) <= Tile::slot_limit(traits, whole_rows)) return {length};
  const auto fits = [&](std::size_t factor) {
    return Tile::slots_for(factor) <= Tile::slot_limit(traits, false);
  };
  const std::vector<std::size_t> primes = rising_prime_factors(length);
  for (std::size_t count = 2; count <= primes.size(); ++count) {
    std::vector<std::size_t> factors(count, 1);
    for (auto prime = primes.rbegin(); prime != primes.rend(); ++prime)
      *std::ranges::min_element(factors) *= *prime;
    if (std::ranges::all_of(factors, fits)) return factors;
  }
  return {};
}

}  // namespace

/// The launches of one call. Each reads what the one before wrote, and the last writes the result.
template <class Real>
class LinePlan<Real>::Route {
 public:
  Route(const LinePlan& plan, Workspace& workspace, Side in, Side out, const Lines& lines, Real scale)
      : plan_(plan),
        workspace_(workspace),
        lines_(lines),
        at_(in),
        out_(out),
        length_(plan.length_),
        scale_(scale) {}

  void run_tiles(Real sign, bool is_last) {
    for (const TilePlan<Real>& tile : plan_.tiles_) {
      const Side to = next(is_last && &tile == &plan_.tiles_.back());
      tile.run(workspace_, std::exchange(at_, to), to, lines_, length_, {sign, std::exchange(scale_, 1)});
    }
  }

  /// Changes the format, pads or crops to `length`, and multiplies by `factors` if there are any.
  void reshape(Real in_sign, std::size_t length, const Memory& factors, Real out_sign, bool is_last) {
    const Side to = next(is_last);
    const std::size_t elements = to.format == Format::half_spectrum    ? length / 2 + 1
                                 : to.format == Format::split_spectrum ? length + 1
                                                                       : length;
    workspace_.run(
        plan_.session_.kernel(transform_recipe<Real>("reshape_lines", {embedded::reshape_kernels}, 1)),
        lines_.outer * elements * lines_.inner, at_.memory, at_.format, length_, std::exchange(scale_, 1),
        in_sign, to.memory, to.format, length, out_sign, lines_.inner, plan_.split_roots_, factors);
    at_ = to;
    length_ = length;
  }

 private:
  Side next(bool is_last) {
    if (is_last) return out_;
    const std::size_t bytes = lines_.outer * plan_.padded_ * lines_.inner * sizeof(std::complex<Real>);
    return {workspace_.scratch(launches_++ % 2 == 0 ? Scratch::ping : Scratch::pong, bytes)};
  }

  const LinePlan& plan_;
  Workspace& workspace_;
  Lines lines_;
  Side at_;
  Side out_;
  std::size_t length_;
  /// The first launch applies it, which keeps the sums in range.
  Real scale_;
  std::size_t launches_ = 0;
};

template <class Real>
std::size_t LinePlan<Real>::working_length(const DeviceTraits& traits, std::size_t length, bool whole_rows) {
  return tile_lengths<Real>(traits, length, whole_rows).empty() ? bluestein_length(length) : length;
}

template <class Real>
LinePlan<Real>::LinePlan(Session& session, std::size_t length, bool whole_rows)
    : session_(session), length_(length), padded_(working_length(session.traits(), length, whole_rows)) {
  std::size_t span = 1;
  for (const std::size_t factor : tile_lengths<Real>(session.traits(), padded_, whole_rows)) {
    tiles_.emplace_back(session, factor, span);
    span *= factor;
  }
  if (tiles_.empty()) {
    throw Error(ErrorKind::backend, codes::beyond_backend,
                "this OpenCL device's local memory of " +
                    format_bytes(static_cast<double>(session.traits().local_bytes)) +
                    " is too small for a transform");
  }
  if (whole_rows && (tiles_.size() > 1 || padded_ != length))
    split_roots_ = root_table<Real>(session, 2 * length);
  if (padded_ == length) return;
  chirp_ = session.table(bluestein_chirp<Real>(length));
  chirp_spectrum_ = session.table(bluestein_spectrum<Real>(length));
}

template <class Real>
void LinePlan<Real>::run(Workspace& workspace, Side in, Side out, const Lines& lines,
                         Direction<Real> direction) const {
  const Real sign = direction.sign;
  const Memory no_factors;
  Route route(*this, workspace, in, out, lines, direction.scale);
  if (padded_ != length_) {
    // Splitting needs two finished bins for each result, so it cannot share the launch that finishes them.
    const bool splits = out.format == Format::split_spectrum;
    route.reshape(sign, padded_, chirp_, 1, false);
    route.run_tiles(1, false);
    route.reshape(1, padded_, chirp_spectrum_, 1, false);
    route.run_tiles(-1, false);
    route.reshape(1, length_, chirp_, sign, !splits);
    if (splits) route.reshape(1, length_, no_factors, 1, true);
    return;
  }
  // Only a tile that holds whole lines can change their format.
  const bool converts_first = tiles_.size() > 1 && in.format != Format::complex_values;
  const bool converts_last = tiles_.size() > 1 && out.format != Format::complex_values;
  if (converts_first) route.reshape(sign, length_, no_factors, sign, false);
  route.run_tiles(sign, !converts_last);
  if (converts_last) route.reshape(1, length_, no_factors, 1, true);
}

template class LinePlan<float>;
template class LinePlan<double>;

}  // namespace phasor::opencl

#include "backends/gradient.hpp"

#include "core/numeric.hpp"

namespace phasor {

template <class T>
void mirror_margins(T* line, std::size_t width, std::size_t radius) {
  const auto last = static_cast<std::ptrdiff_t>(width) - 1;
  for (std::ptrdiff_t i = 1; i <= static_cast<std::ptrdiff_t>(radius); ++i) {
    line[-i] = line[mirrored(-i, width)];
    line[last + i] = line[mirrored(last + i, width)];
  }
}

template <class T>
void gradient_row(const T* const* rows, std::size_t width, const GradientTaps& taps,
                  const GradientLines<T>& lines) {
  const std::size_t radius = taps.radius();
  T* const smoothed = lines.smoothed;
  T* const sloped = lines.sloped;
  T* const gx = lines.gx;
  T* const gy = lines.gy;
  const auto centre = static_cast<T>(taps.smooth[0]);
  const auto add_tap = [&](std::size_t tap, const T* even_before, const T* even_after, T* even,
                           const T* odd_before, const T* odd_after, T* odd) {
    const auto smooth = static_cast<T>(taps.smooth[tap]);
    const auto slope = static_cast<T>(taps.slope[tap]);
    for (std::size_t x = 0; x < width; ++x) even[x] += smooth * (even_after[x] + even_before[x]);
    for (std::size_t x = 0; x < width; ++x) odd[x] += slope * (odd_after[x] - odd_before[x]);
  };

  for (std::size_t x = 0; x < width; ++x) smoothed[x] = centre * rows[radius][x];
  std::fill_n(sloped, width, T{0});
  for (std::size_t tap = 1; tap <= radius; ++tap) {
    add_tap(tap, rows[radius - tap], rows[radius + tap], smoothed, rows[radius - tap], rows[radius + tap],
            sloped);
  }
  mirror_margins(smoothed, width, radius);
  mirror_margins(sloped, width, radius);

  for (std::size_t x = 0; x < width; ++x) gy[x] = centre * sloped[x];
  std::fill_n(gx, width, T{0});
  for (std::size_t tap = 1; tap <= radius; ++tap) {
    add_tap(tap, sloped - tap, sloped + tap, gy, smoothed - tap, smoothed + tap, gx);
  }
}

template <class T>
void for_each_gradient_row(ThreadPool& pool, const Planes& planes, const RowSource<T>& rows,
                           const GradientTaps& taps, GradientRowKernel<T> kernel,
                           const std::function<void(std::size_t, const T*, const T*)>& use) {
  const std::size_t radius = taps.radius();
  const std::size_t span = 2 * radius + 1;
  const std::size_t width = planes.width;
  const std::size_t grain = std::max(ThreadPool::grain_for(width), 32 * radius);
  pool.for_ranges(planes.rows(), grain, [&](std::size_t begin, std::size_t end) {
    Array<T> ring({rows.data != nullptr ? 0 : span, width});
    // Aligned lines at different offsets within a page, so that a load is not mistaken for one of an earlier
    // store.
    const std::size_t margin = divide_up(radius, 16) * 16;
    Array<T> scratch({4, divide_up(width + 2 * margin, 512) * 512 + 256});
    const GradientLines<T> lines{scratch.row(0) + margin, scratch.row(1) + margin, scratch.row(2),
                                 scratch.row(3)};
    std::vector<const T*> around(span);
    std::size_t fetched = 0;
    for (std::size_t row = begin; row < end; ++row) {
      const std::size_t y = row % planes.height;
      // All the rows at the start of a range or a plane; afterwards only the one that is new.
      for (std::size_t i = row == begin || y == 0 ? 0 : span - 1; i < span; ++i) {
        std::rotate(around.begin(), around.begin() + 1, around.end());
        const std::size_t source =
            row - y + mirrored(static_cast<std::ptrdiff_t>(y + i - radius), planes.height);
        around.back() = rows.get(source, ring.size() == 0 ? nullptr : ring.row(fetched++ % span));
      }
      kernel(around.data(), width, taps, lines);
      use(row, lines.gx, lines.gy);
    }
  });
}

template void mirror_margins(float*, std::size_t, std::size_t);
template void gradient_row(const float* const*, std::size_t, const GradientTaps&,
                           const GradientLines<float>&);
template void gradient_row(const int* const*, std::size_t, const GradientTaps&, const GradientLines<int>&);
template void for_each_gradient_row(ThreadPool&, const Planes&, const RowSource<float>&, const GradientTaps&,
                                    GradientRowKernel<float>,
                                    const std::function<void(std::size_t, const float*, const float*)>&);
template void for_each_gradient_row(ThreadPool&, const Planes&, const RowSource<int>&, const GradientTaps&,
                                    GradientRowKernel<int>,
                                    const std::function<void(std::size_t, const int*, const int*)>&);

}  // namespace phasor

#include "backends/cpu/line.hpp"

namespace phasor::cpu {
namespace {

/// Copies a strip of columns into lines, and back.
template <class T>
class LineColumns final : public ColumnFft<T> {
  using Value = std::complex<T>;

 public:
  LineColumns(std::size_t height, std::size_t count, SharedLine<T> line)
      : height_(height), strip_(std::min(count, values_in_cache_line)), line_(std::move(line)) {}

  std::size_t group_size() const override { return strip_; }
  std::size_t scratch_size(std::size_t threads) const override {
    return cache_aligned(2 * strip_ * height_) + line_->scratch_size(threads);
  }

  void run(const Columns<T>& columns, bool inverse, const Workers<T>& workers) const override {
    auto* lines = reinterpret_cast<Value*>(workers.scratch);
    const Workers<T> inner = workers.after(2 * strip_ * height_);
    for (std::size_t left = 0; left < columns.count; left += strip_) {
      const Columns<T> strip = columns.part(left, std::min(left + strip_, columns.count));
      for (std::size_t y = 0; y < height_; ++y) {
        const auto* row = reinterpret_cast<const Value*>(strip.from + y * strip.from_stride);
        for (std::size_t x = 0; x < strip.count; ++x) lines[x * height_ + y] = row[x];
      }
      for (Value* line = lines; line < lines + strip.count * height_; line += height_) {
        inverse ? line_->inverse(line, line, 1, inner) : line_->forward(line, line, inner);
      }
      for (std::size_t y = 0; y < height_; ++y) {
        auto* row = reinterpret_cast<Value*>(strip.to + y * strip.to_stride);
        for (std::size_t x = 0; x < strip.count; ++x) row[x] = lines[x * height_ + y];
      }
    }
  }

 private:
  static constexpr std::size_t values_in_cache_line = 64 / sizeof(Value);

  std::size_t height_;
  std::size_t strip_;
  SharedLine<T> line_;
};

}  // namespace

template <class T>
std::shared_ptr<const ColumnFft<T>> make_line_columns(std::size_t height, std::size_t count,
                                                      SharedLine<T> line) {
  return std::make_shared<LineColumns<T>>(height, count, std::move(line));
}

template std::shared_ptr<const ColumnFft<float>> make_line_columns(std::size_t, std::size_t,
                                                                   SharedLine<float>);
template std::shared_ptr<const ColumnFft<double>> make_line_columns(std::size_t, std::size_t,
                                                                    SharedLine<double>);

}  // namespace phasor::cpu

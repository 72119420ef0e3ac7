#include "dsp/tone_finder.hpp"
#include "ops/spectrum/frame_rows.hpp"

namespace phasor {
namespace {

class ToneRows final : public FrameRows {
 public:
  ToneRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options)
      : FrameRows(engine, format, options, {options.framing, options.window}),
        finder_(options.window, options.framing.frame, format.is_iq),
        hertz_(format.frequencies(options.framing.frame)),
        // Two peaks have a lower bin between them.
        count_(std::min(options.count, divide_up(hertz_.count, 2))) {
    set_rows(ElementType::float64, 2 * count_, hertz_.values());
  }

 private:
  void reduce(const Tile& tile) override {
    const ToneSearch search{count_, hertz_.index_of(options().min_hz), hertz_.index_of(options().max_hz),
                            tile.wide != nullptr};
    std::vector<double> powers(tile.bins);
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      tile.each_power(frame, [&](std::size_t bin, float power) { powers[bin] = power; });
      auto* row = row_of<double>(tile, frame);
      std::fill_n(row, 2 * count_, std::nan(""));
      for (const Tone& tone : finder_.find(powers, search).tones) {
        *row++ = hertz_.at(tone.bin);
        *row++ = square(tone.amplitude * tile.gain());
      }
    }
  }

  ToneFinder finder_;
  Axis hertz_;
  std::size_t count_;
};

}  // namespace

std::unique_ptr<FrameRows> make_tone_rows(Engine& engine, const SignalFormat& format,
                                          const SpectrogramOptions& options) {
  return std::make_unique<ToneRows>(engine, format, options);
}

}  // namespace phasor

#include "phasor/lag.hpp"

#include <array>
#include <cmath>

#include "phasor/error.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

/// Further digits would be noise.
io::Column measured(const char* name, double value, double resolution = 1e4) {
  return io::column_of(name, std::vector{std::round(value * resolution) / resolution + 0.0});
}

class Lag final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--max-lag", "LAG", "look no further: samples, pixels or a time", max_lag_,
                [](const std::string& text) {
                  const io::Duration lag = parse_duration(text);
                  if (lag.value < 0) fail_expecting(text, "a lag from 0 up");
                  return lag;
                });
    flags.text("--reference", "FILE", "take this as A, and each input as B", settings.reference);
  }

  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("lag compares one channel of each input; drop --channel all");
  }

  void run(Job& job) const override {
    if (job.paths().size() == 1)
      return between_channels(job, job.open(0, io::ChannelChoice::keep, 12).load());
    // With --reference, the job's own input is B.
    const std::size_t first = job.settings().reference.empty() ? 0 : 1;
    io::Input& first_input = job.open(first, io::ChannelChoice::mix, 12);
    io::Input& second_input = job.open(1 - first, io::ChannelChoice::mix, 12);
    const io::Data a = first_input.load();
    const io::Data b = second_input.load();
    about(first_input.name(), [&] { require_finite(a.values); });
    about(second_input.name(), [&] {
      require_finite(b.values);
      if (a.rate != b.rate) {
        throw Error(
            ErrorKind::input,
            a.rate == 0 || b.rate == 0
                ? "is not of the same kind as " + first_input.name() + "; give two recordings or two images"
                : "has a rate of " + rounded(b.rate, 8) + " Hz but " + first_input.name() + " has " +
                      rounded(a.rate, 8) + " Hz; resample one: sox IN -r RATE OUT");
      }
    });
    if (a.rate == 0 && a.values.shape().size() == 1)
      throw Error(ErrorKind::input, "is a signal with no sample rate; add --rate HZ");
    a.rate > 0 ? between_signals(job, a.values, b.values, a.rate) : between_images(job, a.values, b.values);
  }

 private:
  double limit(double rate) const {
    if (max_lag_ && max_lag_->in_seconds && rate == 0)
      throw Error(ErrorKind::input, "is an image, so --max-lag counts pixels; drop its unit");
    return max_lag_ ? max_lag_->samples(rate) : HUGE_VAL;
  }

  void between_channels(Job& job, const io::Data& data) const {
    const Shape& shape = data.values.shape();
    if (data.kind != io::Kind::audio || shape.size() != 2 || shape[0] != 2)
      throw Error(ErrorKind::input,
                  "is not stereo audio, so there is nothing to compare it with; give a second file");
    const ElementType type = data.values.type();
    between_signals(job, {data.values.bytes(), type, {shape[1]}},
                    {data.values.bytes() + data.values.byte_size() / 2, type, {shape[1]}}, data.rate);
  }

  void between_signals(Job& job, const ArrayView& a, const ArrayView& b, double rate) const {
    const AudioLag lag = find_audio_lag(job.engine(), a, b, limit(rate));
    deliver(job,
            {measured("lag_samples", lag.samples), measured("lag_ms", lag.samples / rate * 1e3, 1e7),
             measured("polarity", lag.polarity)},
            lag.confidence);
  }

  void between_images(Job& job, const ArrayView& a, const ArrayView& b) const {
    const ImageLag lag = find_image_lag(job.engine(), a, b, limit(0));
    deliver(job, {measured("dy", lag.dy, 1e3), measured("dx", lag.dx, 1e3)}, lag.confidence);
  }

  static void deliver(Job& job, std::vector<io::Column> columns, double confidence) {
    if (confidence < doubtful_confidence) {
      job.warn(
          "the match is doubtful: the inputs are unrelated or featureless, or another lag fits nearly as "
          "well; --max-lag narrows the search");
    }
    columns.push_back(measured("confidence", confidence, 1e3));
    job.deliver(answer_of({1, std::move(columns)}));
  }

  std::optional<io::Duration> max_lag_;
};

constexpr std::array lag_examples{
    Example{"how late the second microphone is", "phasor lag mics.wav"},
    Example{"how far one tile is from another", "phasor lag tile-a.png tile-b.png"},
};

}  // namespace

extern const CommandEntry lag_command{"lag",
                                      "How far B is behind A, for two recordings, channels or images",
                                      "A [B] [flags]",
                                      lag_examples,
                                      create<Lag>,
                                      "csv tsv json npy tif raw",
                                      Operands::pair_or_each};

}  // namespace phasor::app

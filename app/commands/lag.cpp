#include <array>
#include <numeric>

#include "commands/shared/image_lag.hpp"
#include "commands/shared/signal_lag.hpp"
#include "phasor/image_align.hpp"

namespace phasor::app {
namespace {

/// A column of one field, without the decimal places that would be noise.
template <class Lag, class Field>
io::Column lag_column(const char* name, const std::vector<Lag>& lags, Field field, int places) {
  std::vector<double> values(lags.size());
  std::ranges::transform(lags, values.begin(),
                         [&](const Lag& lag) { return round_to_places(std::invoke(field, lag), places); });
  return io::column_of(name, std::move(values));
}

class Lag final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override { flags_.add_to(flags, settings); }

  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("lag compares one channel of each input; drop --channel all");
  }

  void run(Job& job) const override {
    const Pair inputs(job, mixed_channels, mixed_channels, grey_or_channels);
    job.outputs.deliver(render::answer_of(inputs.a.kind() == io::Kind::audio ? of_signals(job, inputs)
                                          : inputs.b != nullptr              ? of_images(job, inputs)
                                                                             : of_stack(job, inputs.a)));
  }

 private:
  io::Table of_signals(Job& job, const Pair& inputs) const {
    const SignalLag found = measure_signal_lag(job, inputs, flags_, false);
    const std::vector lags{found.lag};
    const auto milliseconds = [&](const AudioLag& lag) { return lag.samples / found.rate * 1e3; };
    io::Table row{
        1,
        {lag_column("lag_samples", lags, &AudioLag::samples, 4), lag_column("lag_ms", lags, milliseconds, 7),
         lag_column("polarity", lags, &AudioLag::polarity, 0),
         lag_column("confidence", lags, &AudioLag::confidence, 3)}};
    if (flags_.drift) row.columns.push_back(lag_column("drift_ppm", lags, &AudioLag::drift_ppm, 4));
    return row;
  }

  io::Table table_of(const std::vector<ImageLag>& lags) const {
    io::Table table{lags.size(),
                    {lag_column("dy", lags, &ImageLag::dy, 3), lag_column("dx", lags, &ImageLag::dx, 3)}};
    if (flags_.rotation) {
      table.columns.push_back(lag_column("angle_deg", lags, &ImageLag::angle_deg, 4));
      table.columns.push_back(lag_column("scale", lags, &ImageLag::scale, 6));
    }
    table.columns.push_back(lag_column("confidence", lags, &ImageLag::confidence, 3));
    return table;
  }

  StackOptions measuring_only() const {
    return {.search = image_lag_options(flags_), .want_pages = false, .want_average = false};
  }

  io::Table of_images(Job& job, const Pair& inputs) const {
    const auto [a, b] = load_image_pair(job, inputs, measuring_only());
    return table_of({measure_image_pair(job, inputs, a, b, image_lag_options(flags_))});
  }

  io::Table of_stack(Job& job, io::Input& input) const {
    std::vector<ImageLag> lags;
    StackRun(job, input, measuring_only()).for_each([&](AlignedPage page) {
      lags.push_back(std::move(page.lag));
    });
    std::vector<std::uint64_t> numbers(lags.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    io::Table table = table_of(lags);
    table.columns.insert(table.columns.begin(), io::column_of("page", std::move(numbers)));
    return table;
  }

  LagFlags flags_;
};

constexpr std::array lag_examples{
    Example{"how late the second microphone is", "phasor lag mics.wav"},
    Example{"how far one tile is from another", "phasor lag tile-a.png tile-b.png"},
    Example{"and how far it is turned", "phasor lag tile-a.png turned.png --rotation"},
    Example{"how a stack drifts", "phasor lag drift.tif"},
};

}  // namespace

extern const CommandEntry lag_command{"lag",
                                      "How far B is behind A, for recordings, channels, images or pages",
                                      "A [B] [flags]",
                                      lag_examples,
                                      create<Lag>,
                                      render::Content::values,
                                      Operands::pair_or_each};

}  // namespace phasor::app

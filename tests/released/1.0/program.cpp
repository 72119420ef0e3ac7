// Uses every name that release 1.0's headers declared, as a program of that time could. It runs in this
// folder.
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <phasor/array.hpp>
#include <phasor/audio_spectrum.hpp>
#include <phasor/compare.hpp>
#include <phasor/delay.hpp>
#include <phasor/element_type.hpp>
#include <phasor/engine.hpp>
#include <phasor/error.hpp>
#include <phasor/filter.hpp>
#include <phasor/image_spectrum.hpp>
#include <phasor/io.hpp>
#include <phasor/lag.hpp>
#include <phasor/magphase.hpp>
#include <phasor/memory.hpp>
#include <phasor/polar_options.hpp>
#include <phasor/rfft2d.hpp>
#include <phasor/stream.hpp>
#include <phasor/units.hpp>
#include <phasor/window.hpp>
#include <random>

using namespace phasor;

namespace {

int failures = 0;

void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::printf("line %d no longer holds\n", line);
  ++failures;
}

bool near(double got, double want, double slack = 1e-4) { return std::abs(got - want) <= slack; }

void arrays() {
  Array<float> grid({2, 3}, 1.5F);
  grid.row(1)[2] = 300;
  const ArrayView view = grid;
  expect(view.size() == 6 && view.as<float>() == grid.data() && view.as<double>() == nullptr);
  expect(checked_size({2, 3}, 4) == 24 && format_shape(view.shape) == "2x3" &&
         format_position(view.shape, 4) == "[1, 1]");
  Converted bytes = converted(transposed(view, {1, 0}), ElementType::uint8, 2);
  expect(bytes.clipped == 1 && bytes.values.byte_size() == 6 &&
         std::move(bytes.values).take<double>()[0] == 3);
  expect(name_of(element_type_of<Complex>()) == "complex64" &&
         element_type_named("bool") == ElementType::boolean);
  expect(size_of(ElementType::float16) == 2 && is_integer(ElementType::int64) &&
         is_complex(ElementType::complex128) && fits_float32(ElementType::uint16));
  require_finite(view);
  Buffer buffer(16);
  buffer.resize(24);
  expect(AnyArray(ElementType::int32, {2, 3}, std::move(buffer)).size() == 6);
  const Comparison same = compare(grid, grid, CompareOptions{0, 0, 360, 1});
  expect(same.max_abs + same.rms + same.relative_l2 == 0 && same.mismatches == 0 && !same.first_mismatch);
}

void errors() {
  set_memory_limit(1000);
  try {
    about("job", [] { require_memory(1e6); });
    expect(false);
  } catch (const Error& error) {
    expect(error.kind() == ErrorKind::too_large && error.subject() == "job");
  }
  set_memory_limit(0);
  expect(std::string(Error(ErrorKind::usage, "cause", "file").what()) == "cause");
}

void transforms(Engine& engine) {
  const std::vector<double> ramp{1, 2, 3, 4, 5, 6, 7, 8};
  const ArrayView plane{ramp.data(), ElementType::float64, {2, 4}};
  expect(near(rfft2d(engine, plane, FftOptions{2, 4, FftNorm::forward, Window::none, false})[0].real(), 4.5));
  expect(near(irfft2d(engine, rfft2d(engine, plane), InverseFftOptions{4, FftNorm::backward, false})[7], 8));
  expect(near(
      irfft2d(engine, rfft2d_double(engine, plane, {.norm = FftNorm::ortho}), {.norm = FftNorm::ortho})[2], 3,
      1e-12));
  expect(!proves_odd_width(rfft2d(engine, plane)) && fast_length(97) == 100);
  expect(near(part_of(engine, rfft2d(engine, plane), Part::power).take<float>()[1], 32, 1e-3));
  expect(near(from_polar(plane, plane, true)[0].imag(), std::sin(1.0)));
  expect(Framing{4, 2, true}.count(9) == 3 && cut_frames(plane, {3, 3}).shape() == Shape{2, 2, 3});
  expect(near(make_window(Window::hamming, 4)[0], 0.08) && near(window_response(Window::hann, 1), 0.5));
  expect(near(power_to_db(100), 20) && power_to_db(0) == lowest_db);

  FftOptions options;
  options.window = Window::blackman_harris;
  const Window chosen = options.window;
  expect(chosen == Window::blackman_harris && options.window != Window::flattop);
}

class Doubler : public StreamProcessor {
 public:
  void process(const ArrayView& block, const Emit& emit) override {
    emit(converted(block, block.type, 2).values);
  }
  void finish(const Emit&) override {}
};

void delays() {
  Delay<std::int16_t> line({1, 2});
  const std::vector<std::int16_t> in{1, 2, 3, 4};
  std::vector<std::int16_t> out(4);
  line.process(in, out);
  expect(out == std::vector<std::int16_t>{0, 0, 1, 0} && line.holds_sound() && line.channels() == 2 &&
         line.longest() == 2);
  const Array<std::int16_t> state = line.state();
  line.reset();
  line.restore({state.data(), state.size()});
  line.drain(out);
  expect(out == std::vector<std::int16_t>{3, 2, 0, 4});

  const ArrayView block{in.data(), ElementType::int16, {4, 1}};
  const auto stream = StreamDelay::create(ElementType::int16, 1, DelayOptions{{3}, true});
  std::size_t frames = 0;
  const StreamProcessor::Emit count = [&](const ArrayView& some) { frames += some.shape[0]; };
  Doubler().process(block, [&](const ArrayView& doubled) { stream->process(doubled, count); });
  stream->restore(stream->state());
  stream->finish(count);
  expect(frames == 7 && !stream->losses().at_end);
  AnyArray pending = Array<std::int16_t>({1}, 9);
  Delayed later = delay({in.data(), ElementType::int16, {4}}, {.by = {1}}, &pending);
  expect(std::move(later.values).take<float>()[0] == 9 && !later.losses.at_start);
}

void sound(Engine& engine) {
  std::string heard;
  const io::ReadOptions options{.channel = {io::ChannelChoice::index, 1, false},
                                .start = io::Duration{0, true},
                                .rate = 1,
                                .notify = [&](const std::string& message) { heard = message; }};
  io::Data right = io::load("duet.wav", options);
  expect(right.kind == io::Kind::audio && right.format == "wav" && right.rate == 4000 &&
         !right.has_channel_axis);
  expect(right.stored_type == ElementType::int16 && !right.is_text() && !heard.empty());
  const io::Data left = io::load("duet.wav", {.channel = {io::ChannelChoice::index, 0}});
  const AudioLag lag = find_audio_lag(engine, left.values, right.values, 100);
  expect(near(lag.samples, 11, 0.05) && lag.polarity == 1 && lag.confidence > doubtful_confidence);

  Array<float> hum = io::load("hum.wav").values.take<float>();
  hum.resize({hum.size(), 1});
  WelchAverage average(engine, 1, 1000, WelchOptions{500, Window::hann});
  const auto filter = make_audio_filter(engine, 1, 1000, AudioFilterOptions{400, 10, {60}, 2});
  filter->process(hum, [&](const ArrayView& block) { average.add(block); });
  filter->finish([&](const ArrayView& block) { average.add(block); });
  const AudioSpectrum spectrum = average.finish();
  const auto [channel, hertz, level] = find_peaks(spectrum, 0, 1, 5, 450).at(0);
  expect(channel == 0 && near(hertz, 211.3, 0.05) && near(level, -20, 0.1));
  expect(spectrum.power.shape() == Shape{1, 251} && spectrum.samples == 3000 && spectrum.frame == 500 &&
         spectrum.window == Window::hann);
  expect(spectrum.bin_hz() == 2 && near(spectrum.noise_bandwidth_hz(), 3));

  float at_60_hz = 0;
  const ShortTimeSpectra::Receive keep = [&](std::size_t, std::span<const float> power) {
    at_60_hz = power[30];
  };
  ShortTimeSpectra frames(engine, 1, {500, 500}, Window::hann, keep);
  frames.add(hum);
  expect(frames.waiting(0).size() <= 3000);
  frames.finish();
  expect(frames.samples() == 3000 && frames.frames() == 6 && near(at_60_hz, 0.16, 1e-3));
}

void images(Engine& engine) {
  const io::Data weave = io::load("weave.png");
  const ImageSpectrum spectrum = image_spectrum(engine, weave.values, PixelSize{0.5, 0.5, "mm"});
  const ImagePeak peak = find_peaks(spectrum, 1, 0, 1).at(0);
  expect(near(peak.fy, 0.25, 0.01) && near(peak.fx, 0.375, 0.01) && near(peak.amplitude, 40, 2) &&
         near(peak.angle_deg(), 33.7, 0.5));
  expect(peak.prominence_db > significant_prominence_db && near(peak.period(), 2.22, 0.02) &&
         find_interference(spectrum).size() == 1);
  const RadialProfile rings = radial_profile(spectrum);
  expect(rings.step > 0 && !rings.power.empty() && spectrum.height == 48 &&
         spectrum.amplitude.shape()[1] == spectrum.width / 2 + 1);
  const Array<float> smooth =
      filter_image(engine, weave.values, ImageFilterOptions{0, 0, {{0.125, 0.1875}}, std::nullopt, {}});
  expect(find_interference(image_spectrum(engine, smooth)).empty());

  const io::Data part = io::load("grain.png", {.crop = io::Rectangle{9, 5, 40, 32}});
  const ImageLag place = find_image_lag(engine, part.values, io::load("grain.png").values);
  expect(near(place.dy, 5, 0.1) && near(place.dx, 9, 0.1) && place.confidence > doubtful_confidence);

  const TextureSummary texture = summarize_texture(engine, weave.values);
  expect(near(texture.orientation_deg, 56.3, 2) && texture.coherence > 0.8 && texture.sharpness > 1);
  const Array<float> three({1}, 3);
  const Array<float> four({1}, -4);
  Polar polar =
      magphase(engine, three, four, PolarOptions{MagnitudeNorm::l1, PhaseRange::centered, false, true, true});
  expect(phase_histogram(polar, 1, 360) == std::vector<double>{7} &&
         near(std::move(polar.phase).take<float>()[0], -53.13, 0.01));
  expect(near(magphase(engine, Array<Complex>({1}, {3, 4})).magnitude.take<float>()[0], 5));
  expect(integer_magphase(engine, three, four, {.range = PhaseRange::half}).phase.take<float>()[0] == 126);
  expect(gradient_magphase(engine, weave.values, Gradient::sobel5).phase.shape() == Shape{48, 64});
  expect(integer_gradient_magphase(engine, weave.values).magnitude.type() == ElementType::int16);
}

void bindings(Engine& engine) {
  const io::Data grain = io::load("grain.png");
  const auto [dy, dx, confidence] = find_image_lag(engine, grain.values, io::load("moved.png").values);
  expect(near(dy, -4, 0.1) && near(dx, -7, 0.1) && confidence > 0);
  auto [magnitude, phase] = magphase(engine, Array<Complex>({1}, {0, 2}));
  expect(std::move(magnitude).take<float>()[0] == 2 && std::move(phase).take<float>()[0] == 90);
  const auto& [max_abs, rms, relative_l2, mismatches, first] = compare(grain.values, grain.values);
  expect(max_abs + rms + relative_l2 == 0 && mismatches == 0 && !first);
  const auto [step, power] = radial_profile(image_spectrum(engine, grain.values));
  const auto [samples, polarity, sureness] = AudioLag{2, -1, 0.5};
  expect(step > 0 && !power.empty() && samples * polarity * sureness == -1);
}

void files() {
  const std::string path =
      std::filesystem::temp_directory_path() / ("phasor-" + std::to_string(std::random_device()()));
  io::save_npy(path, Array<std::int16_t>({8}, 256));
  expect(io::load(path).values.shape() == Shape{8});
  expect(io::load(path, {.raw_array = io::RawArray{ElementType::int16, {72}, true, false}})
             .values.take<float>()[71] == 1);
  expect(io::load(path, {.raw_audio = io::RawAudio{io::Encoding::s16, false, 8000, 1}})
             .values.take<float>()[71] == 1.0F / 128);
  std::filesystem::remove(path);
  const io::Data table = io::load("sheet.csv");
  expect(table.is_text() && !table.is_column && table.frequencies.empty() && !table.calibration);
}

}  // namespace

int main() try {
  Engine engine(EngineOptions{"auto", "", usable_cores()});
  const Device portable = list_devices({"kissfft"}).at(0);
  expect(backend_names().size() >= 3 && portable.backend == "kissfft" && portable.index == 0 &&
         !portable.name.empty());
  arrays();
  errors();
  transforms(engine);
  delays();
  sound(engine);
  images(engine);
  bindings(engine);
  files();
  return failures;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}

// Uses what release 1.1 added to the headers, as a program of that time could. It runs in this folder.
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <numbers>
#include <phasor/bands.hpp>
#include <phasor/distortion.hpp>
#include <phasor/envelope.hpp>
#include <phasor/explain.hpp>
#include <phasor/fft.hpp>
#include <phasor/image_align.hpp>
#include <phasor/image_filter.hpp>
#include <phasor/image_spectrum.hpp>
#include <phasor/io/input.hpp>
#include <phasor/io/pages.hpp>
#include <phasor/io/signal.hpp>
#include <phasor/lag.hpp>
#include <phasor/magphase.hpp>
#include <phasor/render/audio_spectrum_view.hpp>
#include <phasor/render/formats.hpp>
#include <phasor/render/polar_view.hpp>
#include <phasor/render/quantized_view.hpp>
#include <phasor/render/spectrogram_view.hpp>
#include <phasor/render/waveform.hpp>
#include <phasor/response.hpp>
#include <phasor/transform.hpp>
#include <random>

using namespace phasor;

namespace {

int failures = 0;

void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::printf("line %d no longer holds\n", line);
  ++failures;
}

bool near(double got, double want, double slack) { return std::abs(got - want) <= slack; }

Array<float> noise(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  Array<float> values(shape);
  for (float& value : values) value = static_cast<float>(random()) * 0x1p-32F - 0.5F;
  return values;
}

/// A second of 1 kHz at half of full scale, and 8 kHz.
Array<float> tone() {
  Array<float> samples({8000});
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = 0.5F * std::sin(std::numbers::pi * i / 4);
  return samples;
}

void plans(Engine& engine) {
  RealFft<float> real(engine, {2, 4}, 1);
  const std::vector<float> ones(8, 1);
  std::vector<std::complex<float>> bins(real.bin_count());
  real.forward(ones, bins);
  expect(real.size() == 8 && real.batch() == 1 && bins[0] == 8.0F);
  real.forward([](std::size_t row, float* samples) { std::fill_n(samples, 4, row); }, bins);
  std::vector<float> back(8);
  real.inverse(bins, back, 1);
  expect(back[0] == 0 && back[7] == 8);
  ComplexFft<double> complex(engine, {3});
  std::vector<std::complex<double>> values{1, 1, 1};
  complex.forward(values, values);
  expect(near(values[0].real(), 3, 1e-12));

  const Array<float> grid({2, 4}, 1);
  const auto [data, type, shape] = ArrayView(grid);
  expect(data == grid.data() && type == ElementType::float32 && shape.size() == 2);
  const auto [all, height, width, down, across] = transform(engine, grid);
  expect(height == 2 && width == 4 && all.size() == 6 && down.rate == across.rate);
}

void meters(Engine& engine) {
  const SignalFormat format{1, 8000};
  BandMeter bands(engine, format, bands_between({500, 1500}), {Weighting::none, Detrend::mean, 1024, {}});
  bands.add(tone());
  const auto [edges, power, seconds] = bands.finish();
  expect(edges.size() == 1 && near(power[0], 0.25, 0.005) && seconds == 1);

  DistortionMeter distortion(engine, format, {.harmonics = 3, .warn = {}, .labels = {}});
  distortion.add(tone());
  const auto [spectrum, channels] = distortion.finish();
  const auto [found, harmonics, hidden, spur, thd, snr, sinad, sfdr] = channels.at(0).value_or(Distortion{});
  expect(near(found.frequency_hz, 1000, 0.01) && sinad > 100 && spectrum.channels() == 1);

  StatsMeter stats(engine, format, {-1, 1, Weighting::none});
  stats.add(tone());
  const auto [peak, mean_square, mean, clipped, silent, bandwidth, hum] = stats.finish().at(0);
  expect(near(peak, 0.5, 1e-6) && clipped == 0 && silent == 0);

  CalibratorMeter calibrator(engine, format);
  calibrator.add(tone());
  expect(near(calibrator.finish(94).at(0).level(0.25), 94, 0.01));
  expect(envelope_ringing(8000, 500, 1500) > 0 && make_envelope(engine, format, 500, 1500) != nullptr);

  const Array<float> sound = noise({8000}, 1);
  const Response response = measure_response(engine, sound, sound, 8000, {.frame = 256});
  expect(near(response.gain_db[20], 0, 1e-3) && response.latency == 0);
  const Array<double> doubled = converted(sound, ElementType::float64, 2).values.take<double>();
  const auto [agrees, faults, scale, shift, wrapped, sentence] = explain(sound, doubled);
  expect(!agrees && faults == std::vector{Fault::scale});
}

void listeners(Engine& engine) {
  int warnings = 0;
  const Notify count = [&](const Message&) { ++warnings; };
  measure_audio_lag(engine, noise({4000}, 1), noise({4000}, 2), {1000, 1, false, count});
  expect(warnings == 1);
  make_spectrogram(engine, {1, 8000},
                   {.framing = {64, 16}, .values = RowValues::librosa_mel, .count = 60, .warn = count});
  expect(warnings == 2);
  render::quantized(render::result_of_samples(io::load("grid.csv")), {ElementType::int8, 1000}, count)
      .array();
  expect(warnings == 3);
  int notes = 0;
  io::load("adc.wav", {.rate = 5, .notify = [&](const Message&) { ++notes; }, .warn = count});
  expect(notes == 1 && warnings == 3);
}

void images(Engine& engine) {
  const Array<float> picture = noise({64, 64}, 3);
  ImageRegistration registration(engine, picture, {20, false});
  const auto [dy, dx, confidence] = registration.find(picture);
  expect(near(dy, 0, 0.01) && near(dx, 0, 0.01) && confidence > doubtful_confidence);
  const std::optional<Message> doubt = registration.find(noise({64, 64}, 4)).doubt;
  expect(doubt && doubt->code == codes::unrelated_images);
  StackAlignment stack(engine, {{}, true, true});
  stack.add(picture);
  const auto [lag, pixels] = stack.add(picture, Array<float>(ArrayView(picture)));
  expect(!lag.doubt && pixels.size() == picture.size() && near(stack.average()[700], picture[700], 0.01));
  expect(align_image(engine, picture, lag, 32, 32).size() == 1024);

  expect(image_lag_bytes(64, 64) > 0 && filter_image_bytes({.lowpass = 0.1}, 64, 64) > 0);
  expect(image_spectrum_bytes > 0 && map_texture_bytes(16) > 0 && render::polar_picture_bytes > 0);
  require_lag_memory(1000, 1000, {}, 0);
}

void files(Engine& engine) {
  const std::string path =
      std::filesystem::temp_directory_path() / ("phasor-1.1-" + std::to_string(std::random_device()()));
  io::Input stack("focus.tif");
  const auto pages = stack.pages();
  io::Sink sink(path + ".tif");
  io::TiffWriter writer(sink, {1, PixelSize{2, 2, "um"}, false});
  writer.write(pages->read(1).values);
  writer.finish();
  sink.commit();
  const auto [kind, format, type, shape, channels, rate] = io::probe(path + ".tif");
  expect(kind == io::Kind::image && shape.size() == 2 && pages->count() > 1);

  io::Input sound("hum.wav");
  const auto reader = sound.stream();
  expect(io::signal_format(reader->format()).channels == reader->format().channels);
  const render::Result result = render::spectrogram_of(engine, *reader);
  render::save(engine, result, path + ".png");
  io::Sink scratch = io::Sink::scratch();
  const render::Format& svg = *render::format_named("svg");
  const render::Target target{svg, scratch, engine};
  target.warn("nobody listens");
  svg.save(result, target);
  expect(scratch.size() > 0 && std::filesystem::remove(path + ".png") &&
         std::filesystem::remove(path + ".tif"));

  render::Waveform waveform(1);
  waveform.add({tone().data(), ElementType::float32, {8000, 1}});
  expect(waveform.figure(8000).x.to > 0.9);
}

}  // namespace

int main() {
  Engine engine;
  plans(engine);
  meters(engine);
  listeners(engine);
  images(engine);
  files(engine);
  return failures > 0 ? 1 : 0;
}

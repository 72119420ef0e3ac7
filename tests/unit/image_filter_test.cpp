#include "phasor/image_filter.hpp"

#include "support/scenes.hpp"

namespace phasor::testing {
namespace {

Array<float> plane_wave(std::size_t height, std::size_t width, double fy, double fx, double amplitude,
                        double phase = 0.7) {
  return image_of(height, width,
                  [=](double y, double x) { return amplitude * std::cos(tau * (fy * y + fx * x) + phase); });
}

/// The definition, for the pixels whose neighbours are all there.
Array<float> convolved_inside(const Array<float>& image, const Array<float>& kernel) {
  const Shape& taps = kernel.shape();
  return image_of(image.shape()[0] - taps[0] + 1, image.shape()[1] - taps[1] + 1, [&](double y, double x) {
    double sum = 0;
    for (std::size_t i = 0; i < taps[0]; ++i) {
      for (std::size_t j = 0; j < taps[1]; ++j)
        sum += double{kernel.row(i)[j]} *
               image.row(std::lround(y) + taps[0] - 1 - i)[std::lround(x) + taps[1] - 1 - j];
    }
    return sum;
  });
}

/// A diagonal streak that fades, which no mirrored border resembles. It sums to 1.
Array<float> comet_psf() {
  return image_of(9, 9, [](double y, double x) { return y == x ? (10 - 0.5 * y) / 72 : 0; });
}

TEST_CASE("an image's cut-offs have the stated gain") {
  Engine engine;
  const Array<float> wave = plane_wave(120, 140, 0.06, 0.08, 40);
  const double passed = 1 / (1 + std::pow(0.1 / 0.125, 4));
  CHECK(rms_difference(filter_image(engine, wave, {.lowpass = 0.125}), scaled(wave, passed), 30) < 0.05);
  CHECK(rms_difference(filter_image(engine, wave, {.highpass = 0.25, .pixel = {0.5, 0.5, "um"}}),
                       scaled(wave, 1 - passed), 30) < 0.05);
  for (const double gain : {1e-30, 1e30})
    CHECK(rms_difference(filter_image(engine, scaled(wave, gain), {.lowpass = 0.125}),
                         scaled(wave, gain * passed), 30) < 0.05 * gain);
}

TEST_CASE("a notch and both layouts of a mask remove a grating") {
  Engine engine;
  const Array<float> clean = Scene(1, 0.08).view(96, 120);
  const Array<float> screened = plus(plane_wave(96, 120, -18.0 / 96, 30.0 / 120, 20), clean);
  CHECK(rms_difference(filter_image(engine, screened, {.notches = {{-18.0 / 96, 30.0 / 120}}}), clean) < 0.3);
  Array<float> whole({96, 120}, 1);
  whole.row(48 - 18)[60 + 30] = 0;
  Array<float> half({96, 61}, 1);
  half.row(96 - 18)[30] = 0;
  const Array<float> masked = filter_image(engine, screened, {.mask = whole});
  CHECK(rms_difference(masked, clean) < 0.3);
  CHECK(numbers(filter_image(engine, screened, {.mask = half})) == numbers(masked));
}

TEST_CASE("a kernel convolves, with the image mirrored beyond its borders") {
  Engine engine;
  const Array<float> image = Scene(2).view(23, 31);
  for (const Shape& taps : {Shape{1, 1}, {5, 3}, {4, 6}, {23, 31}, {22, 1}}) {
    const Array<float> kernel = noise(taps, 3);
    const auto source = [](double padded, std::size_t count, long length) {
      const long index = std::lround(padded) - static_cast<long>(count / 2);
      return index < 0 ? -1 - index : index >= length ? 2 * length - 1 - index : index;
    };
    const Array<float> mirrored = image_of(22 + taps[0], 30 + taps[1], [&](double y, double x) {
      return image.row(source(y, taps[0], 23))[source(x, taps[1], 31)];
    });
    CHECK(relative_error(filter_image(engine, image, {.kernel = kernel}),
                         convolved_inside(mirrored, kernel)) < 1e-5);
  }
}

TEST_CASE("deconvolution restores a picture, and its borders do not ring") {
  Engine engine;
  const Scene scene(3, 0.15);
  const Array<float> sharp = scene.view(90, 100, {4, 4});
  // The blur comes partly from beyond the picture, as it does in a camera.
  const Array<float> blurred = convolved_inside(scene.view(98, 108), comet_psf());
  const Array<double> psf = scaled(comet_psf(), 37);
  for (const Deconvolution& method : {Deconvolution{psf, 60}, Deconvolution{psf, 0, 1e-3}}) {
    const Array<float> restored = filter_image(engine, blurred, {.deconvolution = method});
    CHECK(rms_difference(restored, sharp, 10) < 0.4 * rms_difference(blurred, sharp, 10));
    CHECK(rms_difference(restored, sharp, 0, 10) < 0.7 * rms_difference(blurred, sharp, 0, 10));
  }
}

TEST_CASE("the Wiener gain is as stated") {
  Engine engine;
  const auto psf = array_of<float>({1, 3}, {1, 2, 1});
  const double transfer = (1 + std::cos(tau * 0.2)) / 2;
  const Array<float> wave = plane_wave(40, 200, 0, 0.2, 10);
  const Array<float> got =
      filter_image(engine, scaled(wave, 1, 50), {.deconvolution = Deconvolution{psf, 0, 0.1}});
  CHECK(rms_difference(got, scaled(wave, transfer / (transfer * transfer + 0.1), 50 / 1.1), 15) < 0.01);
}

TEST_CASE("Richardson-Lucy keeps a star's light, and a black sky black") {
  Engine engine;
  Array<float> star({48, 48}, 0);
  star.row(24)[24] = 1e4;
  const Array<float> restored = filter_image(engine, convolved_inside(star, comet_psf()),
                                             {.deconvolution = Deconvolution{comet_psf(), 100}});
  double light = 0;
  for (const float pixel : restored) light += std::abs(pixel);
  CHECK(std::abs(light - 1e4) < 10);
  CHECK(restored.row(20)[20] > 9500);
}

TEST_CASE("streaks go at any angle, and a picture without them stays") {
  Engine engine;
  // A bright disc and grain, since waves that happened to lie along the streaks would be streaks.
  const Array<float> clean =
      plus(image_of(160, 200, [](double y, double x) { return std::hypot(y - 70, x - 110) < 40 ? 180 : 60; }),
           noise({160, 200}, 1, 4));
  const Array<float> phases = noise({60}, 2, 3);
  for (const double degrees : {0, 90, 27}) {
    const Wide heading = std::polar(1.0, degrees * tau / 360);
    Array<float> streaked{ArrayView(clean)};
    for (std::size_t k = 0; k < phases.size(); ++k) {
      const Wide frequency = heading * (0.1 + 0.0057 * static_cast<double>(k));
      streaked =
          plus(std::move(streaked), plane_wave(160, 200, frequency.imag(), frequency.real(), 2, phases[k]));
    }
    CHECK(rms_difference(filter_image(engine, streaked, {.stripes_deg = degrees}), clean) <
          0.25 * rms_difference(streaked, clean));
  }
  const Array<float> scratched =
      plus(image_of(160, 200, [](double, double x) { return x == 77 ? 100 : 0; }), clean);
  CHECK(rms_difference(filter_image(engine, scratched, {.stripes_deg = 0}), clean) <
        0.4 * rms_difference(scratched, clean));
  const Array<float> grain = noise({160, 200}, 7, 10);
  CHECK(rms_difference(filter_image(engine, grain, {.stripes_deg = 0}), grain) < 1);
}

TEST_CASE("careless image filters throw") {
  Engine engine;
  const Array<float> image = noise({8, 8}, 1);
  const auto failure = [&](const ImageFilterOptions& options) {
    return failure_of([&] { filter_image(engine, image, options); });
  };
  const Array<float> zeros({3, 3}, 0);
  const Array<float> large({9, 3}, 1);
  const auto slope = array_of<float>({1, 2}, {-1, 1});
  CHECK(failure_of([&] { filter_image(engine, {}, {.lowpass = 0.1}); }) == ErrorKind::input);
  CHECK(failure({.lowpass = NAN}) == ErrorKind::usage);
  CHECK(failure({.lowpass = 0.1, .pixel = {0, 1}}) == ErrorKind::usage);
  CHECK(failure({.notches = {{NAN, 0}}}) == ErrorKind::input);
  CHECK(failure({.mask = ArrayView{}}) == ErrorKind::input);
  CHECK(failure({.kernel = large}) == ErrorKind::input);
  CHECK(failure({.deconvolution = Deconvolution{slope}}) == ErrorKind::usage);
  for (const ArrayView& psf : {ArrayView(zeros), ArrayView(large), ArrayView(slope), ArrayView{}})
    CHECK(failure({.deconvolution = Deconvolution{psf, 5}}) == ErrorKind::input);
}

}  // namespace
}  // namespace phasor::testing

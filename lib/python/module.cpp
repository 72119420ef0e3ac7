// phasor._core, which the package's Python files wrap. Arrays cross by the buffer protocol, so one build
// serves every release of NumPy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <mutex>
#include <variant>

#include "phasor/delay_line.hpp"
#include "phasor/distortion.hpp"
#include "phasor/fft.hpp"
#include "phasor/lag.hpp"
#include "phasor/magphase.hpp"

namespace py = pybind11;

namespace phasor::python {
namespace {

// ---- Arrays ----

/// Holds the memory of an aligned array in native byte order, so that it can be used without the GIL.
class Borrowed {
 public:
  explicit Borrowed(py::handle array, int flags = PyBUF_STRIDES) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0) throw py::error_already_set();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { PyBuffer_Release(&buffer_); }

  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(buffer_.buf); }

  Shape shape() const { return Shape(buffer_.shape, buffer_.shape + buffer_.ndim); }
  template <class T>
  bool holds() const {
    return buffer_.itemsize == sizeof(T);
  }

  /// From the array's lowest address to its highest.
  template <class T>
  std::span<T> span() const {
    if (!holds<T>()) throw py::type_error("the array is of another type than was planned");
    if (buffer_.len == 0) return {};
    char* lowest = static_cast<char*>(buffer_.buf);
    char* highest = lowest;
    for (int axis = 0; axis < buffer_.ndim; ++axis) {
      const Py_ssize_t reach = (buffer_.shape[axis] - 1) * buffer_.strides[axis];
      (reach < 0 ? lowest : highest) += reach;
    }
    return {reinterpret_cast<T*>(lowest), reinterpret_cast<T*>(highest) + 1};
  }

  ArrayView view() const {
    const auto name = py::handle(buffer_.obj).attr("dtype").attr("name").cast<std::string>();
    const std::optional<ElementType> type = element_type_named(name);
    if (!type) throw py::type_error("phasor does not take values of type " + name);
    ArrayView values{buffer_.buf, *type, shape()};
    if (PyBuffer_IsContiguous(&buffer_, 'C') != 0) return values;
    for (int axis = 0; axis < buffer_.ndim; ++axis)
      values.strides.push_back(buffer_.strides[axis] / buffer_.itemsize);
    return values;
  }

 private:
  Py_buffer buffer_{};
};

/// A NumPy array that owns the values, without a copy.
py::object to_numpy(AnyArray values) {
  const Shape shape = values.shape();
  const std::string type(name_of(values.type()));
  return py::module_::import("numpy").attr("ndarray")(shape, type, std::move(values));
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

// ---- Engines ----

/// The engines of plans, by their number of threads. They are never destroyed: a plan may outlive this
/// module, and the child of a fork cannot join threads that it does not have.
std::map<unsigned, Engine*> plan_engines;

Engine& plan_engine(unsigned threads) {
  Engine*& engine = plan_engines[threads];
  if (engine == nullptr) engine = new Engine({.threads = threads});
  return *engine;
}

/// Operations cannot share an engine, so each Python thread has its own.
Engine& own_engine() {
  thread_local Engine engine({.threads = 1});
  return engine;
}

// ---- Errors and messages ----

void translate(std::exception_ptr failure) {  // NOLINT(performance-unnecessary-value-param): pybind11's type
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    PyObject* type = PyExc_ValueError;
    if (error.kind() == ErrorKind::too_large) type = PyExc_MemoryError;
    if (error.kind() == ErrorKind::backend) type = PyExc_RuntimeError;
    if (error.code() == codes::complex_values || error.code() == codes::complex_signal)
      type = PyExc_TypeError;
    PyErr_SetString(type, error.what());
  }
}

/// Runs a measurement without the GIL, and gives its result with what it had to say.
template <class Measure>
auto with_messages(const Measure& measure) {
  std::vector<Message> messages;
  const Notify notify = [&](const Message& message) { messages.push_back(message); };
  auto result = without_gil([&] { return measure(notify); });
  return std::pair(std::move(result), std::move(messages));
}

// ---- FFT plans ----

template <class Sample>
void bind_fft(py::module_& module, const char* name) {
  using Plan = Fft<Sample>;
  using Bin = typename Plan::Bin;
  using Real = typename Plan::Real;
  py::class_<Plan>(module, name)
      .def(py::init([](const Shape& shape, std::vector<std::size_t> axes, Strides sample_strides,
                       Strides bin_strides, unsigned threads) {
        Engine& engine = plan_engine(threads);
        const FftLayout layout{std::move(axes), std::move(sample_strides), std::move(bin_strides)};
        return without_gil([&] { return Plan(engine, shape, layout); });
      }))
      .def("forward",
           [](const Plan& plan, py::handle input, py::handle output, Real scale) {
             const Borrowed samples(input);
             const Borrowed bins(output, PyBUF_STRIDED);
             without_gil([&] { plan.forward(samples.span<const Sample>(), bins.span<Bin>(), scale); });
           })
      .def("inverse", [](const Plan& plan, py::handle input, py::handle output, Real scale) {
        const Borrowed bins(input);
        const Borrowed samples(output, PyBUF_STRIDED);
        without_gil([&] { plan.inverse(bins.span<const Bin>(), samples.span<Sample>(), scale); });
      });
}

void run_mirror_bins(py::handle array, const std::vector<std::size_t>& axes) {
  const Borrowed bins(array, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  without_gil([&] {
    bins.holds<std::complex<float>>() ? mirror_bins(bins.span<std::complex<float>>(), bins.shape(), axes)
                                      : mirror_bins(bins.span<std::complex<double>>(), bins.shape(), axes);
  });
}

// ---- The operators ----

py::object run_rfft2d(py::handle input, std::size_t height, std::size_t width) {
  const Borrowed held(input);
  const ArrayView values = held.view();
  return to_numpy(without_gil([&] { return rfft2d(own_engine(), values, {height, width}); }));
}

py::tuple run_magphase(py::handle gx, py::handle gy, MagnitudeNorm norm, PhaseRange range, bool integer) {
  const Borrowed held_x(gx);
  const Borrowed held_y(gy);
  const ArrayView x = held_x.view();
  const ArrayView y = held_y.view();
  const PolarOptions options{norm, range};
  Polar polar = without_gil([&] {
    return integer ? integer_magphase(own_engine(), x, y, options) : magphase(own_engine(), x, y, options);
  });
  return py::make_tuple(to_numpy(std::move(polar.magnitude)), to_numpy(std::move(polar.phase)));
}

/// A delay only moves its samples, so one of each size serves all types.
class DelayRows {
 public:
  DelayRows(std::size_t item_size, std::size_t rows, std::size_t samples)
      : line_(line_for(item_size, std::vector(rows, samples))) {}

  void process(py::handle input, py::handle output) {
    const Borrowed in(input, PyBUF_C_CONTIGUOUS);
    const Borrowed out(output, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
    without_gil([&] {
      const std::scoped_lock lock(mutex_);
      std::visit([&]<class T>(Delay<T>& line) { line.process_rows(in.span<const T>(), out.span<T>()); },
                 line_);
    });
  }

 private:
  template <std::size_t size>
  using Line = Delay<std::array<std::byte, size>>;
  using AnyLine = std::variant<Line<1>, Line<2>, Line<4>, Line<8>, Line<16>>;

  template <std::size_t size = 1>
  static AnyLine line_for(std::size_t item_size, const std::vector<std::size_t>& delays) {
    if (item_size == size) return Line<size>(delays);
    if constexpr (size < sizeof(std::complex<double>)) return line_for<2 * size>(item_size, delays);
    throw py::type_error("phasor does not take values of this size");
  }

  AnyLine line_;
  std::mutex mutex_;
};

// ---- The measurements ----

/// Each takes a block of [frames, channels].
auto run_peaks(py::handle input, const SignalFormat& format, WelchOptions welch, PeakOptions options) {
  const Borrowed held(input);
  const ArrayView block = held.view();
  return with_messages([&](const Notify& notify) {
    welch.notify = options.notify = notify;
    WelchAverage average(own_engine(), format, welch);
    average.add(block);
    const AudioSpectrum spectrum = average.finish();
    std::vector<AudioPeak> peaks;
    for (std::size_t channel = 0; channel < spectrum.channels(); ++channel)
      std::ranges::copy(find_peaks(spectrum, channel, options), std::back_inserter(peaks));
    return peaks;
  });
}

auto run_distortion(py::handle input, const SignalFormat& format, DistortionOptions options) {
  const Borrowed held(input);
  const ArrayView block = held.view();
  return with_messages([&](const Notify& notify) {
    options.notify = notify;
    DistortionMeter meter(own_engine(), format, options);
    meter.add(block);
    return meter.finish().channels.at(0).value();
  });
}

template <class Options, class Lag>
auto run_lag(Lag (*measure)(Engine&, const ArrayView&, const ArrayView&, const Options&)) {
  return [measure](py::handle first, py::handle second, Options options) {
    const Borrowed held_a(first);
    const Borrowed held_b(second);
    const ArrayView a = held_a.view();
    const ArrayView b = held_b.view();
    return with_messages([&](const Notify& notify) {
      options.notify = notify;
      return measure(own_engine(), a, b, options);
    });
  };
}

void bind_choices(py::module_& module) {
  py::enum_<MagnitudeNorm>(module, "MagnitudeNorm")
      .value("l2", MagnitudeNorm::l2)
      .value("l1", MagnitudeNorm::l1);
  py::enum_<PhaseRange>(module, "PhaseRange")
      .value("signed", PhaseRange::full)
      .value("unsigned", PhaseRange::half)
      .value("centered", PhaseRange::centered);
  py::enum_<Window>(module, "Window")
      .value("none", Window::none)
      .value("hann", Window::hann)
      .value("hamming", Window::hamming)
      .value("blackman", Window::blackman)
      .value("blackman-harris", Window::blackman_harris)
      .value("flattop", Window::flattop)
      .value("kaiser", Window::kaiser);
  py::enum_<Detrend>(module, "Detrend")
      .value("none", Detrend::none)
      .value("mean", Detrend::mean)
      .value("linear", Detrend::linear);
  py::enum_<Weighting>(module, "Weighting")
      .value("z", Weighting::none)
      .value("a", Weighting::a)
      .value("c", Weighting::c);
}

void bind_options(py::module_& module) {
  py::class_<Taper>(module, "Taper").def(py::init<Window>()).def(py::init<Window, double>());
  py::class_<SignalFormat>(module, "SignalFormat")
      .def(py::init([](std::size_t channels, double rate, bool is_iq, double centre_hz) {
        return SignalFormat{.channels = channels, .rate = rate, .is_iq = is_iq, .centre_hz = centre_hz};
      }));
  py::class_<LevelScale>(module, "LevelScale")
      .def(py::init([](double gain, std::string unit, bool is_iq) {
        return LevelScale{.gain = gain, .unit = std::move(unit), .is_iq = is_iq};
      }))
      .def("level", &LevelScale::level);
  py::class_<WelchOptions>(module, "WelchOptions")
      .def(py::init([](std::size_t frame, Taper window, Detrend detrend) {
        return WelchOptions{.frame = frame, .window = window, .detrend = detrend};
      }));
  py::class_<PeakOptions>(module, "PeakOptions")
      .def(py::init([](std::size_t count, double min_hz, double max_hz, Weighting weighting) {
        return PeakOptions{.count = count, .min_hz = min_hz, .max_hz = max_hz, .weighting = weighting};
      }));
  py::class_<DistortionOptions>(module, "DistortionOptions")
      .def(py::init([](std::size_t harmonics, double min_hz, double max_hz, std::size_t frame,
                       std::optional<Taper> window) {
        return DistortionOptions{
            .harmonics = harmonics, .min_hz = min_hz, .max_hz = max_hz, .frame = frame, .window = window};
      }));
  py::class_<AudioLagOptions>(module, "AudioLagOptions").def(py::init([](double max_lag, bool drift) {
    return AudioLagOptions{.max_lag = max_lag, .drift = drift};
  }));
  py::class_<ImageLagOptions>(module, "ImageLagOptions").def(py::init([](double max_lag, bool rotation) {
    return ImageLagOptions{.max_lag = max_lag, .rotation = rotation};
  }));
}

void bind_results(py::module_& module) {
  py::class_<AnyArray>(module, "Values", py::buffer_protocol()).def_buffer([](AnyArray& values) {
    return py::buffer_info(reinterpret_cast<std::uint8_t*>(values.bytes()),
                           static_cast<py::ssize_t>(values.byte_size()));
  });
  py::class_<Message>(module, "Message")
      .def_property_readonly("text", [](const Message& message) { return std::string(message); })
      .def_property_readonly("code", [](const Message& message) { return message.code.name; })
      .def_readonly("facts", &Message::facts)
      .def_property_readonly("is_warning",
                             [](const Message& message) { return message.severity == Severity::warning; });
  py::class_<AudioPeak>(module, "AudioPeak")
      .def_readonly("channel", &AudioPeak::channel)
      .def_readonly("frequency_hz", &AudioPeak::frequency_hz)
      .def_readonly("power", &AudioPeak::power);
  py::class_<Distortion>(module, "Distortion")
      .def_property_readonly("frequency_hz",
                             [](const Distortion& figures) { return figures.tone.frequency_hz; })
      .def_property_readonly("power", [](const Distortion& figures) { return figures.tone.power; })
      .def_readonly("thd_db", &Distortion::thd_db)
      .def_property_readonly("thdn_db", &Distortion::thdn_db)
      .def_readonly("snr_db", &Distortion::snr_db)
      .def_readonly("sinad_db", &Distortion::sinad_db)
      .def_readonly("sfdr_db", &Distortion::sfdr_db)
      .def_property_readonly("enob", &Distortion::enob);
  py::class_<AudioLag>(module, "AudioLag")
      .def_readonly("samples", &AudioLag::samples)
      .def_readonly("polarity", &AudioLag::polarity)
      .def_readonly("confidence", &AudioLag::confidence)
      .def_readonly("drift_ppm", &AudioLag::drift_ppm);
  py::class_<ImageLag>(module, "ImageLag")
      .def_readonly("dy", &ImageLag::dy)
      .def_readonly("dx", &ImageLag::dx)
      .def_readonly("confidence", &ImageLag::confidence)
      .def_readonly("angle_deg", &ImageLag::angle_deg)
      .def_readonly("scale", &ImageLag::scale);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = PHASOR_VERSION;
  py::register_local_exception_translator(translate);
  bind_choices(module);
  bind_options(module);
  bind_results(module);

  bind_fft<float>(module, "Float32Fft");
  bind_fft<double>(module, "Float64Fft");
  bind_fft<std::complex<float>>(module, "Complex64Fft");
  bind_fft<std::complex<double>>(module, "Complex128Fft");
  module.def("mirror_bins", run_mirror_bins);
  module.def("forget_engines", [] { plan_engines.clear(); });
  module.def("address_of", [](py::handle array) { return Borrowed(array).address(); });
  module.def("usable_cores", usable_cores);

  module.def("rfft2d", run_rfft2d);
  module.def("magphase", run_magphase);
  py::class_<DelayRows>(module, "DelayRows")
      .def(py::init<std::size_t, std::size_t, std::size_t>())
      .def("process", &DelayRows::process);

  module.def("peaks", run_peaks);
  module.def("distortion", run_distortion);
  module.def("audio_lag", run_lag<AudioLagOptions, AudioLag>(measure_audio_lag));
  module.def("image_lag", run_lag<ImageLagOptions, ImageLag>(find_image_lag));
}

}  // namespace phasor::python

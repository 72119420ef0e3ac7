#include "phasor/io/delay_state.hpp"

#include <filesystem>

#include "io/npy/npy.hpp"
#include "io/system/path_lock.hpp"
#include "phasor/compare.hpp"
#include "phasor/error.hpp"

namespace phasor::io {

DelayStateFile::DelayStateFile(std::string path)
    : path_(std::move(path)), lock_(std::make_unique<Descriptor>(lock_path(path_))) {
  if (!*lock_)
    throw Error(ErrorKind::file,
                "is in use by another run; wait for that to end, or keep a state file for each stream",
                path_);
}

DelayStateFile::~DelayStateFile() = default;

AnyArray DelayStateFile::load(ElementType type, const Shape& shape, double scale) const {
  if (std::error_code error; !std::filesystem::exists(path_, error) && !error) {
    AnyArray zeros(type, shape);
    std::fill_n(zeros.bytes(), zeros.byte_size(), std::byte{0});
    return zeros;
  }
  return about(path_, [&] {
    const auto fail = [](const std::string& cause) {
      throw Error(
          ErrorKind::input,
          cause + "; keep the delay, channels and type the same between runs, or start a new state file");
    };
    Source source(path_);
    if (source.peek(0, 6) != "\x93NUMPY") fail("is not an NPY file");
    AnyArray stored = read_npy(source, {});
    if (stored.shape() != shape)
      fail("holds a state of " + format_shape(stored.shape()) + " where this run needs " +
           format_shape(shape));
    if (stored.type() == type && scale == 1) return stored;
    const bool convertible = type != ElementType::float16 && (is_complex(type) || !is_complex(stored.type()));
    AnyArray state = convertible ? converted(stored, type, 1 / scale).values : AnyArray();
    if (!convertible || compare(state, stored, {.scale = scale}).mismatches > 0)
      fail("holds values that are not " + std::string(name_of(type)) + " samples");
    return state;
  });
}

}  // namespace phasor::io

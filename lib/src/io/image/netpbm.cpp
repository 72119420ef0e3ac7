#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"
#include "phasor/io/image.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view word(std::size_t longest = std::string_view::npos) {
    for (;;) {
      skip_to(rest_.find_first_not_of(blanks));
      if (rest_.front() != '#') break;
      skip_to(rest_.find_first_of("\r\n"));
    }
    std::size_t length = 1;
    while (length < std::min(longest, rest_.size()) && rest_[length] > ' ' && rest_[length] != '#') ++length;
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return found;
  }

  std::size_t number(std::size_t longest = std::string_view::npos) {
    const std::string_view digits = word(longest);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end())
      fail_damaged("'" + std::string(digits.substr(0, 20)) + "' is not a whole number");
    return value;
  }

  std::string_view rest() const { return rest_; }

 private:
  void skip_to(std::size_t offset) {
    if (offset == std::string_view::npos) fail_cut_off();
    rest_.remove_prefix(offset);
  }

  std::string_view rest_;
};

/// Reads a PAM header's fields, and returns the maximum value.
std::size_t read_named_fields(Scanner& scanner, Raster& raster) {
  std::size_t maximum = 0;
  for (std::string_view name; (name = scanner.word()) != "ENDHDR";) {
    if (name == "WIDTH") raster.width = scanner.number();
    if (name == "HEIGHT") raster.height = scanner.number();
    if (name == "DEPTH") raster.channels = scanner.number();
    if (name == "MAXVAL") maximum = scanner.number();
  }
  return maximum;
}

/// The `size` bytes after the one blank that ends a header.
std::string_view binary_payload(std::string_view rest, std::size_t size, const Listener& listener) {
  // A header written in text mode on Windows ends in two.
  const std::size_t blank = rest.starts_with("\r\n") && rest.size() == size + 2 ? 2 : 1;
  if (rest.size() < blank + size) fail_cut_off();
  if (has_at(rest, blank + size, "P")) listener.warn("holds several images; only the first is read");
  return rest.substr(blank, size);
}

template <class T, class Sample>
void fill_scaled(Raster& raster, std::size_t maximum, const Sample& sample) {
  raster.pixels = Buffer(raster.byte_size());
  T* pixels = reinterpret_cast<T*>(raster.pixels.data());
  for (std::size_t i = 0; i < raster.pixels.size() / sizeof(T); ++i) {
    const std::size_t value = sample(i);
    if (value > maximum) fail_damaged("a pixel exceeds the maximum of " + std::to_string(maximum));
    pixels[i] = static_cast<T>(maximum < 255 ? (value * 255 + maximum / 2) / maximum : value);
  }
}

template <class Sample>
void fill(Raster& raster, std::size_t maximum, const Sample& sample) {
  maximum > 255 ? fill_scaled<std::uint16_t>(raster, maximum, sample)
                : fill_scaled<std::uint8_t>(raster, maximum, sample);
}

void copy_payload(std::string_view payload, bool big_endian, Raster& raster) {
  raster.pixels = Buffer(payload.size());
  std::memcpy(raster.pixels.data(), payload.data(), payload.size());
  if (big_endian) swap_bytes(raster.pixels.data(), payload.size(), size_of(raster.type));
}

void decode_integers(char kind, Scanner& scanner, std::size_t maximum, const Listener& listener,
                     Raster& raster) {
  const std::size_t size = size_of(raster.type);
  if (kind <= '3') {
    if (raster.byte_size() / size > scanner.rest().size()) fail_cut_off();
    // In a bitmap 1 is black, and digits need no blank between them.
    return fill(raster, maximum,
                [&](std::size_t) { return kind == '1' ? 1 - scanner.number(1) : scanner.number(); });
  }
  if (kind == '4') {
    const std::size_t row_size = divide_up(raster.width, 8);
    const auto* rows = reinterpret_cast<const unsigned char*>(
        binary_payload(scanner.rest(), row_size * raster.height, listener).data());
    return fill(raster, 1, [&](std::size_t i) {
      return 1 - packed_sample(rows + i / raster.width * row_size, i % raster.width, 1);
    });
  }
  const std::string_view payload = binary_payload(scanner.rest(), raster.byte_size(), listener);
  if (maximum == 255 || maximum == 65535) return copy_payload(payload, true, raster);
  fill(raster, maximum, [&](std::size_t i) { return big(payload, i * size, size); });
}

}  // namespace

bool is_netpbm(Source& source) {
  if (source.peek(0, 1) != "P") return false;
  const std::string head = source.peek(0, 64);
  const std::size_t field = head.find_first_not_of(blanks, 2);
  if (field == std::string::npos || std::string_view("1234567fF").find(head[1]) == std::string_view::npos)
    return false;
  // A table's header can start "P5," or "P1 P2".
  return head[field] == '#' || (field > 2 && (head[1] == '7' ? head[field] > 'A' && head[2] == '\n'
                                                             : head[field] >= '0' && head[field] <= '9'));
}

Raster read_netpbm(Source& source, const RasterRequest& request) {
  const Buffer file = source.take();
  const auto kind = static_cast<char>(little(text_of(file), 1, 1));
  Scanner scanner(text_of(file).substr(2));
  Raster raster;
  if (kind != '7') {
    raster.width = scanner.number();
    raster.height = scanner.number();
    raster.channels = kind == '3' || kind == '6' || kind == 'F' ? 3 : 1;
  }
  if (kind == 'f' || kind == 'F') {
    raster.type = ElementType::float32;
    raster.orientation = upside_down;
    const bool big_endian = !scanner.word().starts_with('-');
    if (raster.admit(request))
      copy_payload(binary_payload(scanner.rest(), raster.byte_size(), request.listener), big_endian, raster);
    return raster;
  }
  const std::size_t maximum = kind == '7'                  ? read_named_fields(scanner, raster)
                              : kind == '1' || kind == '4' ? 1
                                                           : scanner.number();
  if (maximum == 0 || maximum > 65535) fail_damaged("its maximum value is not from 1 to 65535");
  raster.type = maximum > 255 ? ElementType::uint16 : ElementType::uint8;
  if (maximum > 255 && maximum < 65535) raster.white = maximum;
  if (raster.admit(request)) decode_integers(kind, scanner, maximum, request.listener, raster);
  return raster;
}

void write_netpbm(Sink& sink, const ArrayView& pixels, std::optional<std::uint16_t> white) {
  require_pixels(pixels);
  AnyArray copy;
  const ArrayView rows = contiguous(pixels, copy);
  if (pixels.shape[2] % 2 == 0)
    throw Error(ErrorKind::usage, "PGM and PPM cannot hold alpha; write PNG", sink.name());
  const std::size_t size = size_of(pixels.type);
  // A maximum under 256 would mean that samples are single bytes.
  const std::uint16_t maximum = size == 1 ? 255 : white > 255 ? *white : 65535;
  if (const auto* deep = rows.as<std::uint16_t>();
      deep != nullptr && *std::max_element(deep, deep + pixels.size()) > maximum)
    throw Error(ErrorKind::usage, "a pixel exceeds the white of " + std::to_string(maximum), sink.name());
  sink.write(std::string(pixels.shape[2] == 3 ? "P6\n" : "P5\n") + std::to_string(pixels.shape[1]) + " " +
             std::to_string(pixels.shape[0]) + "\n" + std::to_string(maximum) + "\n");
  std::vector<std::byte> row(pixels.shape[1] * pixels.shape[2] * size);
  for (std::size_t y = 0; y < pixels.shape[0]; ++y) {
    std::memcpy(row.data(), rows.bytes() + y * row.size(), row.size());
    swap_bytes(row.data(), row.size(), size);
    sink.write(row.data(), row.size());
  }
}

}  // namespace phasor::io

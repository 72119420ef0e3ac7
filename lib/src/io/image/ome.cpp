// The Open Microscopy Environment's schema of 2016-06, as far as it says where the planes are and how large a
// pixel is.
#include <expat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.hpp"
#include "io/image/tiff_description.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"
#include "platform/shared_library.hpp"

namespace phasor::io {
namespace {

struct XmlElement {
  /// Without its namespace's prefix.
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes = {};
  std::string text = {};
  /// How many elements enclose it.
  std::size_t depth = 0;

  std::string_view attribute(std::string_view key, std::string_view otherwise = {}) const {
    const auto found = attributes.find(key);
    return found != attributes.end() ? found->second : otherwise;
  }
};

struct Expat {
  Expat() {
    const SharedLibrary library(expat_library);
    const bool found =
        library.find("XML_ParserCreate", create) && library.find("XML_ParserFree", destroy) &&
        library.find("XML_SetUserData", set_user_data) && library.find("XML_SetElementHandler", on_element) &&
        library.find("XML_SetCharacterDataHandler", on_text) && library.find("XML_Parse", parse);
    if (!found) throw Error(ErrorKind::input, "the XML library is missing: install libexpat1");
  }

  decltype(XML_ParserCreate)* create = nullptr;
  decltype(XML_ParserFree)* destroy = nullptr;
  decltype(XML_SetUserData)* set_user_data = nullptr;
  decltype(XML_SetElementHandler)* on_element = nullptr;
  decltype(XML_SetCharacterDataHandler)* on_text = nullptr;
  decltype(XML_Parse)* parse = nullptr;
};

struct XmlCollector {
  std::vector<XmlElement> elements;
  std::vector<std::size_t> unclosed;

  static void open(void* self, const char* tag, const char** attributes) {
    auto& [elements, unclosed] = *static_cast<XmlCollector*>(self);
    const std::string_view name = tag;
    XmlElement element{.name = std::string(name.substr(name.find(':') + 1)), .depth = unclosed.size()};
    for (; *attributes != nullptr; attributes += 2) element.attributes.emplace(attributes[0], attributes[1]);
    unclosed.push_back(elements.size());
    elements.push_back(std::move(element));
  }
  static void close(void* self, const char*) { static_cast<XmlCollector*>(self)->unclosed.pop_back(); }
  static void add_text(void* self, const char* text, int size) {
    auto& [elements, unclosed] = *static_cast<XmlCollector*>(self);
    elements[unclosed.back()].text.append(text, size);
  }
};

/// The elements in the order in which they open. Throws ErrorKind::input with the bare cause. Expat is loaded
/// on the first call, so that other jobs do not pay for it.
std::vector<XmlElement> parse_xml(std::string_view text) {
  static const Expat expat;
  // Some programs declare UTF-8, and then write the micro sign as Windows does.
  for (const char* encoding : {static_cast<const char*>(nullptr), "ISO-8859-1"}) {
    const std::unique_ptr<XML_ParserStruct, decltype(expat.destroy)> parser(expat.create(encoding),
                                                                            expat.destroy);
    if (!parser) throw std::bad_alloc();
    XmlCollector collector;
    expat.set_user_data(parser.get(), &collector);
    expat.on_element(parser.get(), XmlCollector::open, XmlCollector::close);
    expat.on_text(parser.get(), XmlCollector::add_text);
    if (text.size() <= INT_MAX &&
        expat.parse(parser.get(), text.data(), static_cast<int>(text.size()), 1) == XML_STATUS_OK)
      return std::move(collector.elements);
  }
  throw Error(ErrorKind::input, "it is not well-formed XML");
}

std::string xml_attribute(const std::string& name, std::string_view value) {
  std::string text = " " + name + "=\"";
  while (!value.empty()) {
    const char32_t character = pop_character(value);
    const bool is_plain = character > '&' && character <= '~' && character != '<';
    text += is_plain ? std::string(1, static_cast<char>(character)) : "&#" + std::to_string(character) + ";";
  }
  return text + "\"";
}

std::size_t count_in(const XmlElement& element, const std::string& name, std::uint32_t otherwise) {
  return leading_number(element.attribute(name), otherwise);
}

/// One Pixels element, followed by those inside it.
class OmeImage {
 public:
  OmeImage(std::span<const XmlElement> elements, std::size_t samples) : elements_(elements) {
    const std::string_view order = pixels().attribute("DimensionOrder", "XYCZT");
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYCZT")))
      throw Error(ErrorKind::input, "its order of dimensions is unknown");
    order_ = order.substr(2);
    for (std::size_t axis = 0; axis < order_.size(); ++axis)
      sizes_[axis] = std::max<std::size_t>(1, count_in(pixels(), std::string("Size") + order_[axis], 1));
    // SizeC counts red, green and blue, though they share a directory.
    const auto channel = std::ranges::find(elements_, "Channel", &XmlElement::name);
    if (channel != elements_.end()) samples = count_in(*channel, "SamplesPerPixel", samples);
    std::size_t& channels = sizes_.at(order_.find('C'));
    if (samples > 0 && channels % samples == 0) channels /= samples;
  }

  std::size_t plane_count() const { return checked_size({sizes_.begin(), sizes_.end()}); }

  std::optional<Calibration> calibration() const {
    const std::string_view x = pixels().attribute("PhysicalSizeX");
    const std::string_view x_unit = pixels().attribute("PhysicalSizeXUnit", "um");
    const std::string_view y = pixels().attribute("PhysicalSizeY");
    return from_lengths(leading_number<double>(x), x_unit, leading_number<double>(y.empty() ? x : y),
                        y.empty() ? x_unit : pixels().attribute("PhysicalSizeYUnit", "um"));
  }

  StackAxes axes() const {
    const std::string_view x_unit = pixels().attribute("PhysicalSizeXUnit", "um");
    return {.frames = sizes_.at(order_.find('T')),
            .slices = sizes_.at(order_.find('Z')),
            .slices_outermost = order_.find('T') < order_.find('Z'),
            .spacing = converted_length(leading_number<double>(pixels().attribute("PhysicalSizeZ")),
                                        pixels().attribute("PhysicalSizeZUnit", "um"), x_unit),
            .interval_s = converted_to_seconds(leading_number<double>(pixels().attribute("TimeIncrement")),
                                               pixels().attribute("TimeIncrementUnit", "s"))};
  }

  /// The directory of each plane that this file holds, by the plane's place in the order of dimensions.
  std::map<std::size_t, std::size_t> directories(std::size_t available, std::string_view file_id) const {
    std::map<std::size_t, std::size_t> found;
    std::size_t unclaimed = available;
    const auto place = [&](const XmlElement& run) {
      std::size_t plane = 0;
      for (std::size_t axis = order_.size(); axis-- > 0;)
        plane = plane * sizes_[axis] + count_in(run, std::string("First") + order_[axis], 0);
      std::size_t directory = count_in(run, "IFD", 0);
      std::size_t left = count_in(
          run, "PlaneCount", count_in(run, "NumPlanes", run.attributes.contains("IFD") ? 1 : UINT32_MAX));
      for (; left > 0 && unclaimed > 0 && directory < available && plane < plane_count(); --left, --unclaimed)
        found.emplace(plane++, directory++);
    };
    if (std::ranges::count(elements_, "TiffData", &XmlElement::name) == 0) place({});
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const bool is_elsewhere = !file_id.empty() && i + 1 < elements_.size() &&
                                elements_[i + 1].name == "UUID" && trimmed(elements_[i + 1].text) != file_id;
      if (elements_[i].name == "TiffData" && !is_elsewhere) place(elements_[i]);
    }
    return found;
  }

  /// Sorts planes into pages, and keeps the pages that have every channel that occurs.
  OmeDescription arrange(const std::map<std::size_t, std::size_t>& directories) const {
    const std::size_t axis = order_.find('C');
    const std::size_t stride = checked_size({sizes_.begin(), sizes_.begin() + axis});
    std::map<std::size_t, std::vector<std::size_t>> pages;
    std::set<std::size_t> channels;
    for (const auto& [plane, directory] : directories) {
      channels.insert(plane / stride % sizes_[axis]);
      pages[plane / stride / sizes_[axis] * stride + plane % stride].push_back(directory);
    }
    OmeDescription stack{.channels = channels.size(), .calibration = calibration(), .axes = axes()};
    for (const auto& [page, planes] : pages) {
      if (planes.size() == stack.channels)
        stack.planes.insert(stack.planes.end(), planes.begin(), planes.end());
    }
    return stack;
  }

 private:
  const XmlElement& pixels() const { return elements_.front(); }

  std::span<const XmlElement> elements_;
  /// C, Z and T, the fastest first.
  std::string order_;
  std::array<std::size_t, 3> sizes_{};
};

OmeDescription first_ome_image(const std::vector<XmlElement>& elements, std::size_t directories,
                               std::size_t samples, const Listener& listener) {
  for (auto pixels = elements.begin(); pixels != elements.end(); ++pixels) {
    if (pixels->name != "Pixels") continue;
    const auto is_outside = [&](const XmlElement& element) { return element.depth <= pixels->depth; };
    const OmeImage image({pixels, std::find_if(pixels + 1, elements.end(), is_outside)}, samples);
    OmeDescription stack = image.arrange(image.directories(directories, elements.front().attribute("UUID")));
    if (stack.planes.empty()) continue;
    if (stack.planes.size() < image.plane_count()) {
      listener.warn("holds " + std::to_string(stack.planes.size()) + " of the " +
                    counted(image.plane_count(), "plane") +
                    " that its OME description lists; the others are in other files, or were never saved");
    }
    if (stack.planes.size() < directories) {
      listener.warn("left out " + counted(directories - stack.planes.size(), "plane") +
                    " beyond its first OME image; save each image as a file of its own to read them");
    }
    return stack;
  }
  throw Error(ErrorKind::input, "it places no image in this file");
}

}  // namespace

std::optional<OmeDescription> parse_ome(std::string_view description, std::size_t directories,
                                        std::size_t samples, const Listener& listener) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (description.starts_with(byte_order_mark)) description.remove_prefix(byte_order_mark.size());
  description.remove_prefix(std::min(description.find_first_not_of(" \t\r\n"), description.size()));
  const bool is_ome = description.starts_with('<') && (description.find("<OME") != std::string_view::npos ||
                                                       description.find(":OME") != std::string_view::npos);
  if (!is_ome) return std::nullopt;
  try {
    return first_ome_image(parse_xml(description), directories, samples, listener);
  } catch (const Error& error) {
    listener.warn(std::string("its OME description cannot be used (") + error.what() +
                  "), so any channels are read as pages");
    return std::nullopt;
  }
}

std::string format_ome(const ArrayView& page, std::size_t samples, const TiffOptions& options) {
  const std::map<ElementType, std::string_view> own_names{{ElementType::float32, "float"},
                                                          {ElementType::float64, "double"},
                                                          {ElementType::complex64, "complex"},
                                                          {ElementType::complex128, "double-complex"}};
  const StackAxes& axes = options.stack;
  std::string pixels =
      xml_attribute("DimensionOrder", axes.slices_outermost ? "XYCTZ" : "XYCZT") +
      xml_attribute("Type", own_names.contains(page.type) ? own_names.at(page.type) : name_of(page.type));
  const auto add = [&](const std::string& name, auto value) {
    if (value > 0) pixels += xml_attribute(name, rounded(static_cast<double>(value), description_digits));
  };
  add("SizeX", page.shape[2]);
  add("SizeY", page.shape[1]);
  add("SizeC", page.shape[0]);
  add("SizeZ", axes.slices);
  add("SizeT", axes.frames);
  add("TimeIncrement", axes.interval_s);
  if (const std::optional<PixelSize>& size = options.calibration) {
    for (const auto& [name, length] :
         {std::pair("PhysicalSizeX", size->x), {"PhysicalSizeY", size->y}, {"PhysicalSizeZ", axes.spacing}}) {
      add(name, length);
      pixels += xml_attribute(name + std::string("Unit"), size->unit == "um" ? "\u00B5m" : size->unit);
    }
  }
  std::string channels;
  for (std::size_t channel = 0; channel < page.shape[0] / samples; ++channel) {
    channels += "<Channel" + xml_attribute("ID", "Channel:0:" + std::to_string(channel)) +
                xml_attribute("SamplesPerPixel", std::to_string(samples)) + "/>";
  }
  return R"(<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
         R"(<Image ID="Image:0"><Pixels ID="Pixels:0")" +
         pixels + ">" + channels + "<TiffData/></Pixels></Image></OME>";
}

}  // namespace phasor::io

#include "io/image/xml.hpp"

#include <expat.h>

#include <climits>
#include <memory>

#include "phasor/error.hpp"
#include "platform/shared_library.hpp"

namespace phasor::io {
namespace {

struct Expat {
  Expat() {
    const SharedLibrary library("libexpat.so.1");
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

}  // namespace

std::vector<XmlElement> parse_xml(std::string_view text) {
  static const Expat expat;
  const std::unique_ptr<XML_ParserStruct, decltype(expat.destroy)> parser(expat.create(nullptr),
                                                                          expat.destroy);
  if (!parser) throw std::bad_alloc();
  XmlCollector collector;
  expat.set_user_data(parser.get(), &collector);
  expat.on_element(parser.get(), XmlCollector::open, XmlCollector::close);
  expat.on_text(parser.get(), XmlCollector::add_text);
  if (text.size() > INT_MAX ||
      expat.parse(parser.get(), text.data(), static_cast<int>(text.size()), 1) != XML_STATUS_OK)
    throw Error(ErrorKind::input, "it is not well-formed XML");
  return std::move(collector.elements);
}

}  // namespace phasor::io

#include "present/advice.hpp"

#include <algorithm>

namespace phasor::app {
namespace {

std::string with_facts(std::string remedy, const Facts& facts) {
  for (const auto& [name, value] : facts) {
    const std::string field = "{" + name + "}";
    for (std::size_t at = 0; (at = remedy.find(field, at)) != std::string::npos; at += value.size())
      remedy.replace(at, field.size(), value);
  }
  return remedy;
}

}  // namespace

std::string advised(const Message& message) {
  for (const auto table :
       {engine_advice, file_advice, table_advice, spectrum_advice, filter_advice, image_advice}) {
    const auto found = std::ranges::find(table, message.code, &Advice::code);
    if (found != table.end()) return message + "; " + with_facts(found->remedy, message.facts);
  }
  return message;
}

}  // namespace phasor::app

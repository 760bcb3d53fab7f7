#include "report/page_template.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace ssvm {
namespace {

struct Scope {
  const nlohmann::json& find(const std::string& name) const {
    if (name == ".") return value;
    if (value.contains(name)) return value.at(name);
    if (outer == nullptr) fail("the page has no {}", name);
    return outer->find(name);
  }

  const nlohmann::json& value;
  const Scope* outer = nullptr;
};

/// Removes the text up to the mark, and the mark, and returns that text.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(taken.size() + mark.size(), text.size()));
  return taken;
}

void fill(std::string_view text, const Scope& scope, std::string& page) {
  for (page += take_until(text, "{{"); !text.empty(); page += take_until(text, "{{")) {
    const std::string tag(take_until(text, "}}"));
    if (!tag.starts_with('#')) {
      page += boost::property_tree::xml_parser::encode_char_entities(scope.find(tag).get<std::string>());
      continue;
    }
    const std::string_view section = take_until(text, "{{/" + tag.substr(1) + "}}");
    const nlohmann::json& value = scope.find(tag.substr(1));
    if (value.is_array()) {
      for (const nlohmann::json& member : value) fill(section, {member, &scope}, page);
    } else if (value != false) {
      fill(section, {value, &scope}, page);
    }
  }
}

}  // namespace

std::string fill_template(std::string_view text, const nlohmann::json& data) {
  std::string page;
  fill(text, {data}, page);
  return page;
}

}  // namespace ssvm

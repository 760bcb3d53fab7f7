#include "readers/mulan.hpp"

#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "readers/text_file.hpp"
#include "support/error.hpp"

namespace ssvm {

std::vector<std::string> read_mulan_labels(const std::string& path) {
  namespace tree = boost::property_tree;
  tree::ptree document;
  try {
    std::istringstream text(TextFile(path).rest());
    tree::read_xml(text, document);
  } catch (const tree::xml_parser_error& error) {
    refuse("{}:{}: the XML is malformed: {}", path, error.line(), error.message());
  }
  std::vector<std::string> names;
  for (std::vector<const tree::ptree*> waiting{&document}; !waiting.empty();) {
    const tree::ptree& element = *waiting.back();
    waiting.pop_back();
    for (const auto& [tag, child] : element) {
      if (tag == "label") names.push_back(child.get("<xmlattr>.name", ""));
      waiting.push_back(&child);
    }
  }
  if (names.empty()) refuse("{}:1: there is no <label name=\"...\"> in it", path);
  return names;
}

}  // namespace ssvm

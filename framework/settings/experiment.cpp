#include "settings/experiment.hpp"

#include <algorithm>
#include <boost/property_tree/ini_parser.hpp>
#include <sstream>

#include "readers/text_file.hpp"
#include "settings/ranges.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

/// Splits at commas and ends at a comment, except inside a quoted value.
std::vector<std::string> split_values(std::string_view text, const std::string& origin) {
  std::vector<std::string> values;
  const auto starts_comment = [](std::string_view rest) { return rest.starts_with('#') || rest.starts_with(';'); };
  for (text = trim(text); !text.empty() && !starts_comment(text);) {
    std::size_t end = 0;
    if (is_quote(text[0])) {
      end = text.find(text[0], 1);
      if (end == std::string_view::npos) refuse("{}: a quote is never closed", origin);
      values.emplace_back(text.substr(1, end++ - 1));
    } else {
      const auto ends_value = [&] {
        return text[end] == ',' ||
               (starts_comment(text.substr(end)) && (end == 0 || text[end - 1] == ' ' || text[end - 1] == '\t'));
      };
      while (end < text.size() && !ends_value()) ++end;
      if (end == 0) break;
      std::ranges::move(values_of_range(trim(text.substr(0, end)), origin), std::back_inserter(values));
    }
    text = trim(text.substr(end));
    if (!text.starts_with(',')) break;
    text = trim(text.substr(1));
  }
  if (!text.empty() && !starts_comment(text))
    refuse("{}: expected a value, or a comma between values, at {}", origin, cite(text));
  if (values.empty()) refuse("{}: the value is missing", origin);
  return values;
}

std::string expand_variables(std::string text, const std::string& origin) {
  for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at)) {
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) refuse("{}: ${{ is never closed", origin);
    const std::string name = text.substr(at + 2, end - at - 2);
    const char* const value = std::getenv(name.c_str());
    if (value == nullptr) throw UnsetVariable(fmt::format("{}: the environment variable {} is not set", origin, name));
    text.replace(at, end + 1 - at, value);
    at += std::string_view(value).size();
  }
  return text;
}

/// The name of the section that a line starts, or its key and value. Property_tree keeps no line numbers, so it is
/// given one line at a time.
boost::property_tree::ptree parse_line(std::string_view line, const std::string& origin) {
  // It drops a section that has no key.
  std::istringstream text(fmt::format("{}\n{}", line, line.starts_with('[') ? "key=" : ""));
  boost::property_tree::ptree tree;
  try {
    boost::property_tree::read_ini(text, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    refuse("{}: {}; a line is [section], key = value, or a # comment", origin, error.message());
  }
  return tree;
}

/// Where the assignments that follow a section's heading go.
struct Section {
  std::vector<Assignment>* list = nullptr;
  std::string prefix = {};
};

Section open_section(Experiment& experiment, const std::string& heading, const std::string& origin) {
  const std::string kind = lower_case(heading.substr(0, heading.find_first_of(" \t")));
  if (kind != "variant" && kind != "figure") return {&experiment.assignments, lower_case(heading) + "."};
  auto& sections = kind == "variant" ? experiment.variants : experiment.figures;
  const std::string name(trim(heading.substr(kind.size())));
  if (name.empty() || std::ranges::count(sections, name, &NamedSection::name) > 0) {
    refuse("{}: each {} needs a name of its own: [{} NAME]", origin, kind, kind);
  }
  sections.push_back({name, origin, {}});
  return {&sections.back().assignments};
}

void add(std::vector<Assignment>& list, Assignment assignment) {
  const auto earlier = std::ranges::find(list, assignment.key, &Assignment::key);
  if (earlier != list.end()) refuse("{}: {} was already set at {}", assignment.origin, assignment.key, earlier->origin);
  list.push_back(std::move(assignment));
}

/// Gives each variant the keys that it lacks from the earlier one that its `like` names.
void inherit(std::vector<NamedSection>& variants) {
  for (auto variant = variants.begin(); variant != variants.end(); ++variant) {
    std::vector<Assignment>& own = variant->assignments;
    const auto like = std::ranges::find(own, "like", &Assignment::key);
    if (like == own.end()) continue;
    const auto model = std::ranges::find(variants.begin(), variant, like->values.front(), &NamedSection::name);
    if (like->values.size() > 1) refuse("{}: like takes one name; put it in quotes if it holds a comma", like->origin);
    if (model == variant) refuse("{}: no variant above is called {}", like->origin, cite(like->values.front()));
    own.erase(like);
    std::vector<Assignment> inherited = model->assignments;
    std::erase_if(inherited,
                  [&](const Assignment& one) { return std::ranges::count(own, one.key, &Assignment::key) > 0; });
    own.insert(own.begin(), inherited.begin(), inherited.end());
  }
}

}  // namespace

Experiment Experiment::read(const std::filesystem::path& file) { return parse(TextFile(file).rest(), file); }

Experiment Experiment::parse(std::string_view text, const std::filesystem::path& file) {
  Experiment experiment{file, file.stem(), {}, {}, {}, {}};
  Section section;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string origin = fmt::format("{}:{}", experiment.source, number);
    for (const auto& [name, node] : parse_line(trim(take_line(text)), origin)) {
      if (!node.empty()) {
        section = open_section(experiment, name, origin);
        continue;
      }
      if (section.list == nullptr) refuse("{}: {} stands before any [section]", origin, cite(name));
      require_utf8(name + node.data(), origin);
      add(*section.list,
          {section.prefix + lower_case(name), split_values(node.data(), origin), origin, file.parent_path()});
    }
  }
  inherit(experiment.variants);
  return experiment;
}

void Experiment::set(const std::string& flag) {
  const std::size_t equals = flag.find('=');
  const std::string origin = "--set " + flag;
  if (equals == std::string::npos) refuse("{}: expected SECTION.KEY=VALUE", origin);
  Assignment assignment{
      lower_case(trim(flag.substr(0, equals))), split_values(flag.substr(equals + 1), origin), origin, {}};
  for (NamedSection& variant : variants) {
    std::erase_if(variant.assignments, [&](const Assignment& other) { return other.key == assignment.key; });
  }
  const auto earlier = std::ranges::find(assignments, assignment.key, &Assignment::key);
  if (earlier != assignments.end()) {
    *earlier = assignment;
  } else {
    assignments.push_back(assignment);
  }
}

std::string Assignment::path(const std::string& value) const {
  if (value == "-") return value;
  return (folder / expand_variables(value, origin)).lexically_normal();
}

}  // namespace ssvm

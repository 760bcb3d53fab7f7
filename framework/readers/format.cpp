#include "readers/format.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

std::span<const Format> formats() {
  static const std::vector<Format> all = [] {
    std::vector<Format> copies;
    std::ranges::transform(listed_formats, std::back_inserter(copies), [](const Format* format) { return *format; });
    return copies;
  }();
  return all;
}

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &Format::name);
  if (found == formats().end()) refuse("no format is called {}", cite(name));
  return *found;
}

const char* format_choices() {
  static const std::string choices = [] {
    std::string names = "auto";
    for (const Format& format : formats()) names += fmt::format(" {}", format.name);
    return names;
  }();
  return choices.c_str();
}

std::string a_line_each(const Dataset& /*data*/, const Schema& /*schema*/, Predicted predicted) {
  std::string text;
  for (const std::string& label : predicted) text += label + '\n';
  return text;
}

std::string a_blank_line_after_each_example(const Dataset& data, const Schema& schema, Predicted predicted) {
  if (!data.grouped) return a_line_each(data, schema, predicted);
  std::string text;
  for (std::size_t e = 0; e < data.size(); ++e) {
    const std::size_t first = data.example_start[e];
    text += a_line_each(data, schema, predicted.subspan(first, data.example_start[e + 1] - first)) + '\n';
  }
  return text;
}

Cutter cut_at_blank_lines(const Schema& /*schema*/) {
  return [](std::string_view line) { return trim(line).empty() ? Cut::after : Cut::none; };
}

}  // namespace ssvm

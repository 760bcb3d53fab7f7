#include "settings/key.hpp"

#include <ssvm/labels.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

Key Key::of_plugin(const std::string& kind, const ssvm_option& option) {
  return {kind + "." + lower_case(option.name), option.type, option.fallback, option.choices};
}

Value Key::parse(const Assignment& assignment, const std::string& text) const {
  const auto reject = [&](const std::string& rule) {
    refuse("{}: {} is {}, but must be {}", assignment.origin, name, cite(text), rule);
  };
  const bool names_file = file_ending != nullptr && lower_case(text).ends_with(file_ending);
  if (type == SSVM_FILE || names_file) return assignment.path(text);
  if (type == SSVM_TEXT) {
    if (choices == nullptr) return text;
    for (const std::string& choice : words(choices)) {
      if (lower_case(choice) == lower_case(text)) return choice;
    }
    reject("one of: " + join(words(choices)));
  }
  const double value = to_number(text).value_or(NAN);
  if (type == SSVM_INTEGER && value > std::floor(value)) reject("a whole number");
  if (const auto rule = range.rule_broken_by(value)) reject(*rule);
  return value;
}

void refuse_unknown_key(const Assignment& assignment, std::span<const Key> known) {
  const auto last_word = [](const std::string& key) { return key.substr(key.rfind('.') + 1); };
  std::vector<std::string> names;
  std::vector<std::string> in_other_sections;
  for (const Key& key : known) {
    auto& list = last_word(key.name) == last_word(assignment.key) ? in_other_sections : names;
    list.push_back(key.name);
  }
  refuse("{}: unknown key {}; did you mean {}?", assignment.origin, cite(assignment.key),
         nearest(assignment.key, in_other_sections.empty() ? names : in_other_sections));
}

}  // namespace ssvm

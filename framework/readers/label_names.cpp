#include "readers/label_names.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr double ignored_label = -100;

/// Also for each member of a set.
std::string named(std::string_view label, const std::vector<std::string>& names, const std::string& where) {
  std::vector<std::string> members = members_of(label);
  if (std::ranges::none_of(members, [](const std::string& member) { return to_number(member).has_value(); }))
    return std::string(label);
  for (std::string& member : members) {
    const std::optional<double> number = to_number(member);
    if (!number) continue;
    if (*number < 0 || *number >= static_cast<double>(names.size()) || *number != std::floor(*number))
      refuse("{}: the label {} has no name: data.label_names has {}, for 0 and on", where, cite(member), names.size());
    member = names[static_cast<std::size_t>(*number)];
  }
  return set_of(members);
}

void mark_ignored_labels(Dataset& data, const Schema& schema) {
  const bool may_be_marked = data.grouped && !data.holds_records && !schema.has_single_lines && schema.rules >= 3;
  if (!may_be_marked || (!schema.unknown.empty() && schema.unknown != unknown_label)) return;
  std::size_t count = 0;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    if (data.targets[line] != ignored_label) continue;
    data.labels[line] = data.keep(unknown_label, 0);
    data.targets[line] = NAN;
    ++count;
  }
  if (count > 0)
    data.notes.push_back(Note::remark("{}: the label -100 is taken for ?, unless data.unknown is none", data.source));
}

}  // namespace

void apply_label_rules(Dataset& data, const Schema& schema) {
  data.unknown = schema.unknown;
  mark_ignored_labels(data, schema);
  if (schema.label_names.empty()) return;
  std::unordered_map<const char*, const char*> names;  // equal labels share their text
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line) {
      const auto [name, is_new] = names.try_emplace(data.labels[line], data.labels[line]);
      if (is_new && name->first != schema.unknown)
        name->second =
            data.keep(named(name->first, schema.label_names, data.where(e, line - data.example_start[e])), 0);
      data.labels[line] = name->second;
      data.targets[line] = to_number(name->second).value_or(NAN);
    }
  }
  if (data.kind == SSVM_NUMBERS) data.kind = SSVM_CLASSES;
}

}  // namespace ssvm

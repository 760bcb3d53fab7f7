#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

namespace ssvm {

/// A value of an enumeration with the word for it in experiment files or stored models.
template <class Enum>
struct Named {
  const char* name;
  Enum value;
};

template <class Enum>
using Names = std::vector<Named<Enum>>;

template <class Enum>
std::optional<Enum> value_named(const Names<Enum>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name, &Named<Enum>::name);
  return found != names.end() ? std::optional(found->value) : std::nullopt;
}

/// The value must be among them.
template <class Enum>
const char* name_of(const Names<Enum>& names, Enum value) {
  return names.at(std::ranges::find(names, value, &Named<Enum>::value) - names.begin()).name;
}

}  // namespace ssvm

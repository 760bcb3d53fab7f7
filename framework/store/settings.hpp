#pragma once

#include <fmt/format.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace ssvm {

using Value = std::variant<double, std::string>;

/// The shortest text that reads back as the value.
inline std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

inline Value flag(bool is_set) { return is_set ? 1.0 : 0.0; }

/// One value for each `section.key`.
struct Settings : std::map<std::string, Value, std::less<>> {
  using map::map;

  double number(const std::string& key) const { return std::get<double>(at(key)); }
  std::size_t count(const std::string& key) const { return static_cast<std::size_t>(number(key)); }
  /// Whether the key holds a true flag().
  bool is_set(std::string_view key) const { return text(key) == "1"; }

  /// Empty if the key is absent.
  std::string text(std::string_view key) const {
    const auto found = find(key);
    return found == end() ? std::string() : to_text(found->second);
  }
};

/// "c" for objective.c and "kernel" for kernel.name, unless another of the keys would share that.
std::string short_name(const std::string& key, std::span<const std::string> among);
/// A value for a table: seven digits of a number, the end of a long path.
std::string short_value(const Settings& settings, const std::string& key);
/// "c=1 rescaling=slack".
std::string describe_settings(const Settings& settings, std::span<const std::string> keys);

}  // namespace ssvm

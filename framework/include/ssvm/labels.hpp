// Label names and their order, the same for every plugin.
#pragma once

#include <ssvm/abi.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm {

/// The finite number that all of `text` spells, in any locale.
inline std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (end != last) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    // What is too small for a double is 0.
    long double wide = 1;
    std::from_chars(text.data(), last, wide);
    return std::abs(wide) < 1 ? std::optional(0.0) : std::nullopt;
  }
  return error == std::errc() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// In a sequence or a graph, the label of a position that nobody has labelled.
inline constexpr std::string_view unknown_label = "?";

/// The members of a set, which is written with commas between them. One that holds a comma stands in double quotes,
/// with its own quotes doubled.
inline std::vector<std::string> members_of(std::string_view set) {
  std::vector<std::string> members;
  while (true) {
    set.remove_prefix(std::min(set.find_first_not_of(" ,"), set.size()));
    if (set.empty()) return members;
    std::string quoted;
    std::size_t at = 1;
    for (; set[0] == '"' && at < set.size() && (set[at] != '"' || set.substr(at, 2) == "\"\""); ++at) {
      if (set[at] == '"') ++at;
      quoted += set[at];
    }
    const bool is_quoted = at < set.size() && quoted.find(',') != std::string::npos;
    const std::string_view bare = set.substr(0, is_quoted ? at + 1 : set.find(','));
    members.emplace_back(is_quoted ? std::string_view(quoted) : bare.substr(0, bare.find_last_not_of(' ') + 1));
    set.remove_prefix(bare.size());
  }
}

inline std::string set_of(const std::vector<std::string>& members) {
  std::string set;
  for (const std::string& member : members) {
    if (!set.empty()) set += ',';
    if (member.find(',') == std::string::npos) {
      set += member;
      continue;
    }
    set += '"';
    for (const char c : member) set.append(c == '"' ? 2 : 1, c);
    set += '"';
  }
  return set;
}

/// A set of labels. While all are numbers, `+1`, `1` and `1.0` are one label, which keeps its first spelling. Beside
/// any other text they are codes, and `1.1` is not `1.10`. So indices hold only once all labels have been added.
class Labels {
 public:
  /// Labels that are known to differ, as a fitted plugin's do, even if two spell one number.
  template <class Texts>
  static Labels of_distinct(const Texts& names) {
    Labels labels;
    for (const std::string_view name : names) labels.add(name);
    if (labels.size() < labels.spellings_.size()) labels.tell_spellings_apart();
    return labels;
  }

  /// Adds a label at the end, unless it is there.
  void add(std::string_view label) {
    if (by_text_.contains(label)) return;
    if (are_numbers_ && !to_number(label)) tell_spellings_apart();
    spellings_.emplace_back(label);
    std::int32_t index = find(label);
    if (index == SSVM_UNSEEN) {
      index = static_cast<std::int32_t>(names_.size());
      names_.emplace_back(label);
    }
    by_text_.emplace(label, index);
    if (const auto value = exact_number(label); value && are_numbers_) by_value_.emplace(*value, index);
  }

  /// In numeric order if all are numbers, else in the order of their bytes.
  Labels sorted() const {
    Labels result;
    const auto add_all = [&](const auto& ordered) {
      for (const auto& entry : ordered) result.add(names_[entry.second]);
    };
    if (by_value_.size() == size()) {
      add_all(by_value_);
    } else {
      add_all(by_text_);
    }
    return result;
  }

  /// The label's index, or SSVM_UNSEEN.
  std::int32_t find(std::string_view label) const {
    if (const auto found = by_text_.find(label); found != by_text_.end()) return found->second;
    const auto value = exact_number(label);
    const auto found = value ? by_value_.find(*value) : by_value_.end();
    return found != by_value_.end() ? found->second : SSVM_UNSEEN;
  }

  /// Likewise, but SSVM_UNKNOWN for the unknown label, unless that is one of these.
  std::int32_t find_if_known(std::string_view label) const {
    const std::int32_t index = find(label);
    return index == SSVM_UNSEEN && label == unknown_label ? SSVM_UNKNOWN : index;
  }

  std::size_t size() const { return names_.size(); }
  const std::string& operator[](std::size_t index) const { return names_[index]; }
  const std::vector<std::string>& names() const { return names_; }
  bool are_numbers() const { return are_numbers_; }

 private:
  // Past 2^53, different whole numbers share a double.
  static std::optional<double> exact_number(std::string_view label) {
    const auto value = to_number(label);
    return value && std::abs(*value) < 0x1p53 ? value : std::nullopt;
  }

  void tell_spellings_apart() {
    are_numbers_ = false;
    by_value_.clear();
    names_ = spellings_;
    for (std::size_t index = 0; index < names_.size(); ++index)
      by_text_[names_[index]] = static_cast<std::int32_t>(index);
  }

  bool are_numbers_ = true;
  std::vector<std::string> names_, spellings_;
  std::map<std::string, std::int32_t, std::less<>> by_text_;
  std::map<double, std::int32_t> by_value_;
};

}  // namespace ssvm
